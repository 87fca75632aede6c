/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* For "trace": sends single exits to user space. */
#pragma once

#include "bpf/deep/layout.h"
#include "bpf/record.bpf.h"
#include "bpf/slots.bpf.h"

struct scene {
	struct site site;
	/* Each vCPU has a limit of its own, so that a flood from one hides no other's. */
	__u64 second_began_ns;
	__u32 nr_this_second;
	__u32 serial;	     /* whose second it is, as slots are reused */
	__u32 ticked_serial; /* its own, if the sampling timer has fired since the last entry */
};

struct sleeps {
	__u64 longest_ns;
	struct stack longest;
	struct stack latest;
};

PER_SLOT_MAP(scenes, struct scene);
PER_SLOT_MAP(sleeps, struct sleeps);

/* The vCPUs and keys that the user's filters rule out, lest they use up the limit. */
struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__type(key, struct row_id);
	__type(value, __u8);
} muted SEC(".maps");

/* Counted by row, as a row is muted only once the collector has seen it. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__type(key, struct row_id);
	__type(value, __u64);
} left_out SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
} slow_ring SEC(".maps");

/* From the classic record on either path: on Intel, only building that reads these from the CPU. */
static __always_inline void slow_note_site(const struct slot *slot, const __u64 *record)
{
	struct scene *scene = lookup_by_slot(&scenes, slot);

	if (scene)
		scene->site = (struct site){
			.ip = field_of(HOOK_SITE, record, RECORD_FIRST),
			.qualification = field_of(HOOK_SITE, record, RECORD_SECOND),
			.cpu = bpf_get_smp_processor_id(),
			.is_known = true,
		};
}

static __always_inline struct sleeps *sleeps_of(const struct slot *slot)
{
	return config.has_stacks ? lookup_by_slot(&sleeps, slot) : NULL;
}

static __always_inline void slow_note_sleep(const struct slot *slot, const __u64 *context)
{
	struct sleeps *own = sleeps_of(slot);

	/* On arm64 the first is perf's, and gives nothing while a vCPU is loaded. */
	if (own && bpf_get_stack((void *)context, &own->latest, sizeof(own->latest), 0) <= 0)
		bpf_get_task_stack(bpf_get_current_task_btf(), &own->latest, sizeof(own->latest),
				   0);
}

static __always_inline void slow_note_waking(const struct slot *slot, __u64 slept_ns)
{
	struct sleeps *own = sleeps_of(slot);

	if (own && slept_ns > own->longest_ns) {
		own->longest_ns = slept_ns;
		own->longest = own->latest;
	}
}

static __always_inline void slow_forget_exit(const struct slot *slot)
{
	struct scene *scene = lookup_by_slot(&scenes, slot);
	struct sleeps *own = sleeps_of(slot);

	if (scene)
		scene->site.is_known = false;
	if (own)
		own->longest_ns = 0;
}

static __always_inline bool row_is_muted(const struct row_id *row)
{
	const struct row_id vcpu = whole_vcpu_of(row);
	const struct row_id key = any_vcpu_with(row);

	return bpf_map_lookup_elem(&muted, &vcpu) || bpf_map_lookup_elem(&muted, &key);
}

static __always_inline void row_leave_out(const struct row_id *row)
{
	__u64 *count = bpf_map_lookup_elem(&left_out, row);
	const __u64 one = 1;

	if (count)
		++*count;
	else if (bpf_map_update_elem(&left_out, row, &one, BPF_NOEXIST))
		count_loss(LEFT_OUT_OF_TRACE);
}

static __always_inline bool scene_has_room(struct scene *scene, __u32 serial, __u64 now_ns)
{
	if (scene->serial != serial || now_ns - scene->second_began_ns >= 1000000000) {
		scene->serial = serial;
		scene->second_began_ns = now_ns;
		scene->nr_this_second = 0;
	}
	return scene->nr_this_second++ < config.slow_per_second;
}

static __always_inline void slow_fill_stack(struct slow_record *record, const struct slot *slot)
{
	const struct sleeps *own = sleeps_of(slot);

	if (own && own->longest_ns && slot->is_disturbed)
		record->stack = own->longest;
	else if (config.has_stacks)
		record->stack.frames[0] = 0;
}

static __noinline void slow_send(const struct slot *slot, const struct row_id *row, __u64 now_ns,
				 __u64 ns, const struct parts *parts)
{
	const __u64 size = sizeof(struct slow_record) -
			   (config.has_stacks ? 0 : sizeof(struct stack));
	struct scene *scene = lookup_by_slot(&scenes, slot);
	struct slow_record *record;

	if (!scene || ns < config.slow_ns || row_is_muted(row))
		return;
	record = scene_has_room(scene, row->serial, now_ns) ?
			 bpf_ringbuf_reserve(&slow_ring, size, 0) :
			 NULL;
	if (!record) {
		row_leave_out(row);
		return;
	}
	record->row = *row;
	record->end_ns = now_ns;
	record->ns = ns;
	record->parts = *parts;
	record->site = scene->site;
	record->reason = slot->reason;
	slow_fill_stack(record, slot);
	/* A wake-up interrupts this CPU, which would make the guest exit again. */
	bpf_ringbuf_submit(record, BPF_RB_NO_WAKEUP);
}
