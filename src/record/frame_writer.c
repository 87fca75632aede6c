// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/record/frame_writer.h"

#include <inttypes.h>
#include <string.h>
#include <sys/random.h>

#include "src/base/json.h"
#include "src/base/log.h"
#include "src/base/macros.h"
#include "src/base/number.h"
#include "src/files/recording/format.h"
#include "src/model/time_budget.h"

enum { COMPRESSION_LEVEL = 6 };

int frame_writer_init(struct frame_writer *writer, const struct record_spec *spec,
		      const struct selection *selection)
{
	int err;

	*writer = (struct frame_writer){ .selection = selection, .compressor = ZSTD_createCCtx() };
	writer->part_file.fd = -1;
	err = spec ? part_file_init(&writer->part_file, spec) : 0;
	if (err || !writer->compressor)
		return err ?: fail_no_memory();
	ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
	ZSTD_CCtx_setParameter(writer->compressor, ZSTD_c_checksumFlag, true);
	if (getrandom(&writer->run, sizeof(writer->run), GRND_INSECURE) < 0)
		return fail_errno("get a random number");
	return 0;
}

void frame_writer_free(struct frame_writer *writer)
{
	part_file_close(&writer->part_file);
	ZSTD_freeCCtx(writer->compressor);
}

static int compress(struct frame_writer *writer, const char *text, ZSTD_EndDirective directive)
{
	ZSTD_inBuffer in = { .src = text, .size = strlen(text) };
	uint8_t bytes[32 * 1024];
	size_t left;
	int err;

	do {
		ZSTD_outBuffer out = { .dst = bytes, .size = sizeof(bytes) };

		left = ZSTD_compressStream2(writer->compressor, &out, &in, directive);
		err = ZSTD_isError(left) ? fail_no_memory() :
					   part_file_write(&writer->part_file, bytes, out.pos);
	} while (!err && (directive == ZSTD_e_end ? left : in.pos < in.size));
	return err;
}

/* Writes @line and releases it. NULL means that building it ran out of memory. */
static int put(struct frame_writer *writer, json_t *line)
{
	char *text = json_dumps(line, JSON_COMPACT);
	int err = text ? compress(writer, text, ZSTD_e_continue) : fail_no_memory();

	json_decref(line);
	free(text);
	writer->nr_lines++;
	return err ?: compress(writer, "\n", ZSTD_e_continue);
}

/* A JSON number, or a decimal string if a double could not hold @number exactly. */
static json_t *exact_json(unsigned __int128 number)
{
	return number > MAX_PLAIN_NUMBER ? json_string(number_format(number).text) :
					   json_integer((json_int_t)number);
}

static json_t *with_flag(json_t *line, const char *name, bool is_set)
{
	return is_set ? with_member(line, name, json_true()) : line;
}

static json_t *host_json(const struct file_metadata *metadata)
{
	const struct host_facts *host = &metadata->host;
	json_t *settings = json_object();

	for (size_t i = 0; i < host->nr_settings; i++)
		settings = with_member(settings, host->settings[i].name,
				       json_string(host->settings[i].value));
	return json_pack("{ss ss ss ss ss so}", "arch", metadata->arch->name, "backend",
			 metadata->backend->name, "hostname", host->hostname, "kernel",
			 host->kernel, "cpu_vendor", host->cpu_vendor, "settings", settings);
}

static json_t *interval_json(const struct frame_writer *writer, const struct interval *interval)
{
	const struct file_metadata *metadata = &writer->metadata;
	const struct filter_text *filter_text = &metadata->filter_text;
	json_t *line = json_pack("{ss ss si}", "type", "interval", "format", RECORDING_FORMAT,
				 "version", RECORDING_VERSION);

	line = with_member(line, "run", json_sprintf("%#" PRIx64, writer->run));
	line = with_member(line, "sequence", exact_json(writer->sequence));
	line = with_member(line, "time", json_string(timestamp_utc(interval->end_ns, 9).text));
	line = with_member(line, "duration_ns", exact_json(interval->duration_ns));
	line = with_member(line, "interval_ns", exact_json(metadata->interval_ns));
	line = with_member(line, "state", json_string(source_state_names[interval->state]));
	line = with_member(line, "breakdown", json_boolean(metadata->has_breakdown));
	line = with_flag(line, "counters", metadata->has_counters);
	line = with_member(line, "whole_exit", json_boolean(metadata->times_whole_exits));
	line = with_member(line, "only",
			   json_pack("{ss ss ss}", "vms", filter_text->vms, "vcpus",
				     filter_text->vcpus, "reasons", filter_text->reasons));
	return with_member(line, "host", host_json(metadata));
}

static json_t *vm_json(const struct vm *vm)
{
	json_t *line = json_pack("{ss sI si ss}", "type", "vm", "vm_id", (json_int_t)vm->id, "pid",
				 vm->pid, "vm", vm->name);
	json_t *cgroups = json_array();

	for (enum vm_label label = 0; label < NR_VM_LABELS; label++)
		if (*vm->labels[label])
			line = with_member(line, vm_label_names[label],
					   json_string(vm->labels[label]));
	for (const char *path = vm->cgroups; *path; path += strcspn(path, "\n") + 1)
		cgroups = with_item(cgroups, json_stringn(path, strcspn(path, "\n")));
	return with_member(line, "cgroups", cgroups);
}

static json_t *with_reason(json_t *line, const struct reason *reason)
{
	line = with_member(line, "name", json_string(reason->name));
	line = with_member(line, "code", exact_json(reason->code));
	if (reason->description)
		line = with_member(line, "description", json_string(reason->description));
	line = with_flag(line, "idle", reason->is_idle);
	line = with_flag(line, "nested", reason->is_nested);
	return with_flag(line, "failed_entry", reason->is_failed_entry);
}

/* It has only the parts that are not 0, and no member if all are. */
static json_t *with_budget(json_t *line, const struct vcpu_status *status)
{
	json_t *budget = json_object();

	for (size_t part = 0; part < NR_BUDGET_SUMS; part++)
		if (status->budget_ns[part])
			budget = with_member(budget, recorded_budget_field(part),
					     exact_json(status->budget_ns[part]));
	if (!budget || json_object_size(budget))
		return with_member(line, "budget", budget);
	json_decref(budget);
	return line;
}

static json_t *status_json(const struct vcpu_status *status)
{
	json_t *line = json_pack("{ss sI}", "type", "standing", "vm_id",
				 (json_int_t)status->vm->id);

	if (status->vcpu != ALL_VCPUS)
		line = with_member(line, "vcpu", json_integer(status->vcpu));
	line = with_member(line, "watched_ns", exact_json(status->watched_ns));
	line = with_member(line, "guest_ns", exact_json(status->guest_ns));
	line = with_member(line, "paused_ns", exact_json(status->paused_ns));
	line = with_member(line, "stalled_ns", exact_json(status->stalled_ns));
	if (status->throttled_ns)
		line = with_member(line, "throttled_ns", exact_json(status->throttled_ns));
	if (status->state != VCPU_UNKNOWN)
		line = with_member(line, "state", json_string(vcpu_state_names[status->state]));
	line = with_flag(line, "at_least", status->began_unseen);
	line = with_flag(line, "may_be_paused", status->may_be_paused);
	line = with_flag(line, "throttled", status->is_throttled);
	line = with_flag(line, "unknown_exit",
			 status_is_stuck(status) && status->stuck_in.is_other);
	line = with_budget(line, status);
	return status_is_stuck(status) ? with_reason(line, &status->stuck_in) : line;
}

static json_t *with_stats(json_t *line, const struct stats *stats, bool has_breakdown)
{
	json_t *lows = json_array();
	json_t *counts = json_array();

	line = with_member(line, "samples", exact_json(stats->samples));
	line = with_member(line, "total_ns", exact_json(stats->total_ns));
	line = with_member(line, "min_ns", exact_json(stats->min_ns));
	line = with_member(line, "max_ns", exact_json(stats->max_ns));
	line = with_member(line, "squares", exact_json(stats->squares));
	for (size_t i = 0; has_breakdown && i < NR_PARTS; i++)
		if (part_names[i].part < NR_STORED_PARTS)
			line = with_member(line, part_names[i].field,
					   exact_json(stats->parts_ns[part_names[i].part]));
	for (size_t i = 0; i < stats->histogram.nr_bins; i++) {
		lows = with_item(lows, exact_json(bucket_low_ns(stats->histogram.bins[i].bucket)));
		counts = with_item(counts, exact_json(stats->histogram.bins[i].samples));
	}
	return with_member(with_member(line, "lows_ns", lows), "counts", counts);
}

static json_t *row_json(const struct frame_writer *writer, const struct event *event,
			const struct row *row)
{
	const struct reason reason = reason_decode(event, row->reason);
	json_t *line = json_pack("{ss ss sI sI so}", "type", "row", "event", event->name, "vm_id",
				 (json_int_t)row->vm->id, "vcpu", (json_int_t)row->vcpu, "key",
				 json_sprintf("0x%" PRIx64, row->reason));

	return with_stats(with_reason(line, &reason), &row->stats, writer->metadata.has_breakdown);
}

/* The VMs that already have a "vm" line in this frame. */
struct described_vms {
	const struct vm **vms;
	size_t nr_vms;
	struct index index;
};

static int describe_vm_once(struct frame_writer *writer, struct described_vms *known,
			    const struct vm *vm)
{
	const struct vm **entry;

	index_for_each(entry, &known->index, vm->id, known->vms)
		if (*entry == vm)
			return 0;
	entry = index_push(&known->index, vm->id, known->vms, known->nr_vms);
	if (!entry)
		return fail_no_memory();
	*entry = vm;
	return put(writer, vm_json(vm));
}

static int put_statuses(struct frame_writer *writer, struct described_vms *known,
			const struct vcpu_statuses *statuses)
{
	int err = 0;

	for (size_t i = 0; i < statuses->nr_items && !err; i++) {
		const struct vcpu_status *status = &statuses->items[i];

		if (selection_has(writer->selection, status->vm, status->vcpu))
			err = describe_vm_once(writer, known, status->vm) ?:
				      put(writer, status_json(status));
	}
	return err;
}

/* @first to @end have one VM, vCPU and type. To a reader that knows no counters, it is blank. */
static json_t *counters_json(const struct counter *first, const struct counter *end)
{
	json_t *line = status_json(&(struct vcpu_status){ .vm = first->vm, .vcpu = first->vcpu });
	json_t *values = json_object();

	for (const struct counter *each = first; each < end; each++)
		values = with_member(values, each->name, exact_json(each->value));
	line = with_member(line, "counter_type", json_string(counter_type_names[first->type]));
	return with_member(line, "counters", values);
}

static int compare_counters(const void *left, const void *right)
{
	const struct counter *a = left;
	const struct counter *b = right;

	return COMPARE(a->vm->id, b->vm->id)	 ?:
		       COMPARE(a->vcpu, b->vcpu) ?:
						   COMPARE(a->type, b->type);
}

static int put_counters(struct frame_writer *writer, struct described_vms *known,
			const struct counters *counters)
{
	struct counter *sorted = calloc(counters->nr_items + 1, sizeof(*sorted));
	int err = sorted ? 0 : fail_no_memory();

	for (size_t i = 0; sorted && i < counters->nr_items; i++)
		sorted[i] = counters->items[i];
	if (sorted)
		array_sort(sorted, counters->nr_items, compare_counters);
	for (size_t first = 0, end; first < counters->nr_items && !err; first = end) {
		for (end = first + 1;
		     end < counters->nr_items && !compare_counters(&sorted[first], &sorted[end]);)
			end++;
		err = describe_vm_once(writer, known, sorted[first].vm) ?:
			      put(writer, counters_json(&sorted[first], &sorted[end]));
	}
	free(sorted);
	return err;
}

/* It has only the facts that are known. To a reader that knows no facts, it is blank. */
static json_t *facts_json(const struct vm_facts *facts)
{
	json_t *values = json_object();

	for (enum text_fact i = 0; i < NR_TEXT_FACTS; i++)
		if (*facts->texts[i])
			values = with_member(values, text_fact_names[i],
					     json_string(facts->texts[i]));
	for (enum number_fact i = 0; i < NR_NUMBER_FACTS; i++)
		if (facts->numbers[i])
			values = with_member(values, number_fact_names[i],
					     exact_json(facts->numbers[i]));
	return with_member(status_json(&(struct vcpu_status){ .vm = facts->vm, .vcpu = ALL_VCPUS }),
			   "facts", values);
}

static int put_event(struct frame_writer *writer, struct described_vms *known,
		     const struct snapshot *snapshot)
{
	int err = put(writer,
		      json_pack("{ss ss so}", "type", "event", "event", snapshot->event->name,
				"dropped_by", snapshot_drops_json(snapshot)));

	for (size_t i = 0; i < snapshot->nr_rows && !err; i++) {
		const struct row *row = &snapshot->rows[i];

		if (selection_has(writer->selection, row->vm, row->vcpu) &&
		    selection_has_reason(writer->selection, snapshot->event, row->reason))
			err = describe_vm_once(writer, known, row->vm) ?:
				      put(writer, row_json(writer, snapshot->event, row));
	}
	return err;
}

int frame_writer_add(struct frame_writer *writer, const struct interval *interval)
{
	struct described_vms known = {};
	int err;

	writer->sequence++;
	writer->nr_lines = 0;
	/* A frame that could not be written has left its rest in the compressor. */
	ZSTD_CCtx_reset(writer->compressor, ZSTD_reset_session_only);
	err = put(writer, interval_json(writer, interval));
	err = err ?: put_counters(writer, &known, &interval->counters);
	for (size_t i = 0; i < interval->facts.nr_items && !err; i++)
		err = describe_vm_once(writer, &known, interval->facts.items[i].vm) ?:
			      put(writer, facts_json(&interval->facts.items[i]));
	err = err ?: put_statuses(writer, &known, &interval->statuses);
	for (size_t i = 0; i < interval->nr_events && !err; i++)
		err = put_event(writer, &known, &interval->snapshots[i]);
	free(known.vms);
	index_free(&known.index);

	err = err   ?:
		      put(writer, json_pack("{ss so}", "type", "end", "lines",
					    exact_json(writer->nr_lines + 1)));
	err = err ?: compress(writer, "", ZSTD_e_end);
	return err ?: part_file_end_frame(&writer->part_file);
}
