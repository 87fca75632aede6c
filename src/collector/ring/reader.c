// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Reads the ring buffer of slow exits and event records. Declared in src/collector/extended.h. */
#include <stdlib.h>

#include "src/base/clock.h"
#include "src/base/log.h"
#include "src/collector/extended.h"
#include "src/collector/maps.h"
#include "src/collector/priority.h"
#include "src/collector/programs.h"
#include "src/collector/ring/record_counts.h"
#include "src/host/host.h"

enum {
	ROWS_PER_BATCH = 256,
	/* libbpf stops reading a ring only when the callback fails, so this looks like an error. */
	CAUGHT_UP = -EINPROGRESS,
};

struct ring_reader {
	const struct plan *plan;
	const struct programs *programs;
	struct vcpu_table *vcpus;
	struct ring_buffer *ring;
	const struct bpf_map *muted, *left_out; /* NULL unless the plan traces */
	struct record_counts counts;
	uint64_t clock_offset_ns;     /* from the programs' clock to our monotonic one */
	uint64_t drain_began_ns;      /* on the programs' clock */
	uint64_t nr_left_out;	      /* in all, as of the last drain */
	uint64_t nr_left_out_earlier; /* those of them that are no longer in the map "left_out" */
};

static const struct event *event_of(const struct ring_reader *reader, const struct row_id *row)
{
	return plan_event(reader->plan, row->kind);
}

/* Tells the programs to send no more of @key. If that fails, we only get it and mute it again. */
static void mute(const struct ring_reader *reader, struct row_id key)
{
	const uint8_t nothing = 0;

	with_priority(bpf_map__update_elem(reader->muted, &key, sizeof(key), &nothing,
					   sizeof(nothing), BPF_ANY));
}

/* These two return whether the user has asked for @row, and otherwise mute it. */
static bool key_is_selected(const struct ring_reader *reader, const struct row_id *row,
			    struct vm *vm)
{
	if (selection_has_reason(reader->plan->trace.selection, event_of(reader, row),
				 plan_reason_of(reader->plan, vm, row)))
		return true;
	mute(reader, any_vcpu_with(row));
	return false;
}

static bool row_is_selected(const struct ring_reader *reader, const struct row_id *row,
			    const struct known_vcpu *vcpu)
{
	const struct selection *selection = reader->plan->trace.selection;

	if (selection_has_vm(selection, vcpu->known_vm->vm) &&
	    selection_has_vcpu(selection, vcpu->vcpu_id))
		return key_is_selected(reader, row, vcpu->known_vm->vm);
	mute(reader, whole_vcpu_of(row));
	return false;
}

/* Gives NULL for one that has ended and been forgotten. */
static int find_vcpu(const struct ring_reader *reader, uint32_t serial,
		     const struct known_vcpu **vcpu)
{
	const int err = vcpu_table_find_vcpu(reader->vcpus, serial) ?
				0 :
				vcpu_table_refresh(reader->vcpus);

	*vcpu = vcpu_table_find_vcpu(reader->vcpus, serial);
	return err;
}

static struct breakdown_sums breakdown_of(const struct slow_record *record)
{
	struct stats stats = { .total_ns = record->ns };

	for (size_t part = 0; part < NR_STORED_PARTS; part++)
		stats.parts_ns[part] = record->parts.ns[part];
	return stats_breakdown(&stats);
}

static uint64_t realtime_of(const struct ring_reader *reader, uint64_t ns)
{
	return clock_ns(CLOCK_REALTIME) - (monotonic_ns() - reader->clock_offset_ns - ns);
}

static int hand_over_slow_exit(const struct ring_reader *reader, const struct slow_record *record,
			       const struct known_vcpu *vcpu)
{
	const struct event *event = event_of(reader, &record->row);
	const struct trace_spec *spec = &reader->plan->trace;
	const struct config *config = reader->programs->config;
	const struct slow_exit exit = {
		.end_realtime_ns = realtime_of(reader, record->end_ns),
		.vm = vcpu->known_vm->vm,
		.vcpu = vcpu->vcpu_id,
		.event = event,
		.key = reason_decode(event, plan_reason_of(reader->plan, vcpu->known_vm->vm,
							   &record->row)),
		.reason = reason_decode(reader->plan->exits, record->reason),
		.ns = record->ns,
		.breakdown = breakdown_of(record),
		.throttled_ns = record->throttled_us * NSEC_PER_USEC,
		.exit_info = record->exit_info,
		.has_qualification = config->places[HOOK_EXIT_INFO][RECORD_SECOND].size,
		.stack = spec->has_stacks && record->stack.frames[0] ? &record->stack : NULL,
	};

	return spec->handler->slow_exit(spec->handler, &exit);
}

static int hand_over_event(const struct ring_reader *reader, const struct event_record *record,
			   const struct row *row)
{
	const struct trace_spec *spec = &reader->plan->trace;
	const struct event *event = event_of(reader, &record->row);
	const struct traced_event traced = {
		.realtime_ns = realtime_of(reader, record->ns),
		.vm = row->vm,
		.vcpu = row->vcpu,
		.event = event,
		.key = reason_decode(event, row->reason),
		.raw = record,
	};

	return spec->handler->event(spec->handler, &traced);
}

/* @vcpu is NULL for a record that has none. */
static int take_event_record(struct ring_reader *reader, const struct event_record *record,
			     const struct known_vcpu *vcpu)
{
	const struct trace_spec *spec = &reader->plan->trace;
	const bool is_sample = event_has(record->row.kind, IS_SAMPLED);
	struct row row = {
		.vm = vcpu ? vcpu->known_vm->vm :
			     record_counts_find_vm(&reader->counts, reader->vcpus, record),
		.vcpu = vcpu ? vcpu->vcpu_id : NO_VCPU,
	};
	int err = 0;

	if (!row.vm)
		return fail_no_memory();
	row.reason = plan_reason_of(reader->plan, row.vm, &record->row);
	if (reader->programs->extended->is_counting && (is_sample || !vcpu))
		err = record_counts_add(&reader->counts, record->row.kind, row);
	if (err || is_sample || !spec->is_on || !spec->handler->event)
		return err;
	if (vcpu ? row_is_selected(reader, &record->row, vcpu) :
		   selection_has(spec->selection, row.vm, NO_VCPU) &&
			    key_is_selected(reader, &record->row, row.vm))
		err = hand_over_event(reader, record, &row);
	return err;
}

/* An event record and a slow exit both begin with their row and their time. */
static int read_record(void *context, void *data, size_t size)
{
	struct ring_reader *reader = context;
	const struct slow_record *record = data;
	const struct known_vcpu *vcpu = NULL;
	int err = record->row.serial ? find_vcpu(reader, record->row.serial, &vcpu) : 0;

	if (record->row.serial && !vcpu)
		reader->nr_left_out_earlier++;
	else if (!err && event_has(record->row.kind, SENDS_RECORDS))
		err = take_event_record(reader, data, vcpu);
	else if (!err && vcpu && row_is_selected(reader, &record->row, vcpu))
		err = hand_over_slow_exit(reader, record, vcpu);
	/* Under a flood the ring never empties, so stop at the first record that is newer than the
	 * call. */
	return err ?: record->end_ns > reader->drain_began_ns ? CAUGHT_UP : 0;
}

/* Adds the count to *@sum. One that can grow no more moves to nr_left_out_earlier instead. */
static int count_row(struct ring_reader *reader, const struct row_id *row, uint64_t count,
		     uint64_t *sum)
{
	const struct known_vcpu *vcpu;
	const int err = find_vcpu(reader, row->serial, &vcpu);

	if (err)
		return err;
	if (vcpu && !row_is_selected(reader, row, vcpu))
		count = 0;
	if (vcpu && !vcpu_has_ended(vcpu) && count) {
		*sum += count;
		return 0;
	}
	reader->nr_left_out_earlier += count;
	with_priority(bpf_map__delete_elem(reader->left_out, row, sizeof(*row), 0));
	return 0;
}

static int count_left_out(struct ring_reader *reader)
{
	struct row_id rows[ROWS_PER_BATCH];
	uint64_t counts[ROWS_PER_BATCH];
	struct map_batch batch = {
		.map = reader->left_out,
		.keys = rows,
		.values = counts,
		.capacity = ROWS_PER_BATCH,
	};
	uint64_t sum; /* starts with those that found the map full */
	int err = with_priority(drops_read_count(reader->programs, LEFT_OUT_OF_TRACE, &sum));
	int nr_rows = 0;

	while (!err && (nr_rows = map_batch_next(&batch)) > 0)
		for (int i = 0; i < nr_rows && !err; i++)
			err = count_row(reader, &rows[i], counts[i], &sum);
	reader->nr_left_out = reader->nr_left_out_earlier + sum;
	return err ?: nr_rows;
}

/* A key with a name can be muted before it is first seen, so it never uses up the rate limit. */
static void mute_unselected_names(const struct ring_reader *reader, const struct event *event)
{
	for (uint64_t variant = 0; variant < (event->has_styles ? MAX_VARIANTS : 1); variant++) {
		const struct reason_table *table = event->has_styles ?
							   &event->styles[variant].names :
							   &event->reasons;

		for (size_t i = 0; i < table->nr_names; i++) {
			const struct row_id row = {
				.key = variant << KEY_CODE_BITS | table->names[i].code,
				.kind = event->kind,
			};

			key_is_selected(reader, &row, NULL);
		}
	}
}

int ring_reader_new(const struct plan *plan, const struct programs *programs,
		    struct vcpu_table *vcpus, struct ring_reader **result)
{
	const struct bpf_map *ring = programs_map(programs, "ring");
	struct ring_reader *reader = ring ? malloc(sizeof(*reader)) : NULL;

	*result = reader;
	if (!reader)
		return ring ? fail_no_memory() : 0;
	*reader = (struct ring_reader){
		.plan = plan,
		.programs = programs,
		.vcpus = vcpus,
		.muted = programs_map(programs, "muted"),
		.left_out = programs_map(programs, "left_out"),
		.clock_offset_ns = host_clock_offset_ns("monotonic"),
	};
	for (size_t i = 0; plan->trace.is_on && i < plan->nr_events; i++)
		mute_unselected_names(reader, plan->events[i]);
	reader->ring = ring_buffer__new(bpf_map__fd(ring), read_record, reader, NULL);
	return reader->ring ? 0 : fail_errno("map the BPF ring buffer");
}

void ring_reader_free(struct ring_reader *reader)
{
	if (!reader)
		return;
	ring_buffer__free(reader->ring);
	record_counts_free(&reader->counts);
	free(reader);
}

int ring_reader_drain(struct ring_reader *reader)
{
	int result;

	reader->drain_began_ns = monotonic_ns() - reader->clock_offset_ns;
	result = ring_buffer__consume(reader->ring);
	if (result < 0 && result != CAUGHT_UP)
		return result;
	return reader->plan->trace.is_on ? count_left_out(reader) : 0;
}

int ring_reader_flush(struct ring_reader *reader, struct interval *interval)
{
	return record_counts_flush(&reader->counts, reader->vcpus, reader->plan->view, interval);
}

uint64_t ring_reader_left_out(const struct ring_reader *reader)
{
	return reader->nr_left_out;
}
