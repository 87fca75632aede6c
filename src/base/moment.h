/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Points in time, as users and files write them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum moment_kind {
	MOMENT_NONE,
	MOMENT_OFFSET,	    /* from some start */
	MOMENT_TIME_OF_DAY, /* local */
	MOMENT_DATE,
};

struct moment {
	enum moment_kind kind;
	uint64_t ns; /* since the start, midnight or 1970 */
};

/*
 * A duration; HH:MM[:SS[.F]]; or YYYY-MM-DD, then a blank or a T and such a time. A date is in the
 * local zone, unless Z or an offset such as +02:00 follows.
 */
bool moment_parse(const char *text, struct moment *moment);

/* Since 1970. A time of day is the first that is less than an hour before @start_ns, or after it. */
uint64_t moment_resolve(struct moment moment, uint64_t start_ns);

struct moment_text {
	char text[40];
};

/* "2026-01-02T03:04:05.000000006Z" */
struct moment_text moment_format_exactly(uint64_t realtime_ns);

/* In the local zone, by strftime(). */
struct moment_text moment_format(uint64_t realtime_ns, const char *format);

#define DATE_AND_TIME "%Y-%m-%d %H:%M:%S"

/* "03:04:05.000006", in the local zone. */
struct moment_text moment_format_clock(uint64_t realtime_ns);
