/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The result of looking at the host: not yet an error, as there may be another way. */
#pragma once

#include <stdbool.h>

struct finding {
	bool is_met;
	char text[240]; /* what was found; if it is not enough, also what to change */
};

struct finding finding(bool is_met, const char *format, ...) __attribute__((format(printf, 2, 3)));

#define unmet(...) finding(false, __VA_ARGS__)
#define MET ((struct finding){ .is_met = true })
