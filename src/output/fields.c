// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/output/fields.h"

#include <math.h>

#include "src/base/clock.h"

static struct field number(const char *name, unsigned __int128 value)
{
	return (struct field){ .name = name, .type = FIELD_NUMBER, .number = value };
}

static struct field rounded(const char *name, double value)
{
	return number(name, (uint64_t)round(value));
}

static struct field text(const char *name, const char *value)
{
	return (struct field){ .name = name, .type = FIELD_TEXT, .text = value };
}

static struct field flag(const char *name, bool value)
{
	return (struct field){ .name = name, .type = FIELD_FLAG, .number = value };
}

static struct field null(const char *name)
{
	return (struct field){ .name = name, .type = FIELD_NULL };
}

struct line_fields line_fields(const struct group *group, const struct line *line)
{
	const struct stats *stats = line->stats;
	const struct vm *vm = group->vm;
	struct line_fields result = { {
		vm ? number("pid", (uint64_t)vm->pid) : null("pid"),
		vm ? text("vm", vm->name) : null("vm"),
		vm ? number("vm_id", vm->id) : null("vm_id"),
		group->has_vcpu ? number("vcpu", group->vcpu) : null("vcpu"),
		text("name", line->reason.name),
		number("code", line->reason.code),
		flag("failed_entry", line->reason.is_failed_entry),
		flag("nested", line->reason.is_nested),
		number("samples", stats->samples),
		number("total_ns", stats->total_ns),
		number("min_ns", stats->min_ns),
		number("max_ns", stats->max_ns),
		rounded("mean_ns", stats_mean_ns(stats)),
		rounded("stddev_ns", stats_deviation_ns(stats)),
	} };

	for (size_t i = 0; i < NR_PERCENTILES; i++)
		result.fields[NR_LINE_FIELDS - NR_PERCENTILES + i] =
			number(percentiles[i].field,
			       stats_percentile_ns(stats, percentiles[i].per_mille));
	return result;
}

struct field label_field(const struct vm_names *names, enum vm_label label)
{
	const char *value = names->labels[label];

	return *value ? text(vm_label_names[label], value) : null(vm_label_names[label]);
}

struct timestamp timestamp_utc(uint64_t realtime_ns)
{
	const time_t seconds = timespec_of(realtime_ns).tv_sec;
	struct timestamp timestamp;
	struct tm utc;

	strftime(timestamp.text, sizeof(timestamp.text), "%Y-%m-%dT%H:%M:%SZ",
		 gmtime_r(&seconds, &utc));
	return timestamp;
}
