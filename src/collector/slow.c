// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/collector/slow.h"

#include "src/base/clock.h"
#include "src/base/log.h"
#include "src/collector/batch.h"
#include "src/collector/drops.h"

enum {
	ROWS_PER_BATCH = 256,
	/* libbpf stops reading a ring at the first failure, so this passes for one. */
	CAUGHT_UP = -EINPROGRESS,
};

static const struct event *event_of(const struct slow_reader *reader, const struct row_id *row)
{
	return reader->plan->events[plan_place_of(reader->plan, row->kind)];
}

/* If it fails, the row is only judged again. */
static void mute(const struct slow_reader *reader, struct row_id key)
{
	const uint8_t nothing = 0;

	bpf_map__update_elem(reader->programs->muted, &key, sizeof(key), &nothing, sizeof(nothing),
			     BPF_ANY);
}

/* These two return whether the user has asked for @row, and otherwise mute it. */
static bool judge_key(const struct slow_reader *reader, const struct row_id *row,
		      const struct vm *vm)
{
	if (selection_has_reason(reader->plan->slow.selection, event_of(reader, row),
				 plan_key_of(reader->plan, vm, row)))
		return true;
	mute(reader, any_vcpu_with(row));
	return false;
}

static bool judge(const struct slow_reader *reader, const struct row_id *row,
		  const struct known_vcpu *vcpu)
{
	const struct selection *selection = reader->plan->slow.selection;

	if (selection_has_vm(selection, vcpu->owner->vm) &&
	    selection_has_vcpu(selection, vcpu->vcpu_id))
		return judge_key(reader, row, vcpu->owner->vm);
	mute(reader, whole_vcpu_of(row));
	return false;
}

/* Gives NULL for one that has ended and been forgotten. */
static int find_vcpu(const struct slow_reader *reader, uint32_t serial,
		     const struct known_vcpu **vcpu)
{
	const int err = roster_find_vcpu(reader->roster, serial) ? 0 :
								   roster_refresh(reader->roster);

	*vcpu = roster_find_vcpu(reader->roster, serial);
	return err;
}

static struct breakdown breakdown_of(const struct slow_record *record)
{
	struct stats stats = { .total_ns = record->ns };

	for (size_t part = 0; part < NR_STORED_PARTS; part++)
		stats.parts_ns[part] = record->parts.ns[part];
	return stats_breakdown(&stats);
}

static uint64_t realtime_of(const struct slow_reader *reader, uint64_t ns)
{
	return clock_ns(CLOCK_REALTIME) - (monotonic_ns() - reader->clock_offset_ns - ns);
}

static int hand_over(const struct slow_reader *reader, const struct slow_record *record,
		     const struct known_vcpu *vcpu)
{
	const struct event *event = event_of(reader, &record->row);
	const struct slow_spec *spec = &reader->plan->slow;
	const struct config *config = reader->programs->config;
	const struct slow_exit exit = {
		.end_realtime_ns = realtime_of(reader, record->end_ns),
		.vm = vcpu->owner->vm,
		.vcpu = vcpu->vcpu_id,
		.event = event,
		.key = reason_decode(event,
				     plan_key_of(reader->plan, vcpu->owner->vm, &record->row)),
		.reason = reason_decode(reader->plan->exits, record->reason),
		.ns = record->ns,
		.breakdown = breakdown_of(record),
		.site = record->site,
		.has_qualification = config->places[HOOK_SITE][RECORD_SECOND].size,
		.stack = config->has_stacks && record->stack.frames[0] ? &record->stack : NULL,
	};

	return spec->handle(spec->context, &exit);
}

static int show_note(const struct slow_reader *reader, const struct note *note,
		     const struct row *whose)
{
	const struct slow_spec *spec = &reader->plan->slow;
	const struct event *event = event_of(reader, &note->row);
	const struct single_note single = {
		.realtime_ns = realtime_of(reader, note->ns),
		.vm = whose->vm,
		.vcpu = whose->vcpu,
		.event = event,
		.key = reason_decode(event, whose->reason),
		.raw = note,
	};

	return spec->handle_note(spec->context, &single);
}

/* @vcpu is NULL for a note that has none. */
static int take_note(struct slow_reader *reader, const struct note *note,
		     const struct known_vcpu *vcpu)
{
	const struct slow_spec *spec = &reader->plan->slow;
	const bool is_tick = note->row.kind == EVENT_CYCLES;
	struct row whose = {
		.vm = vcpu ? vcpu->owner->vm : notes_find_vm(&reader->notes, reader->roster, note),
		.vcpu = vcpu ? vcpu->vcpu_id : NO_VCPU,
	};
	int err = 0;

	if (!whose.vm)
		return fail_no_memory();
	whose.reason = plan_key_of(reader->plan, whose.vm, &note->row);
	if (reader->programs->config->is_counting && (is_tick || !vcpu))
		err = notes_count(&reader->notes, note->row.kind, whose);
	if (err || is_tick || !spec->handle_note)
		return err;
	if (vcpu ? judge(reader, &note->row, vcpu) :
		   selection_has(spec->selection, whose.vm, NO_VCPU) &&
			    judge_key(reader, &note->row, whose.vm))
		err = show_note(reader, note, &whose);
	return err;
}

/* A note and a slow exit both begin with their row and their time. */
static int read_record(void *context, void *data, size_t size)
{
	struct slow_reader *reader = context;
	const struct slow_record *record = data;
	const struct known_vcpu *vcpu = NULL;
	int err = record->row.serial ? find_vcpu(reader, record->row.serial, &vcpu) : 0;

	if (record->row.serial && !vcpu)
		reader->nr_retired++;
	else if (!err && record->row.kind >= FIRST_NOTED_EVENT)
		err = take_note(reader, data, vcpu);
	else if (!err && vcpu && judge(reader, &record->row, vcpu))
		err = hand_over(reader, record, vcpu);
	/* Under a flood the ring is never empty. */
	return err ?: record->end_ns > reader->drain_began_ns ? CAUGHT_UP : 0;
}

/* Adds to *@sum, unless the count can grow no more: then it is retired. */
static int count_row(struct slow_reader *reader, const struct row_id *row, uint64_t count,
		     uint64_t *sum)
{
	const struct known_vcpu *vcpu;
	const int err = find_vcpu(reader, row->serial, &vcpu);

	if (err)
		return err;
	if (vcpu && !judge(reader, row, vcpu))
		count = 0;
	if (vcpu && !vcpu_has_ended(vcpu) && count) {
		*sum += count;
		return 0;
	}
	reader->nr_retired += count;
	bpf_map__delete_elem(reader->programs->left_out, row, sizeof(*row), 0);
	return 0;
}

static int count_left_out(struct slow_reader *reader)
{
	struct row_id rows[ROWS_PER_BATCH];
	uint64_t counts[ROWS_PER_BATCH];
	struct batch batch = {
		.map = reader->programs->left_out,
		.keys = rows,
		.values = counts,
		.capacity = ROWS_PER_BATCH,
	};
	uint64_t sum; /* starts with those that found the map full */
	int err = losses_read(reader->programs, LEFT_OUT_OF_TRACE, &sum);
	int nr_rows = 0;

	while (!err && (nr_rows = batch_next(&batch)) > 0)
		for (int i = 0; i < nr_rows && !err; i++)
			err = count_row(reader, &rows[i], counts[i], &sum);
	reader->nr_left_out = reader->nr_retired + sum;
	return err ?: nr_rows;
}

/* What has a name need not be seen first, so it never takes from the limit. */
static void judge_names(const struct slow_reader *reader, const struct event *event)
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

			judge_key(reader, &row, NULL);
		}
	}
}

int slow_reader_start(struct slow_reader *reader)
{
	for (size_t i = 0; reader->plan->slow.is_on && i < reader->plan->nr_events; i++)
		judge_names(reader, reader->plan->events[i]);
	reader->ring = ring_buffer__new(bpf_map__fd(reader->programs->slow_ring), read_record,
					reader, NULL);
	return reader->ring ? 0 : fail_errno("map the BPF ring buffer");
}

void slow_reader_free(struct slow_reader *reader)
{
	ring_buffer__free(reader->ring);
	notes_free(&reader->notes);
	*reader = (struct slow_reader){};
}

int slow_reader_drain(struct slow_reader *reader)
{
	int result;

	if (!reader->ring)
		return 0;
	reader->drain_began_ns = monotonic_ns() - reader->clock_offset_ns;
	result = ring_buffer__consume(reader->ring);
	if (result < 0 && result != CAUGHT_UP)
		return result;
	return reader->plan->slow.is_on ? count_left_out(reader) : 0;
}
