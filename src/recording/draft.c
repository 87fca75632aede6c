// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/recording/draft.h"

#include <inttypes.h>
#include <string.h>

#include "arch/glossary.h"
#include "src/base/log.h"
#include "src/base/printable.h"
#include "src/inside/decoder.h"
#include "src/output/json.h"
#include "src/recording/format.h"

/* What struct bin holds. */
#define MAX_SAMPLES ((UINT64_C(1) << 56) - 1)

void draft_discard(struct draft *draft)
{
	interval_free(&draft->interval);
	standings_free(&draft->standings);
	for (size_t kind = 0; kind < NR_EVENT_KINDS; kind++) {
		glossary_free(draft->new_terms[kind]);
		draft->new_terms[kind] = NULL;
	}
	draft->is_open = draft->has_ended = false;
}

static void read_host(struct origin *origin, struct members host)
{
	const struct members settings = member_object(host, "settings");
	struct host_facts *facts = &origin->host;
	const char *name;
	json_t *value;

	origin->arch = arch_find(member_string(host, "arch"));
	if (member_check(host, "arch", origin->arch))
		origin->backend = backend_find(origin->arch, member_string(host, "backend"));
	member_check(host, "backend", origin->backend && origin->backend->events[0]);
	member_copy(host, "hostname", facts->hostname, FACT_SIZE);
	member_copy(host, "kernel", facts->kernel, FACT_SIZE);
	member_copy(host, "cpu_vendor", facts->cpu_vendor, FACT_SIZE);
	json_object_foreach((json_t *)settings.object, name, value)
	{
		struct setting *setting = &facts->settings[facts->nr_settings];

		if (!member_check(host, "settings",
				  json_is_string(value) && facts->nr_settings < MAX_SETTINGS))
			break;
		printable_copy(setting->name, FACT_SIZE, name);
		printable_copy(setting->value, FACT_SIZE, json_string_value(value));
		facts->nr_settings++;
	}
}

static void read_origin(struct origin *origin, struct members line)
{
	const struct members only = member_object(line, "only");

	*origin = (struct origin){
		.interval_ns = member_number(line, "interval_ns", INT64_MAX),
		.has_breakdown = member_flag(line, "breakdown"),
		.times_whole_exits = member_flag(line, "whole_exit"),
	};
	member_check(line, "interval_ns", origin->interval_ns);
	member_copy(only, "vms", origin->coverage.vms, COVERAGE_SIZE);
	member_copy(only, "vcpus", origin->coverage.vcpus, COVERAGE_SIZE);
	member_copy(only, "reasons", origin->coverage.reasons, COVERAGE_SIZE);
	read_host(origin, member_object(line, "host"));
}

static void read_times(struct interval *interval, struct members line)
{
	const char *time = member_string(line, "time");
	struct moment end = {};

	member_check(line, "time", moment_parse(time, &end) && end.kind == MOMENT_DATE);
	interval->end_ns = end.ns;
	interval->start_ns = end.ns - member_number(line, "duration_ns", end.ns);
}

static enum source_state read_state(struct members line)
{
	enum source_state state = SOURCE_COUNTING;

	while (state < SOURCE_SILENT &&
	       strcmp(state_names[state], member_string(line, "state")) != 0)
		state++;
	member_check(line, "state", !strcmp(state_names[state], member_string(line, "state")));
	return state;
}

int draft_begin(struct draft *draft, const struct input *input, struct members line)
{
	const uint64_t version = member_number(line, "version", UINT32_MAX);

	member_check(line, "format", !strcmp(member_string(line, "format"), RECORDING_FORMAT));
	if (!*line.wrong && version > RECORDING_VERSION)
		return fail(-ENOTSUP,
			    "%s has format version %" PRIu64
			    ", and this release reads up to %d; install a later kvmstat-bpf",
			    input->name, version, RECORDING_VERSION);
	member_check(line, "version", version);
	draft->run = member_hex(line, "run");
	draft->sequence = member_number(line, "sequence", INT64_MAX);
	draft->state = read_state(line);
	read_times(&draft->interval, line);
	read_origin(&draft->origin, line);
	if (*line.wrong)
		return 0;

	draft->is_open = true;
	draft->nr_lines = 1;
	draft->nr_vms = 0;
	*draft->unknown_event = '\0';
	cast_begin_frame(draft->cast, draft->run);
	return 0;
}

static void read_cgroups(char cgroups[VM_CGROUPS_SIZE], struct members line)
{
	const json_t *paths = member_array(line, "cgroups");
	size_t used = 0;

	for (size_t i = 0; i < json_array_size(paths); i++) {
		const char *text = json_string_value(json_array_get(paths, i));
		char path[VM_CGROUPS_SIZE];

		printable_copy(path, sizeof(path), text ?: "");
		if (!member_check(line, "cgroups",
				  text && used + strlen(path) + 1 < VM_CGROUPS_SIZE))
			return;
		used += (size_t)snprintf(cgroups + used, VM_CGROUPS_SIZE - used, "%s\n", path);
	}
}

static int add_vm(struct draft *draft, struct members line)
{
	const uint32_t id = (uint32_t)member_number(line, "vm_id", UINT32_MAX);
	const pid_t pid = (pid_t)member_number(line, "pid", INT32_MAX);
	struct vm_names names = {};

	printable_copy(names.name, sizeof(names.name), member_string(line, "vm"));
	for (enum vm_label label = 0; label < NR_VM_LABELS; label++)
		member_copy(line, vm_label_names[label], names.labels[label], VM_LABEL_SIZE);
	read_cgroups(names.cgroups, line);
	member_check(line, "vm_id",
		     !cast_find(draft->cast, id) && ++draft->nr_vms <= MAX_INTERVAL_VMS);
	return *line.wrong ? 0 : cast_describe(draft->cast, id, pid, &names);
}

static struct vm *read_vm(const struct draft *draft, struct members line)
{
	struct vm *vm = cast_find(draft->cast, (uint32_t)member_number(line, "vm_id", UINT32_MAX));

	member_check(line, "vm_id", vm);
	return vm;
}

static struct reason read_reason(struct members line)
{
	struct reason reason = {
		.code = member_number(line, "code", UINT64_MAX),
		.is_idle = member_flag(line, "idle"),
		.is_nested = member_flag(line, "nested"),
		.is_failed_entry = member_flag(line, "failed_entry"),
	};

	printable_copy(reason.name, sizeof(reason.name), member_string(line, "name"));
	return reason;
}

static int add_standing(struct draft *draft, struct members line)
{
	struct standing standing = {
		.vm = read_vm(draft, line),
		.vcpu = member_exists(line, "vcpu") ?
				(uint32_t)member_number(line, "vcpu", ALL_VCPUS - 1) :
				ALL_VCPUS,
		.watched_ns = member_number(line, "watched_ns", INT64_MAX),
		.guest_ns = member_number(line, "guest_ns", INT64_MAX),
		.paused_ns = member_number(line, "paused_ns", INT64_MAX),
		.stalled_ns = member_number(line, "stalled_ns", INT64_MAX),
	};

	if (standing_is_stuck(&standing))
		standing.stuck_in = read_reason(line);
	/* Past that many, a file is making them up. */
	member_check(line, "vcpu", draft->standings.nr_items < MAX_INTERVAL_VMS);
	return *line.wrong ? 0 : standings_add(&draft->standings, &standing);
}

static int add_event(struct draft *draft, struct members line)
{
	const struct members drops = member_object(line, "dropped_by");
	const char *name = member_string(line, "event");
	const struct event *event = event_find(draft->origin.backend, name);
	struct interval *interval = &draft->interval;
	struct snapshot *snapshot;

	if (!event)
		printable_copy(draft->unknown_event, sizeof(draft->unknown_event), name);
	if (!event || !member_check(line, "event", !interval_find(interval, event->kind)))
		return 0;
	snapshot = &interval->snapshots[interval->nr_events++];
	*snapshot = (struct snapshot){
		.event = event,
		.end_realtime_ns = interval->end_ns,
		.duration_ns = interval->end_ns - interval->start_ns,
		.state = draft->state,
		.max_rows = reading_max_rows(draft->reading),
	};
	for (size_t cause = 0; cause < NR_DROP_CAUSES; cause++)
		snapshot->drops[cause] = member_number(drops, drop_cause_names[cause], INT64_MAX);
	return 0;
}

static void read_histogram(struct histogram *histogram, uint64_t samples, struct members line)
{
	const json_t *lows = member_array(line, "lows_ns");
	const json_t *counts = member_array(line, "counts");
	const size_t nr_bins = json_array_size(lows);
	uint64_t sum = 0;

	member_check(line, "counts", json_array_size(counts) == nr_bins && nr_bins <= NR_BUCKETS);
	for (size_t i = 0; i < nr_bins && !*line.wrong; i++) {
		uint64_t low_ns;
		uint64_t count;

		member_check(line, "lows_ns",
			     number_of_json(json_array_get(lows, i), UINT64_MAX, &low_ns) &&
				     bucket_low_ns(bucket_of(low_ns)) == low_ns &&
				     (!i || bucket_of(low_ns) > histogram->bins[i - 1].bucket));
		member_check(line, "counts",
			     number_of_json(json_array_get(counts, i), MAX_SAMPLES, &count) &&
				     count);
		histogram->bins[histogram->nr_bins++] = (struct bin){ bucket_of(low_ns), count };
		sum += count;
	}
	member_check(line, "samples", sum == samples);
}

static void read_stats(struct stats *stats, bool has_breakdown, struct members line)
{
	stats->samples = member_number(line, "samples", MAX_SAMPLES);
	stats->max_ns = member_number(line, "max_ns", UINT64_MAX);
	stats->min_ns = member_number(line, "min_ns", stats->max_ns);
	stats->total_ns = member_wide(line, "total_ns");
	stats->squares = member_wide(line, "squares");
	for (size_t i = 0; has_breakdown && i < NR_PARTS; i++)
		if (part_names[i].part < NR_STORED_PARTS)
			stats->parts_ns[part_names[i].part] = member_wide(line,
									  part_names[i].field);
	read_histogram(&stats->histogram, stats->samples, line);
}

/* The recording's names win, as its kernel and its host knew some that we cannot. */
static int learn_name(struct draft *draft, enum event_kind kind, struct row *row,
		      const struct reason *reason)
{
	const struct glossary *known = draft->reading->events[kind].glossary;
	struct glossary **fresh = &draft->new_terms[kind];

	if (row->reason == KEY_OTHER || glossary_find(known, row->reason) ||
	    glossary_find(*fresh, row->reason))
		return 0;
	if (glossary_size(known) + glossary_size(*fresh) >= reading_max_rows(draft->reading)) {
		row->reason = KEY_OTHER;
		return 0;
	}
	*fresh = *fresh ?: glossary_new();
	return *fresh && glossary_add(*fresh, row->reason, reason) ? 0 : fail_no_memory();
}

static int add_row(struct draft *draft, struct members line)
{
	const char *name = member_string(line, "event");
	const struct event *event = event_find(draft->origin.backend, name);
	struct snapshot *snapshot = event ? interval_find(&draft->interval, event->kind) : NULL;
	struct reason reason = read_reason(line);
	char description[FACT_SIZE];
	struct bin bins[NR_BUCKETS];
	struct row row = {
		.vm = read_vm(draft, line),
		.vcpu = (uint32_t)member_number(line, "vcpu", ALL_VCPUS - 1),
		.reason = member_hex(line, "key"),
		.stats.histogram.bins = bins,
	};

	member_copy(line, "description", description, sizeof(description));
	reason.description = *description ? description : NULL;
	read_stats(&row.stats, draft->origin.has_breakdown, line);
	member_check(line, "event", snapshot || (*name && !strcmp(name, draft->unknown_event)));
	if (!snapshot || *line.wrong)
		return 0;
	if ((event->kind == EVENT_CODE || event->kind == EVENT_CYCLES) &&
	    guests_rename(&draft->reading->guests, row.vm->pid, &reason))
		row.reason = key_of_name(&reason);
	if (!view_reduce_row(&draft->reading->options->view, &row))
		return 0;
	return learn_name(draft, event->kind, &row, &reason) ?: snapshot_add_row(snapshot, &row);
}

int draft_add(struct draft *draft, const char *type, struct members line)
{
	draft->nr_lines++;
	if (!strcmp(type, "row"))
		return add_row(draft, line);
	if (!strcmp(type, "vm"))
		return add_vm(draft, line);
	if (!strcmp(type, "standing"))
		return add_standing(draft, line);
	if (!strcmp(type, "event"))
		return add_event(draft, line);
	if (member_check(line, "type", !strcmp(type, "end")))
		draft->has_ended = member_check(line, "lines",
						member_number(line, "lines", UINT64_MAX) ==
							draft->nr_lines);
	return 0;
}

static int adopt(struct draft *draft, struct snapshot *snapshot)
{
	struct event *event = reading_event(draft->reading, snapshot->event);

	if (!event || !glossary_merge(event->glossary, draft->new_terms[event->kind]))
		return fail_no_memory();
	snapshot->event = event;
	return standings_extend(&snapshot->standings, &draft->standings);
}

int draft_commit(struct draft *draft, const struct input *input)
{
	struct reading *reading = draft->reading;
	int err = reading_set_origin(reading, input, &draft->origin);

	if (*draft->unknown_event && !draft->has_warned)
		warning("%s has the event %s, which is left out; install a later kvmstat-bpf",
			input->name, draft->unknown_event);
	draft->has_warned |= *draft->unknown_event != '\0';
	for (size_t i = 0; i < draft->interval.nr_events && !err; i++)
		err = adopt(draft, &draft->interval.snapshots[i]);
	err = err ?: reading->take(reading, input, &draft->interval);
	draft_discard(draft);
	return err;
}
