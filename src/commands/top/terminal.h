/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The terminal on stdin and stdout: taking it, and giving it back as it was however we end. */
#pragma once

#include <stdbool.h>

/* Fails, with cause and cure, unless there is a terminal that will do. Changes nothing on it. */
int terminal_check(void);

/* In the background we may neither read nor draw. */
bool terminal_is_ours(void);

/* Makes the screen ready to draw on, unless it is. From then on a fatal signal restores it. */
int terminal_take(void);
void terminal_close(void);

/* Makes the next terminal_take() trust nothing: not the size, the modes or what is showing. */
void terminal_invalidate(void);

/* Does what a SIGTSTP would have, had it not been blocked. */
void terminal_suspend(void);

void terminal_show(void);

/* A byte or one of enum key_press, without waiting. */
int terminal_read_key(void);
