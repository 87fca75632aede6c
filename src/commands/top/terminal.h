/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Sets up the terminal on stdin and stdout for curses, and restores it however the program ends. */
#pragma once

#include <stdbool.h>

/* Fails with a message unless stdin and stdout are a usable terminal. Changes no settings. */
int terminal_check(void);

/* Whether we are the foreground job. A background job may neither read nor draw. */
bool terminal_is_ours(void);

/* Starts or resumes curses, if needed. From then on a fatal signal restores the terminal. */
int terminal_take(void);
void terminal_close(void);

/* Makes the next terminal_take() read the size again, set the modes and repaint everything. */
void terminal_invalidate(void);

/* Restores the terminal and stops the process, for a SIGTSTP that the poll loop has taken. */
void terminal_suspend(void);

void terminal_show(void);

/* Returns a byte or an enum key_press. Does not wait: PRESS_NONE means that there is no input. */
int terminal_read_key(void);
