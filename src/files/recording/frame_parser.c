// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/files/recording/frame_parser.h"

#include <inttypes.h>
#include <string.h>

#include "src/base/log.h"
#include "src/base/text.h"
#include "src/base/timestamp.h"
#include "src/decode/decoder.h"
#include "src/files/recording/format.h"
#include "src/model/reason.h"

/* The largest count that a struct bin holds. */
#define MAX_SAMPLES ((UINT64_C(1) << 56) - 1)

void frame_parser_discard(struct frame_parser *parser)
{
	interval_free(&parser->interval);
	for (size_t kind = 0; kind < NR_EVENT_KINDS; kind++) {
		name_cache_free(parser->new_names[kind]);
		parser->new_names[kind] = NULL;
	}
	parser->is_open = parser->has_ended = false;
}

static void read_host(struct file_metadata *metadata, struct json_fields host)
{
	const struct json_fields settings = json_field_object(host, "settings");
	struct host_facts *facts = &metadata->host;
	const char *name;
	json_t *value;

	metadata->arch = arch_find(json_field_string(host, "arch"));
	if (json_field_check(host, "arch", metadata->arch))
		metadata->backend = backend_find(metadata->arch,
						 json_field_string(host, "backend"));
	json_field_check(host, "backend", metadata->backend && metadata->backend->events[0]);
	json_field_copy(host, "hostname", facts->hostname, FACT_SIZE);
	json_field_copy(host, "kernel", facts->kernel, FACT_SIZE);
	json_field_copy(host, "cpu_vendor", facts->cpu_vendor, FACT_SIZE);
	json_object_foreach((json_t *)settings.object, name, value) {
		struct setting *setting = &facts->settings[facts->nr_settings];

		if (!json_field_check(host, "settings",
				      json_is_string(value) && facts->nr_settings < MAX_SETTINGS))
			break;
		printable_copy(setting->name, FACT_SIZE, name);
		printable_copy(setting->value, FACT_SIZE, json_string_value(value));
		facts->nr_settings++;
	}
}

static void read_metadata(struct file_metadata *metadata, struct json_fields line)
{
	const struct json_fields only = json_field_object(line, "only");

	*metadata = (struct file_metadata){
		.interval_ns = json_field_number(line, "interval_ns", INT64_MAX),
		.has_breakdown = json_field_flag(line, "breakdown"),
		.has_counters = json_field_flag(line, "counters"),
		.times_whole_exits = json_field_flag(line, "whole_exit"),
	};
	json_field_check(line, "interval_ns", metadata->interval_ns);
	json_field_copy(only, "vms", metadata->filter_text.vms, FILTER_TEXT_SIZE);
	json_field_copy(only, "vcpus", metadata->filter_text.vcpus, FILTER_TEXT_SIZE);
	json_field_copy(only, "reasons", metadata->filter_text.reasons, FILTER_TEXT_SIZE);
	read_host(metadata, json_field_object(line, "host"));
}

struct segment frame_segment_of(struct json_fields line)
{
	const char *time = json_field_string(line, "time");
	struct timestamp end = {};
	struct segment segment = { .run = json_field_hex(line, "run") };

	segment.sequence = json_field_number(line, "sequence", INT64_MAX);
	json_field_check(line, "time", timestamp_parse(time, &end) && end.kind == TIMESTAMP_DATE);
	segment.end_ns = end.ns;
	segment.start_ns = end.ns - json_field_number(line, "duration_ns", end.ns);
	return segment;
}

static enum source_state read_state(struct json_fields line)
{
	enum source_state state = SOURCE_COUNTING;

	while (state < SOURCE_SILENT &&
	       strcmp(source_state_names[state], json_field_string(line, "state")) != 0)
		state++;
	json_field_check(line, "state",
			 !strcmp(source_state_names[state], json_field_string(line, "state")));
	return state;
}

int frame_parser_begin(struct frame_parser *parser, struct json_fields line)
{
	const uint64_t version = json_field_number(line, "version", UINT32_MAX);

	json_field_check(line, "format",
			 !strcmp(json_field_string(line, "format"), RECORDING_FORMAT));
	if (!*line.wrong && version > RECORDING_VERSION)
		return fail(-ENOTSUP,
			    "%s has format version %" PRIu64
			    ", and this release reads up to %d; install a later kvmstat-bpf",
			    parser->file_reader->file->name, version, RECORDING_VERSION);
	json_field_check(line, "version", version);
	parser->segment = frame_segment_of(line);
	parser->interval = (struct interval){
		.start_ns = parser->segment.start_ns,
		.end_ns = parser->segment.end_ns,
		.duration_ns = parser->segment.end_ns - parser->segment.start_ns,
		.state = read_state(line),
	};
	read_metadata(&parser->metadata, line);
	parser->metadata.run = parser->segment.run;
	parser->metadata.sequence = parser->segment.sequence;
	if (*line.wrong)
		return 0;

	parser->is_open = true;
	parser->nr_lines = 1;
	parser->nr_vms = 0;
	*parser->unknown_event = '\0';
	vm_id_map_begin_frame(&parser->vm_ids);
	return 0;
}

static void read_cgroups(char cgroups[VM_CGROUPS_SIZE], struct json_fields line)
{
	const json_t *paths = json_field_array(line, "cgroups");
	size_t used = 0;

	for (size_t i = 0; i < json_array_size(paths); i++) {
		const char *text = json_string_value(json_array_get(paths, i));
		char path[VM_CGROUPS_SIZE];

		printable_copy(path, sizeof(path), text ?: "");
		if (!json_field_check(line, "cgroups",
				      text && used + strlen(path) + 1 < VM_CGROUPS_SIZE))
			return;
		used += (size_t)snprintf(cgroups + used, VM_CGROUPS_SIZE - used, "%s\n", path);
	}
}

static int add_vm(struct frame_parser *parser, struct json_fields line)
{
	struct vm_line vm = { .frame = &parser->segment,
			      .hostname = parser->metadata.host.hostname };
	struct vm_names *names = &vm.names;

	vm.recorded_id = (uint32_t)json_field_number(line, "vm_id", UINT32_MAX);
	vm.pid = (pid_t)json_field_number(line, "pid", INT32_MAX);
	printable_copy(names->name, sizeof(names->name), json_field_string(line, "vm"));
	for (enum vm_label label = 0; label < NR_VM_LABELS; label++)
		json_field_copy(line, vm_label_names[label], names->labels[label], VM_LABEL_SIZE);
	read_cgroups(names->cgroups, line);
	names->host = file_reader_host(parser->file_reader, &parser->metadata.host);
	json_field_check(line, "vm_id",
			 !vm_id_map_find(&parser->vm_ids, vm.recorded_id) &&
				 ++parser->nr_vms <= MAX_INTERVAL_VMS);
	return *line.wrong ?
		       0 :
		       vm_id_map_describe(&parser->vm_ids, &vm, &parser->file_reader->last_vm_id);
}

static struct vm *read_vm(const struct frame_parser *parser, struct json_fields line)
{
	struct vm *vm = vm_id_map_find(&parser->vm_ids,
				       (uint32_t)json_field_number(line, "vm_id", UINT32_MAX));

	json_field_check(line, "vm_id", vm);
	return vm;
}

static struct reason read_reason(struct json_fields line)
{
	struct reason reason = {
		.code = json_field_number(line, "code", UINT64_MAX),
		.is_idle = json_field_flag(line, "idle"),
		.is_nested = json_field_flag(line, "nested"),
		.is_failed_entry = json_field_flag(line, "failed_entry"),
	};

	printable_copy(reason.name, sizeof(reason.name), json_field_string(line, "name"));
	return reason;
}

static uint64_t number_or_0(struct json_fields line, const char *name)
{
	return json_field_exists(line, name) ? json_field_number(line, name, INT64_MAX) : 0;
}

/* The place of the member's text in @names, or @nr_names if it is missing or a later release's. */
static size_t find_word(struct json_fields line, const char *name, const char *const *names,
			size_t nr_names)
{
	char word[FACT_SIZE];
	size_t place = 0;

	json_field_copy(line, name, word, sizeof(word));
	while (place < nr_names && strcmp(names[place], word) != 0)
		place++;
	return place;
}

static int add_counters(struct frame_parser *parser, const struct vcpu_status *owner,
			struct json_fields line)
{
	const struct json_fields values = json_field_object(line, "counters");
	struct counters *counters = &parser->interval.counters;
	struct counter counter = {
		.vm = owner->vm,
		.vcpu = owner->vcpu,
		.type = find_word(line, "counter_type", counter_type_names, NR_COUNTER_TYPES),
	};
	const char *name;
	json_t *value;
	int err = 0;

	if (!parser->file_reader->wants_counters || counter.type == NR_COUNTER_TYPES)
		return 0;
	json_object_foreach((json_t *)values.object, name, value) {
		json_field_check(line, "counters",
				 number_of_json(value, UINT64_MAX, &counter.value) &&
					 counters->nr_items < MAX_INTERVAL_COUNTERS);
		if (err || *line.wrong)
			break;
		printable_copy(counter.name, sizeof(counter.name), name);
		err = view_add_counter(parser->file_reader->view, counters, counter);
	}
	return err;
}

static int add_facts(struct frame_parser *parser, struct vm *vm, struct json_fields line)
{
	const struct json_fields values = json_field_object(line, "facts");
	struct vm_facts facts = { .vm = vm };

	for (enum text_fact i = 0; i < NR_TEXT_FACTS; i++)
		json_field_copy(values, text_fact_names[i], facts.texts[i], sizeof(facts.texts[i]));
	for (enum number_fact i = 0; i < NR_NUMBER_FACTS; i++)
		facts.numbers[i] = number_or_0(values, number_fact_names[i]);
	if (*line.wrong || !parser->file_reader->wants_everything)
		return 0;
	return fact_list_add(&parser->interval.facts, &facts);
}

static int add_status(struct frame_parser *parser, struct json_fields line)
{
	struct vcpu_status status = {
		.vm = read_vm(parser, line),
		.vcpu = json_field_exists(line, "vcpu") ?
				(uint32_t)json_field_number(line, "vcpu", ALL_VCPUS - 1) :
				ALL_VCPUS,
		.watched_ns = json_field_number(line, "watched_ns", INT64_MAX),
		.guest_ns = json_field_number(line, "guest_ns", INT64_MAX),
		.paused_ns = json_field_number(line, "paused_ns", INT64_MAX),
		.stalled_ns = json_field_number(line, "stalled_ns", INT64_MAX),
		.throttled_ns = number_or_0(line, "throttled_ns"),
		.state = find_word(line, "state", vcpu_state_names, NR_VCPU_STATES) %
			 NR_VCPU_STATES,
		.began_unseen = json_field_flag(line, "at_least"),
		.may_be_paused = json_field_flag(line, "may_be_paused"),
		.is_throttled = json_field_flag(line, "throttled"),
	};

	if (json_field_exists(line, "counters"))
		return add_counters(parser, &status, line);
	if (json_field_exists(line, "facts"))
		return add_facts(parser, status.vm, line);
	for (size_t part = 0; part < NR_BUDGET_SUMS; part++)
		status.budget_ns[part] = number_or_0(json_field_object(line, "budget"),
						     recorded_budget_field(part));
	if (status_is_stuck(&status))
		status.stuck_in = read_reason(line);
	status.stuck_in.is_other = json_field_flag(line, "unknown_exit");
	/* Bound the memory that a malformed file can take. */
	json_field_check(line, "vcpu", parser->interval.statuses.nr_items < MAX_INTERVAL_VMS);
	return *line.wrong ? 0 : statuses_add(&parser->interval.statuses, &status);
}

static int add_event(struct frame_parser *parser, struct json_fields line)
{
	const struct json_fields drops = json_field_object(line, "dropped_by");
	const char *name = json_field_string(line, "event");
	const struct event *event = event_find(parser->metadata.backend, name);
	struct interval *interval = &parser->interval;
	struct snapshot *snapshot;

	if (!event)
		printable_copy(parser->unknown_event, sizeof(parser->unknown_event), name);
	if (!event || !json_field_check(line, "event", !interval_find(interval, event->kind)))
		return 0;
	snapshot = interval_snapshot_of(interval, event);
	snapshot->max_rows = parser->file_reader->max_rows;
	/* The first release did not have all the causes. */
	for (size_t cause = 0; cause < NR_DROP_CAUSES; cause++)
		if (cause <= DROP_MISSED || json_field_exists(drops, drop_cause_names[cause]))
			snapshot->drops[cause] = json_field_number(drops, drop_cause_names[cause],
								   INT64_MAX);
	return 0;
}

static void read_histogram(struct histogram *histogram, uint64_t samples, struct json_fields line)
{
	const json_t *lows = json_field_array(line, "lows_ns");
	const json_t *counts = json_field_array(line, "counts");
	const size_t nr_bins = json_array_size(lows);
	uint64_t sum = 0;

	json_field_check(line, "counts",
			 json_array_size(counts) == nr_bins && nr_bins <= NR_BUCKETS);
	for (size_t i = 0; i < nr_bins && !*line.wrong; i++) {
		uint64_t low_ns;
		uint64_t count;

		json_field_check(line, "lows_ns",
				 number_of_json(json_array_get(lows, i), UINT64_MAX, &low_ns) &&
					 bucket_low_ns(bucket_of(low_ns)) == low_ns &&
					 (!i || bucket_of(low_ns) > histogram->bins[i - 1].bucket));
		json_field_check(line, "counts",
				 number_of_json(json_array_get(counts, i), MAX_SAMPLES, &count) &&
					 count);
		histogram->bins[histogram->nr_bins++] = (struct bin){ bucket_of(low_ns), count };
		sum += count;
	}
	json_field_check(line, "samples", sum == samples);
}

static void read_stats(struct stats *stats, bool has_breakdown, struct json_fields line)
{
	stats->samples = json_field_number(line, "samples", MAX_SAMPLES);
	stats->max_ns = json_field_number(line, "max_ns", UINT64_MAX);
	stats->min_ns = json_field_number(line, "min_ns", stats->max_ns);
	stats->total_ns = json_field_wide(line, "total_ns");
	stats->squares = json_field_wide(line, "squares");
	for (size_t i = 0; has_breakdown && i < NR_PARTS; i++)
		if (part_names[i].part < NR_STORED_PARTS)
			stats->parts_ns[part_names[i].part] = json_field_wide(line,
									      part_names[i].field);
	read_histogram(&stats->histogram, stats->samples, line);
}

/* Keeps a key's recorded name, as the recording's kernel and host knew names that we cannot. */
static int learn_name(struct frame_parser *parser, enum event_kind kind, struct row *row,
		      const struct reason *reason)
{
	const struct name_cache *known = parser->file_reader->events[kind].name_cache;
	struct name_cache **fresh = &parser->new_names[kind];

	if (row->reason == KEY_OTHER || name_cache_find(known, row->reason) ||
	    name_cache_find(*fresh, row->reason))
		return 0;
	if (name_cache_size(known) + name_cache_size(*fresh) >= parser->file_reader->max_rows) {
		row->reason = KEY_OTHER;
		return 0;
	}
	*fresh = *fresh ?: name_cache_new();
	return *fresh && name_cache_add(*fresh, row->reason, reason) ? 0 : fail_no_memory();
}

static int add_row(struct frame_parser *parser, struct json_fields line)
{
	const char *name = json_field_string(line, "event");
	const struct event *event = event_find(parser->metadata.backend, name);
	struct snapshot *snapshot = event ? interval_find(&parser->interval, event->kind) : NULL;
	struct reason reason = read_reason(line);
	char description[FACT_SIZE];
	struct bin bins[NR_BUCKETS];
	struct row row = {
		.vm = read_vm(parser, line),
		.vcpu = (uint32_t)json_field_number(line, "vcpu", ALL_VCPUS - 1),
		.reason = json_field_hex(line, "key"),
		.stats.histogram.bins = bins,
	};

	json_field_copy(line, "description", description, sizeof(description));
	reason.description = *description ? description : NULL;
	read_stats(&row.stats, parser->metadata.has_breakdown, line);
	json_field_check(line, "event",
			 snapshot || (*name && !strcmp(name, parser->unknown_event)));
	if (!snapshot || *line.wrong)
		return 0;
	if (event_has(event->kind, NEEDS_EXIT_INFO) && event->kind != EVENT_HOST &&
	    guest_code_rename(parser->file_reader->symbols, parser->metadata.arch, row.vm, &reason))
		row.reason = key_of_name(&reason);
	if (!view_reduce_row(parser->file_reader->view, &row))
		return 0;
	return learn_name(parser, event->kind, &row, &reason) ?: snapshot_add_row(snapshot, &row);
}

int frame_parser_add(struct frame_parser *parser, const char *type, struct json_fields line)
{
	parser->nr_lines++;
	if (!strcmp(type, "row"))
		return add_row(parser, line);
	if (!strcmp(type, "vm"))
		return add_vm(parser, line);
	if (!strcmp(type, "standing"))
		return add_status(parser, line);
	if (!strcmp(type, "event"))
		return add_event(parser, line);
	if (json_field_check(line, "type", !strcmp(type, "end")))
		parser->has_ended = json_field_check(line, "lines",
						     json_field_number(line, "lines", UINT64_MAX) ==
							     parser->nr_lines);
	return 0;
}

static int use_readers_event(struct frame_parser *parser, struct snapshot *snapshot)
{
	struct event *event = file_reader_event(parser->file_reader, snapshot->event);

	if (!event || !name_cache_merge(event->name_cache, parser->new_names[event->kind]))
		return fail_no_memory();
	snapshot->event = event;
	return 0;
}

static void warn_of_oddities(struct frame_parser *parser)
{
	struct file_state *file = parser->file_reader->file;

	if (*parser->unknown_event && !file->has_unknown_event)
		warning("%s has the event %s, which is left out; install a later kvmstat-bpf",
			file->name, parser->unknown_event);
	file->has_unknown_event |= *parser->unknown_event != '\0';
	if (parser->vm_ids.is_counted_twice && !parser->has_warned_of_double_count)
		warning("%s and another recording measured the same VM at the same time, so an exit that both have counts twice; report them apart",
			file->name);
	parser->has_warned_of_double_count |= parser->vm_ids.is_counted_twice;
}

int frame_parser_commit(struct frame_parser *parser)
{
	struct file_reader *file_reader = parser->file_reader;
	int err = file_reader_set_metadata(file_reader, &parser->metadata);

	warn_of_oddities(parser);
	for (size_t i = 0; i < parser->interval.nr_events && !err; i++)
		err = use_readers_event(parser, &parser->interval.snapshots[i]);
	err = err ?: file_reader->take(file_reader, &parser->interval);
	frame_parser_discard(parser);
	return err;
}
