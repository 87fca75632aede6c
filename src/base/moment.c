// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/base/moment.h"

#include <ctype.h>
#include <string.h>

#include "src/base/clock.h"
#include "src/base/number.h"

/* Then nanoseconds since 1970 outgrow 63 bits. */
enum { LAST_YEAR = 2261 };

/* These return what is left of @text, or NULL. */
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

bool moment_parse(const char *text, struct moment *moment)
{
	struct tm time = {};
	const char *rest;

	*moment = (struct moment){ .kind = MOMENT_DATE };
	if (strchr(text, '-'))
		return parse_date(text, &moment->ns);
	moment->kind = MOMENT_OFFSET;
	if (!strchr(text, ':'))
		return duration_parse(text, &moment->ns);

	moment->kind = MOMENT_TIME_OF_DAY;
	rest = parse_time(text, &time, &moment->ns);
	moment->ns += (uint64_t)((time.tm_hour * 60 + time.tm_min) * 60 + time.tm_sec) *
		      NSEC_PER_SEC;
	return rest && !*rest;
}

static uint64_t time_on_day(uint64_t time_of_day_ns, uint64_t start_ns, int days_later)
{
	const time_t start = timespec_of(start_ns).tv_sec;
	const int seconds = (int)(time_of_day_ns / NSEC_PER_SEC);
	struct tm local = {};
	time_t found;

	localtime_r(&start, &local);
	local.tm_mday += days_later;
	local.tm_hour = seconds / 3600;
	local.tm_min = seconds / 60 % 60;
	local.tm_sec = seconds % 60;
	local.tm_isdst = -1;
	found = mktime(&local);
	return found < 0 ? 0 : (uint64_t)found * NSEC_PER_SEC + time_of_day_ns % NSEC_PER_SEC;
}

/* "--from 14:30" means today for a file that starts at 14:30:02, but "02:00" means tomorrow. */
uint64_t moment_resolve(struct moment moment, uint64_t start_ns)
{
	const uint64_t hour_ns = 3600 * NSEC_PER_SEC;

	if (moment.kind != MOMENT_TIME_OF_DAY)
		return moment.ns + (moment.kind == MOMENT_DATE ? 0 : start_ns);
	return time_on_day(moment.ns, start_ns,
			   time_on_day(moment.ns, start_ns, 0) + hour_ns < start_ns);
}

struct moment_text moment_format_exactly(uint64_t realtime_ns)
{
	const struct timespec time = timespec_of(realtime_ns);
	struct moment_text moment;
	struct tm utc;
	const size_t length = strftime(moment.text, sizeof(moment.text), "%Y-%m-%dT%H:%M:%S",
				       gmtime_r(&time.tv_sec, &utc));

	snprintf(moment.text + length, sizeof(moment.text) - length, ".%09ldZ", time.tv_nsec);
	return moment;
}

struct moment_text moment_format(uint64_t realtime_ns, const char *format)
{
	const time_t seconds = timespec_of(realtime_ns).tv_sec;
	struct moment_text moment;
	struct tm local;

	strftime(moment.text, sizeof(moment.text), format, localtime_r(&seconds, &local));
	return moment;
}

struct moment_text moment_format_clock(uint64_t realtime_ns)
{
	struct moment_text moment = moment_format(realtime_ns, "%H:%M:%S");
	const size_t length = strlen(moment.text);

	snprintf(moment.text + length, sizeof(moment.text) - length, ".%06d",
		 (int)(realtime_ns % NSEC_PER_SEC / NSEC_PER_USEC));
	return moment;
}
