/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A vCPU's slot is found without a helper call, from a number that stands for the vCPU: its
 * "owner". A vCPU whose home slot is taken lives in one of the next few.
 *
 * Only BPF writes here; the collector reads them to find stuck vCPUs.
 * A slot is free once its serial is no longer in the "vcpus" map, and
 * whoever puts the slot's next serial there has it. That takes no atomics, which Linux 5.10 lacks.
 */
#pragma once

#include "bpf/maps.bpf.h"
#include "bpf/slot.h"

/* The tests build with fewer, to make vCPUs collide and serials wrap. */
#ifndef HOME_BITS
#define HOME_BITS 14
#define TENANT_BITS 17
#endif

enum {
	SLOT_WINDOW = 32,
	NR_SLOTS = MAX_VCPUS,
	/* A serial is its slot's number, from 1, plus this for each tenant so far. */
	SERIAL_STEP = 1 << (32 - TENANT_BITS),
	/* Set in the owner of a vCPU that is not measured, so one test decides the hot path. */
	OWNER_IGNORED = 1,
};

_Static_assert(NR_SLOTS < SERIAL_STEP, "two slots would share serials");

struct slot slots[NR_SLOTS] = {};

_Static_assert(sizeof(slots) <= 4 << 20, "Linux 5.10 allows a map no larger value than 4 MiB");

/* For what only some options keep of a vCPU. The collector gives it its size. */
#define PER_SLOT_MAP(name, value_type)            \
	struct {                                  \
		__uint(type, BPF_MAP_TYPE_ARRAY); \
		__type(key, __u32);               \
		__type(value, value_type);        \
	} name SEC(".maps")

#define lookup_by_slot(map, slot) bpf_map_lookup_elem(map, &(__u32){ slot_index(slot) })

static __always_inline __u32 slot_index(const struct slot *slot)
{
	return slot->serial % SERIAL_STEP - 1;
}

/* Returns NULL past the last. */
static __always_inline struct slot *slot_at(__u64 index)
{
	if (index >= NR_SLOTS)
		return NULL;
	/* Or clang works the address out before the test, where the verifier sees no bound. */
	opaque(index);
	return &slots[index];
}

static __always_inline __u64 slot_home(__u64 owner)
{
	/* Only the low half counts. The golden ratio spreads evenly spaced numbers, like the slab's
	 * addresses, evenly. */
	return (__u32)owner * 0x9e3779b9U >> (32 - HOME_BITS);
}

/* The index of each slot where @owner may live, for each @step below SLOT_WINDOW. */
static __always_inline __u64 slot_probe(__u64 owner, __u32 step)
{
	return (slot_home(owner) + step) % NR_SLOTS;
}

static __always_inline struct slot *slot_at_home(__u64 owner)
{
	struct slot *slot = &slots[slot_home(owner)];

	/* Or clang works the address out anew for each member. */
	opaque(slot);
	return slot;
}

static __always_inline bool slot_take(__u64 index, const struct vcpu_identity *identity)
{
	volatile __u32 *held = &slots[index].serial;
	const __u32 last = *held;
	const __u32 next = last / SERIAL_STEP * SERIAL_STEP + SERIAL_STEP + index + 1;
	const struct vcpu_identity *tenant = bpf_map_lookup_elem(&vcpus, &last);

	/* A tenant that had our address has ended, though the collector may not know yet. */
	if (tenant && !(tenant->address && tenant->address == identity->address))
		return false;
	if (bpf_map_update_elem(&vcpus, &next, identity, BPF_NOEXIST))
		return false;
	/* If we were preempted for long, a whole tenancy may have come and gone. */
	if (*held != last) {
		bpf_map_delete_elem(&vcpus, &next);
		return false;
	}
	*held = next;
	return true;
}

static __always_inline struct slot *slot_take_any(__u64 owner, const struct vcpu_identity *identity)
{
	for (__u32 step = 0; step < SLOT_WINDOW; step++)
		if (slot_take(slot_probe(owner, step), identity))
			return &slots[slot_probe(owner, step)];
	return NULL;
}

/* Returns NULL for a vCPU that is ignored or finds no room. */
static __noinline struct slot *slot_claim(__u64 owner, const struct vcpu_identity *identity,
					  enum hook hook)
{
	struct slot *slot;

	if (!control.has_started)
		return NULL;
	control.has_seen_vcpu = true;

	slot = slot_take_any(owner, identity);
	if (!slot) {
		if (hook == HOOK_EXIT && identity->is_measured)
			drop(EVENT_VMEXIT, DROP_VCPUS_FULL);
		return NULL;
	}
	if (!identity->is_measured) {
		slot->owner = owner | OWNER_IGNORED;
		return NULL;
	}
	slot->pid = identity->process.pid;
	slot->vcpu_id = identity->vcpu_id;
	slot->exit_ns = IN_GUEST;
	slot->paused_ns = 0;
	slot->entered_ns = identity->first_seen_ns;
	slot->guest_ns = 0;
	slot->marked = 0;
	slot->is_disturbed = false;
	slot->owner = owner;
	bpf_ringbuf_output(&doorbell, &owner, sizeof(owner), 0);
	return slot;
}
