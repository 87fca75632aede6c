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

static void add(struct fields *fields, struct field field)
{
	fields->items[fields->nr_items++] = field;
}

static struct fields vm_fields(const struct vm *vm)
{
	struct fields fields = {};

	add(&fields, vm ? number("pid", (uint64_t)vm->pid) : null("pid"));
	add(&fields, vm ? text("vm", vm->name) : null("vm"));
	add(&fields, vm ? number("vm_id", vm->id) : null("vm_id"));
	return fields;
}

static void add_reason(struct fields *fields, const struct reason *reason)
{
	add(fields, text("name", reason->name));
	add(fields, reason->is_other ? null("code") : number("code", reason->code));
	add(fields, flag("failed_entry", reason->is_failed_entry));
	add(fields, flag("nested", reason->is_nested));
}

static void add_stats(struct fields *fields, const struct stats *stats)
{
	add(fields, number("samples", stats->samples));
	add(fields, number("total_ns", stats->total_ns));
	add(fields, number("min_ns", stats->min_ns));
	add(fields, number("max_ns", stats->max_ns));
	add(fields, rounded("mean_ns", stats_mean_ns(stats)));
	add(fields, rounded("stddev_ns", stats_deviation_ns(stats)));
	for (const struct percentile *each = percentiles; each < percentiles + NR_PERCENTILES;
	     each++)
		add(fields, number(each->field, stats_percentile_ns(stats, each->per_mille)));
}

static void add_breakdown(struct fields *fields, const struct stats *stats)
{
	const struct breakdown breakdown = stats_breakdown(stats);

	for (const struct part_name *each = part_names; each < part_names + NR_PARTS; each++)
		add(fields, number(each->field, breakdown.ns[each->part]));
}

struct fields line_fields(const struct output *output, const struct group *group,
			  const struct line *line)
{
	const char *description = line->reason.description;
	struct fields fields = vm_fields(group->vm);

	add(&fields,
	    group->has_vcpu && group->vcpu != NO_VCPU ? number("vcpu", group->vcpu) : null("vcpu"));
	add_reason(&fields, &line->reason);
	add_stats(&fields, line->stats);
	if (output->shows_breakdown)
		add_breakdown(&fields, line->stats);
	if (output->shows_names)
		add(&fields, description ? text("description", description) : null("description"));
	return fields;
}

struct fields exit_fields(const struct vm *vm, uint32_t vcpu, const struct reason *reason)
{
	struct fields fields = vm_fields(vm);

	add(&fields, vcpu == NO_VCPU ? null("vcpu") : number("vcpu", vcpu));
	add_reason(&fields, reason);
	return fields;
}

struct fields stuck_fields(const struct standing *standing)
{
	struct fields fields = exit_fields(standing->vm, standing->vcpu, &standing->stuck_in);

	add(&fields, number("for_ns", standing->stalled_ns));
	return standing_is_stuck(standing) ? fields : (struct fields){};
}

struct fields pause_fields(const struct standing *standing)
{
	struct fields fields = vm_fields(standing->vm);

	add(&fields, number("paused_ns", standing->paused_ns));
	add(&fields,
	    standing->stalled_ns ? number("for_ns", standing->stalled_ns) : null("for_ns"));
	return standing_was_paused(standing) ? fields : (struct fields){};
}

struct fields guest_time_fields(const struct standing *standing)
{
	struct fields fields = vm_fields(standing->vm);

	add(&fields, number("vcpu", standing->vcpu));
	add(&fields, number("guest_ns", standing->guest_ns));
	add(&fields, number("watched_ns", standing->watched_ns));
	return standing->watched_ns ? fields : (struct fields){};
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
