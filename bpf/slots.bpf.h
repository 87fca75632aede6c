/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Gives each vCPU a slot in the array "slots". The array is a hash table with linear probing, keyed
 * by the vCPU's "owner": its address, or in the classic attach mode a number made of its ids. The
 * first slot that a vCPU probes is its home, and nearly every vCPU gets that one.
 *
 * Only BPF writes the slots. A slot is free once its serial is no longer in the map "vcpus", and
 * the vCPU that inserts the slot's next serial there has claimed it. So claiming needs no atomic
 * exchange, which Linux 5.10 lacks.
 */
#pragma once

#include "bpf/maps.bpf.h"

/* The tests build with fewer bits, to make vCPUs collide and serials wrap. */
#ifndef HOME_BITS
#define HOME_BITS 14
#define GENERATION_BITS 17
#endif

enum {
	NR_SLOTS = MAX_VCPUS,
	MAX_PROBES = 32,
	/* A serial is its slot's index + 1, plus this times the number of claims of that slot. */
	SERIAL_STEP = 1 << (32 - GENERATION_BITS),
	/* Set in the owner of a vCPU that is not measured, so that its filter runs only once. */
	OWNER_IGNORED = 1,
};

_Static_assert(NR_SLOTS < SERIAL_STEP, "two slots would share serials");

static __always_inline __u32 slot_index(const struct slot *slot)
{
	return slot->serial % SERIAL_STEP - 1;
}

/* Returns NULL past the last slot. */
static __always_inline struct slot *slot_at(__u64 index)
{
	if (index >= NR_SLOTS)
		return NULL;
	/* Otherwise clang works out the address before the test, where the verifier sees no bound. */
	opaque(index);
	return &slots[index];
}

/* Fibonacci hashing of the low 32 bits. It spreads evenly spaced slab addresses evenly. */
static __always_inline __u64 slot_home(__u64 owner)
{
	return (__u32)owner * 0x9e3779b9U >> (32 - HOME_BITS);
}

/* The index of each slot that @owner may have, for each @step below MAX_PROBES. */
static __always_inline __u64 slot_probe(__u64 owner, __u32 step)
{
	return (slot_home(owner) + step) % NR_SLOTS;
}

static __always_inline struct slot *slot_at_home(__u64 owner)
{
	struct slot *slot = &slots[slot_home(owner)];

	/* Otherwise clang works out the address again for each member. */
	opaque(slot);
	return slot;
}

static __always_inline bool slot_try_claim(__u64 index, const struct vcpu_identity *identity)
{
	volatile __u32 *serial = &slots[index].serial;
	const __u32 last = *serial;
	const __u32 next = last / SERIAL_STEP * SERIAL_STEP + SERIAL_STEP + index + 1;
	const struct vcpu_identity *holder = bpf_map_lookup_elem(&vcpus, &last);

	/* A holder that had our address has been freed, though the collector may not know yet. */
	if (holder && !(holder->address && holder->address == identity->address))
		return false;
	if (bpf_map_update_elem(&vcpus, &next, identity, BPF_NOEXIST))
		return false;
	/* Another vCPU may have claimed and released this slot since we read it. Undo our claim. */
	if (*serial != last) {
		bpf_map_delete_elem(&vcpus, &next);
		return false;
	}
	*serial = next;
	return true;
}

static __always_inline struct slot *slot_claim_any(__u64 owner,
						   const struct vcpu_identity *identity)
{
	for (__u32 step = 0; step < MAX_PROBES; step++)
		if (slot_try_claim(slot_probe(owner, step), identity))
			return &slots[slot_probe(owner, step)];
	return NULL;
}

/* The extended programs define this, to set up their own state for a vCPU that has got a slot. */
#ifndef AFTER_SLOT_CLAIM
#define AFTER_SLOT_CLAIM(slot, hook)
#endif

/* For a vCPU that has no slot. Returns NULL if it is not measured, or finds no free slot. */
static __noinline struct slot *slot_claim(__u64 owner, const struct vcpu_identity *identity,
					  enum hook hook)
{
	struct slot *slot;

	if (!control.has_started)
		return NULL;
	control.has_seen_vcpu = true;

	slot = slot_claim_any(owner, identity);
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
	slot->recent_stops = (struct recent_stops){};
	slot->entered_ns = identity->first_seen_ns;
	slot->guest_ns = 0;
	slot->hit_events = 0;
	slot->has_breakdown = false;
	slot->is_cancelled = false;
	slot->owner = owner;
	AFTER_SLOT_CLAIM(slot, hook);
	bpf_ringbuf_output(&new_vcpus, &owner, sizeof(owner), 0);
	return slot;
}
