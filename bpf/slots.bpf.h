/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Each vCPU keeps its pending exit in a slot: a cache line of its own, found from the vCPU's
 * address without a helper call. A vCPU whose home slot is taken lives in one of the next few.
 *
 * Only BPF writes here. A slot is free once its serial is no longer in the "vcpus" map, and
 * whoever swaps in a new serial has it.
 */
#pragma once

#include "bpf/identity.bpf.h"
#include "bpf/vcpu.bpf.h"

/* The tests build with fewer, to make vCPUs collide. */
#ifndef SLOT_BITS
#define SLOT_BITS 14
#endif

enum {
	SLOT_WINDOW = 32,
	/* Set in the owner of a vCPU that is not measured, so one test decides the hot path. */
	OWNER_IGNORED = 1,
};

/* What exit_ns holds when it holds no time. */
enum {
	IN_GUEST,
	JUST_CLAIMED,
};

struct slot {
	__u64 owner;
	__u64 exit_ns;
	struct row_key key;
} __attribute__((aligned(64)));

static struct slot slots[(1 << SLOT_BITS) + SLOT_WINDOW];

static __always_inline struct slot *slot_home(__u64 address)
{
	/* The golden ratio spreads the slab's evenly spaced addresses evenly. */
	return &slots[address * 0x9e3779b97f4a7c15 >> (64 - SLOT_BITS)];
}

static __always_inline bool slot_take(struct slot *slot, __u64 address, __u32 serial)
{
	__u32 tenant = *(volatile __u32 *)&slot->key.serial;
	const struct vcpu_identity *identity = bpf_map_lookup_elem(&vcpus, &tenant);

	/* A tenant that had our address has ended, though the collector may not know yet. */
	if (identity && identity->address != address)
		return false;
	return __sync_bool_compare_and_swap(&slot->key.serial, tenant, serial);
}

static __always_inline struct slot *slot_take_any(__u64 address, __u32 serial)
{
	struct slot *slot = slot_home(address);

	for (int i = 0; i < SLOT_WINDOW; i++, slot++)
		if (slot_take(slot, address, serial))
			return slot;
	return NULL;
}

/* Returns NULL for a vCPU that is ignored or finds no room. */
static __noinline struct slot *slot_claim(__u64 address, bool at_exit)
{
	struct vcpu_identity identity;
	struct slot *slot = NULL;
	__u32 serial;

	if (!epoch)
		return NULL;

	identify(&identity, address);
	serial = __sync_fetch_and_add(&last_serial, 1) + 1;
	/* Serial 0 marks the slots that were never used. */
	if (serial && !bpf_map_update_elem(&vcpus, &serial, &identity, BPF_NOEXIST)) {
		slot = slot_take_any(address, serial);
		if (!slot)
			bpf_map_delete_elem(&vcpus, &serial);
	}
	if (!slot) {
		if (at_exit && identity.is_measured)
			drop(DROP_VCPUS_FULL);
		return NULL;
	}
	if (!identity.is_measured) {
		slot->owner = address | OWNER_IGNORED;
		return NULL;
	}
	slot->exit_ns = JUST_CLAIMED;
	slot->owner = address;
	bpf_ringbuf_output(&doorbell, &serial, sizeof(serial), 0);
	return slot;
}

static __noinline struct slot *slot_search(__u64 address, bool at_exit)
{
	struct slot *slot = slot_home(address);

	for (int i = 0; i < SLOT_WINDOW; i++, slot++) {
		if (slot->owner == address)
			return slot;
		if (slot->owner == (address | OWNER_IGNORED))
			return NULL;
	}
	return slot_claim(address, at_exit);
}

/* Returns NULL for a vCPU that is not to be measured. */
static __always_inline struct slot *slot_of(const struct kvm_vcpu *vcpu, bool at_exit)
{
	const __u64 address = address_of(vcpu);
	struct slot *slot = slot_home(address);

	return likely(slot->owner == address) ? slot : slot_search(address, at_exit);
}

/* The slab hands a dead vCPU's address to the next one, which must not find the old slot. */
static __noinline void slot_disown(__u64 address)
{
	struct slot *slot = slot_home(address);

	for (int i = 0; i < SLOT_WINDOW; i++, slot++) {
		const __u64 owner = *(volatile __u64 *)&slot->owner;

		/* Compare and swap, as another vCPU may be moving in. */
		if ((owner & ~(__u64)OWNER_IGNORED) == address)
			__sync_val_compare_and_swap(&slot->owner, owner, 0);
	}
}
