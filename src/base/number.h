/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Parses and prints numbers, sizes and durations. Parsers reject signs, blanks and extra text. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/param.h>

#define CLAMP(value, low, high) MIN(MAX(value, low), high)

/* Returns 0 if @whole is 0. */
static inline double percent(unsigned __int128 part, unsigned __int128 whole)
{
	return whole ? (double)part / (double)whole * 100 : 0;
}

bool number_parse(const char *text, uint64_t *number);

/* Also takes hexadecimal after "0x". */
bool number_parse_c(const char *text, uint64_t *number);

/* In decimal. */
bool number_parse_wide(const char *text, unsigned __int128 *number);

/* Bytes, with an optional K, M or G for powers of 1,024. */
bool size_parse(const char *text, uint64_t *size);

/* In decimal. printf() has no 128-bit conversion, and is several times slower. */
void number_print(FILE *stream, unsigned __int128 number);

struct number_text {
	char text[40];
};

struct number_text number_format(unsigned __int128 number);

/* A decimal and an optional unit: us, ms, s (the default), m, h or d. At most 100 years. */
bool duration_parse(const char *text, uint64_t *ns);

struct duration_text {
	char text[24];
};

/* Three digits in the unit that suits them: "560ns", "1.90us", "12.3ms". */
struct duration_text duration_format(uint64_t ns);

/* Without zeros after the point, for the ticks of an axis: "1us", "20ms". */
struct duration_text round_duration_format(uint64_t ns);

/* As duration_format() below 100 seconds, and then in two units: "10m", "1h30m", "7d". */
struct duration_text span_format(uint64_t ns);

/* The least round latency above @ns: a power of ten, or with @is_fine also 2 or 5 times one. */
uint64_t next_round_ns(uint64_t ns, bool is_fine);

/* Accepts "2.5" and "2.5%". */
bool percent_parse(const char *text, double *value);
