// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/base/number.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "src/base/clock.h"
#include "src/base/macros.h"

#define DIGITS "0123456789"

static bool parse_digits(const char *text, const char *digits, int base, uint64_t *number)
{
	if (!*text || text[strspn(text, digits)])
		return false;
	errno = 0;
	*number = strtoull(text, NULL, base);
	return !errno;
}

bool number_parse(const char *text, uint64_t *number)
{
	return parse_digits(text, DIGITS, 10, number);
}

bool number_parse_c(const char *text, uint64_t *number)
{
	if (!strncasecmp(text, "0x", 2))
		return parse_digits(text + 2, DIGITS "abcdefABCDEF", 16, number);
	return number_parse(text, number);
}

bool number_parse_wide(const char *text, unsigned __int128 *number)
{
	if (!*text || text[strspn(text, DIGITS)])
		return false;
	for (*number = 0; *text; text++) {
		const uint32_t digit = *text - '0';

		if (*number > (~(unsigned __int128)0 - digit) / 10)
			return false;
		*number = *number * 10 + digit;
	}
	return true;
}

bool size_parse(const char *text, uint64_t *size)
{
	static const char *const units[] = { "", "K", "M", "G" };
	const size_t length = strspn(text, DIGITS);

	errno = 0;
	*size = strtoull(text, NULL, 10);
	if (!length || errno)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (!strcasecmp(text + length, units[i]))
			return !__builtin_mul_overflow(*size, 1ULL << 10 * i, size);
	return false;
}

enum { MAX_DIGITS = sizeof(struct number_text) - 1 };

/* Fills @digits from the end, and returns the index of the first digit. */
static size_t format_digits(char digits[MAX_DIGITS], unsigned __int128 number)
{
	size_t first = MAX_DIGITS;
	uint64_t narrow;

	/* Dividing 128 bits is slow, so stop as soon as 64 will do. */
	for (; number > UINT64_MAX; number /= 10)
		digits[--first] = DIGITS[number % 10];
	narrow = (uint64_t)number;
	do
		digits[--first] = DIGITS[narrow % 10];
	while (narrow /= 10);
	return first;
}

void number_print(FILE *stream, unsigned __int128 number)
{
	char digits[MAX_DIGITS];
	const size_t first = format_digits(digits, number);

	fwrite_unlocked(&digits[first], 1, MAX_DIGITS - first, stream);
}

struct number_text number_format(unsigned __int128 number)
{
	struct number_text formatted = {};
	const size_t first = format_digits(formatted.text, number);

	memmove(formatted.text, &formatted.text[first], sizeof(formatted.text) - first);
	return formatted;
}

static uint64_t unit_ns(const char *suffix)
{
	static const struct {
		const char *suffix;
		uint64_t ns;
	} units[] = {
		{ .suffix = "us", .ns = NSEC_PER_USEC },
		{ .suffix = "ms", .ns = NSEC_PER_MSEC },
		{ .suffix = "s", .ns = NSEC_PER_SEC },
		{ .suffix = "", .ns = NSEC_PER_SEC },
		{ .suffix = "m", .ns = 60 * NSEC_PER_SEC },
		{ .suffix = "h", .ns = 3600 * NSEC_PER_SEC },
		{ .suffix = "d", .ns = NSEC_PER_DAY },
	};

	for (size_t i = 0; i < ARRAY_SIZE(units); i++)
		if (!strcmp(units[i].suffix, suffix))
			return units[i].ns;
	return 0;
}

bool duration_parse(const char *text, uint64_t *ns)
{
	const size_t length = strspn(text, DIGITS ".");
	const uint64_t unit = unit_ns(text + length);
	char *end;
	const long double value = strtold(text, &end) * unit;

	if (!length || !unit || end != text + length || value > 36500 * NSEC_PER_DAY)
		return false;
	*ns = (uint64_t)(value + 0.5L);
	return true;
}

struct duration_text duration_format(uint64_t ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	struct duration_text formatted;
	double value = (double)ns;
	size_t unit = 0;
	int decimals = 0;

	for (; value >= 999.5 && unit < ARRAY_SIZE(units) - 1; unit++)
		value /= 1000;
	if (unit)
		decimals = (value < 9.995) + (value < 99.95);
	snprintf(formatted.text, sizeof(formatted.text), "%.*f%s", decimals, value, units[unit]);
	return formatted;
}

struct duration_text round_duration_format(uint64_t ns)
{
	const struct duration_text exact = duration_format(ns);
	struct duration_text formatted;
	char *unit;
	const double value = strtod(exact.text, &unit);

	snprintf(formatted.text, sizeof(formatted.text), "%.12g%.2s", value, unit);
	return formatted;
}

struct duration_text span_format(uint64_t ns)
{
	static const char *const units[] = { "d", "h", "m", "s" };
	struct duration_text formatted;
	size_t unit = 0;
	uint64_t small_ns;
	uint64_t count;
	uint64_t ratio;

	if (ns < 100 * NSEC_PER_SEC)
		return duration_format(ns);
	while (unit + 2 < ARRAY_SIZE(units) && ns < unit_ns(units[unit]) - NSEC_PER_SEC / 2)
		unit++;
	small_ns = unit_ns(units[unit + 1]);
	ratio = unit_ns(units[unit]) / small_ns;
	count = ns / small_ns + (ns % small_ns >= small_ns / 2);
	snprintf(formatted.text, sizeof(formatted.text), count % ratio ? "%u%s%u%s" : "%u%s",
		 (unsigned int)(count / ratio), units[unit], (unsigned int)(count % ratio),
		 units[unit + 1]);
	return formatted;
}

uint64_t next_round_ns(uint64_t ns, bool is_fine)
{
	uint64_t power = 1;

	while (power <= ns / 10)
		power *= 10;
	if (ns < power)
		return power;
	if (is_fine && ns < 5 * power)
		return ns < 2 * power ? 2 * power : 5 * power;
	return 10 * power;
}

bool percent_parse(const char *text, double *value)
{
	const size_t length = strspn(text, "0123456789.");
	char *end;

	*value = strtod(text, &end);
	return length && end == text + length && (!*end || !strcmp(end, "%"));
}
