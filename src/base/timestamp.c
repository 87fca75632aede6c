// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/base/timestamp.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "src/base/clock.h"
#include "src/base/number.h"
#include "src/base/text.h"

/* In the year after, nanoseconds since 1970 overflow 63 bits. */
enum { LAST_YEAR = 2261 };

/* This and parse_time() return the rest of @text, or NULL if it does not parse. */
static const char *parse_fraction(const char *text, uint64_t *ns)
{
	if (!isdigit((unsigned char)*text))
		return NULL;
	for (uint64_t unit = NSEC_PER_SEC / 10; isdigit((unsigned char)*text); unit /= 10)
		*ns += unit * (uint64_t)(*text++ - '0');
	return text;
}

static const char *parse_time(const char *text, struct tm *time, uint64_t *fraction_ns)
{
	text = strptime(text, "%H:%M", time);
	if (!text || *text != ':')
		return text;
	text = strptime(text, ":%S", time);
	return text && *text == '.' ? parse_fraction(text + 1, fraction_ns) : text;
}

static bool is_real_day(struct tm date)
{
	const int day = date.tm_mday;

	date.tm_sec = 0;
	return date.tm_year + 1900 <= LAST_YEAR && timegm(&date) >= 0 && date.tm_mday == day;
}

static bool parse_date(const char *text, uint64_t *ns)
{
	struct tm date = { .tm_isdst = -1 };
	struct tm zone = {};
	const char *rest = strptime(text, "%Y-%m-%d", &date);
	bool has_zone;
	time_t seconds;

	*ns = 0;
	if (rest && (*rest == ' ' || *rest == 'T'))
		rest = parse_time(rest + 1, &date, ns);
	has_zone = rest && *rest;
	if (has_zone)
		rest = strptime(rest, "%z", &zone);
	if (!rest || *rest || !is_real_day(date))
		return false;
	seconds = has_zone ? timegm(&date) - zone.tm_gmtoff : mktime(&date);
	*ns += (uint64_t)seconds * NSEC_PER_SEC;
	return seconds >= 0;
}

bool timestamp_parse(const char *text, struct timestamp *timestamp)
{
	struct tm time = {};
	const char *rest;

	*timestamp = (struct timestamp){ .kind = TIMESTAMP_DATE };
	if (strchr(text, '-'))
		return parse_date(text, &timestamp->ns);
	timestamp->kind = TIMESTAMP_OFFSET;
	if (!strchr(text, ':'))
		return duration_parse(text, &timestamp->ns);

	timestamp->kind = TIMESTAMP_TIME_OF_DAY;
	rest = parse_time(text, &time, &timestamp->ns);
	timestamp->ns += (uint64_t)((time.tm_hour * 60 + time.tm_min) * 60 + time.tm_sec) *
			 NSEC_PER_SEC;
	return rest && !*rest;
}

bool timestamp_parse_relative(const char *text, uint64_t now_ns, struct timestamp *timestamp)
{
	const char *after_today = after_prefix(text, "today");
	const char *rest = after_today ?: after_prefix(text, "yesterday");
	struct timestamp time = { .kind = TIMESTAMP_TIME_OF_DAY };
	uint64_t ago_ns = 0;

	if (!strcmp(text, "now") || (*text == '-' && duration_parse(text + 1, &ago_ns))) {
		*timestamp = (struct timestamp){ TIMESTAMP_DATE, now_ns - MIN(ago_ns, now_ns) };
		return true;
	}
	if (!rest || (*rest && (*rest != ' ' || !timestamp_parse(rest + 1, &time))) ||
	    time.kind != TIMESTAMP_TIME_OF_DAY)
		return false;
	*timestamp = (struct timestamp){ TIMESTAMP_DATE,
					 timestamp_on_day(time.ns, now_ns, after_today ? 0 : -1) };
	return true;
}

uint64_t timestamp_on_day(uint64_t time_of_day_ns, uint64_t day_ns, int days_later)
{
	const time_t day = timespec_of(day_ns).tv_sec;
	const int seconds = (int)(time_of_day_ns / NSEC_PER_SEC);
	struct tm local = {};
	time_t found;

	localtime_r(&day, &local);
	local.tm_mday += days_later;
	local.tm_hour = seconds / 3600;
	local.tm_min = seconds / 60 % 60;
	local.tm_sec = seconds % 60;
	local.tm_isdst = -1;
	found = mktime(&local);
	return found < 0 ? 0 : (uint64_t)found * NSEC_PER_SEC + time_of_day_ns % NSEC_PER_SEC;
}

static struct timestamp_text format_time(const struct tm *time, const char *format, uint64_t ns,
					 int nr_decimals, const char *zone)
{
	struct timestamp_text result;
	const size_t length = strftime(result.text, sizeof(result.text), format, time);
	char fraction[sizeof(".123456789")];

	snprintf(fraction, sizeof(fraction), ".%09" PRIu32, (uint32_t)(ns % NSEC_PER_SEC));
	snprintf(result.text + length, sizeof(result.text) - length, "%.*s%s",
		 nr_decimals ? 1 + nr_decimals : 0, fraction, zone);
	return result;
}

struct timestamp_text timestamp_utc(uint64_t realtime_ns, int nr_decimals)
{
	const time_t seconds = timespec_of(realtime_ns).tv_sec;
	struct tm utc;

	return format_time(gmtime_r(&seconds, &utc), "%Y-%m-%dT%H:%M:%S", realtime_ns, nr_decimals,
			   "Z");
}

struct timestamp_text timestamp_local(uint64_t realtime_ns, const char *format, int nr_decimals)
{
	const time_t seconds = timespec_of(realtime_ns).tv_sec;
	struct tm local;

	return format_time(localtime_r(&seconds, &local), format, realtime_ns, nr_decimals, "");
}
