// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/collector/slow.h"

#include "src/base/clock.h"
#include "src/base/log.h"

static struct breakdown breakdown_of(const struct slow_record *record)
{
	struct stats stats = { .total_ns = record->ns };

	for (size_t part = 0; part < NR_STORED_PARTS; part++)
		stats.parts_ns[part] = record->parts.ns[part];
	return stats_breakdown(&stats);
}

static int hand_over(const struct slow_reader *reader, const struct slow_record *record,
		     const struct known_vcpu *vcpu, const struct event *event)
{
	const struct config *config = reader->programs->config;
	const uint64_t age_ns = monotonic_ns() - reader->clock_offset_ns - record->end_ns;
	const struct slow_exit exit = {
		.end_realtime_ns = clock_ns(CLOCK_REALTIME) - age_ns,
		.vm = vcpu->owner->vm,
		.vcpu = vcpu->vcpu_id,
		.event = event,
		.key = reason_decode(event, record->row.key),
		.reason = reason_decode(reader->plan->exits, record->reason),
		.ns = record->ns,
		.has_breakdown = config->has_breakdown,
		.breakdown = breakdown_of(record),
		.site = record->site,
		.has_qualification = config->places[HOOK_SITE][RECORD_SECOND].size,
		.stack = config->has_stacks && record->stack.frames[0] ? &record->stack : NULL,
	};

	return reader->handle(reader->context, &exit);
}

static int read_record(void *context, void *data, size_t size)
{
	const struct slow_reader *reader = context;
	const struct selection *selection = reader->selection;
	const struct slow_record *record = data;
	const struct event *event =
		reader->plan->events[plan_place_of(reader->plan, record->row.kind)];
	const bool is_new = !roster_find_vcpu(reader->roster, record->row.serial);
	const int err = is_new ? roster_refresh(reader->roster) : 0;
	const struct known_vcpu *vcpu = roster_find_vcpu(reader->roster, record->row.serial);
	const uint8_t nothing = 0;

	if (err || !vcpu)
		return err;
	if (selection_has_vm(selection, vcpu->owner->vm) &&
	    selection_has_vcpu(selection, vcpu->vcpu_id) &&
	    selection_has_reason(selection, event, record->row.key))
		return hand_over(reader, record, vcpu, event);
	bpf_map__update_elem(reader->programs->muted, &record->row, sizeof(record->row), &nothing,
			     sizeof(nothing), BPF_ANY);
	return 0;
}

int slow_reader_start(struct slow_reader *reader)
{
	reader->ring = ring_buffer__new(bpf_map__fd(reader->programs->slow_ring), read_record,
					reader, NULL);
	return reader->ring ? 0 : fail_errno("map the BPF ring buffer");
}

void slow_reader_free(struct slow_reader *reader)
{
	ring_buffer__free(reader->ring);
	*reader = (struct slow_reader){};
}

int slow_reader_drain(struct slow_reader *reader)
{
	const int count = reader->ring ? ring_buffer__consume(reader->ring) : 0;

	return count < 0 ? count : 0;
}
