/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A bar on stderr, if that is a terminal and the work takes long enough to need one. */
#pragma once

#include <stdint.h>

void progress_begin(void);

/* Cheap enough to call for each buffer. @total is 0 if it is unknown. */
void progress_show(const char *name, uint64_t done, uint64_t total);

/* Call before printing anything else. The next progress_show() brings the bar back. */
void progress_hide(void);
