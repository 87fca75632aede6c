/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Parses and formats points in time, such as the values of --from and --to. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum timestamp_kind {
	TIMESTAMP_NONE,
	TIMESTAMP_OFFSET,      /* a duration from the start of a file */
	TIMESTAMP_TIME_OF_DAY, /* local */
	TIMESTAMP_DATE,
};

struct timestamp {
	enum timestamp_kind kind;
	uint64_t ns; /* since the start, midnight or 1970 */
};

/*
 * Accepts a duration; HH:MM[:SS[.F]]; or YYYY-MM-DD, optionally followed by a blank or a T and such
 * a time. A date is in the local zone, unless Z or an offset such as +02:00 follows.
 */
bool timestamp_parse(const char *text, struct timestamp *timestamp);

/*
 * Accepts what counts from @now_ns: "now"; a duration after a minus sign; and "today" or
 * "yesterday", optionally followed by a blank and a time of day. The result is a TIMESTAMP_DATE.
 */
bool timestamp_parse_relative(const char *text, uint64_t now_ns, struct timestamp *timestamp);

/* When it is @time_of_day_ns in the local zone, @days_later days after the day that has @day_ns. */
uint64_t timestamp_on_day(uint64_t time_of_day_ns, uint64_t day_ns, int days_later);

struct timestamp_text {
	char text[40];
};

/* RFC 3339, with up to 9 decimals: "2026-01-02T03:04:05.678Z". */
struct timestamp_text timestamp_utc(uint64_t realtime_ns, int nr_decimals);

/* In the local zone. @format is for strftime(), and ends on the seconds if there are decimals. */
struct timestamp_text timestamp_local(uint64_t realtime_ns, const char *format, int nr_decimals);

#define TIME_OF_DAY "%H:%M:%S"
#define DATE_AND_TIME "%Y-%m-%d " TIME_OF_DAY
