/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* How the raw path finds a vCPU's slot, by its address. */
#pragma once

#include "bpf/deep/stopwatch.bpf.h"
#include "bpf/identity.bpf.h"

/* The arch_ functions, which arch/arch.h describes. */
#include ARCH_READER

enum { NR_NEXT_DOOR = 2 };

static __always_inline bool owner_is(__u64 owner, __u64 address)
{
	return (owner & ~(__u64)OWNER_IGNORED) == address;
}

/* Not static, or the verifier would follow each of the 32 results to the program's end. */
__noinline __u64 slot_index_of(__u64 address)
{
	const __u64 home = slot_home(address);

	for (int i = 0; i < SLOT_WINDOW; i++)
		if (owner_is(slots[home + i].owner, address))
			return home + i;
	return NR_SLOTS;
}

/* Returns its slot even if the vCPU is ignored, and NULL if it has none. */
static __always_inline struct slot *slot_search(__u64 address)
{
	return slot_at(slot_index_of(address));
}

/* The same, but quicker for one that lives at home. */
static __always_inline struct slot *slot_of(__u64 address)
{
	struct slot *home = slot_at_home(address);

	if (likely(owner_is(home->owner, address)))
		return home;
	return slot_search(address);
}

/* Where nearly every vCPU lives that found its home taken. */
static __always_inline struct slot *slot_next_door(struct slot *slot, __u64 address)
{
	for (int i = 0; i < NR_NEXT_DOOR; i++) {
		slot++;
		/* Or clang keeps a copy of the home, at a cost to those who live there. */
		opaque(slot);
		if (slot->owner == address)
			return slot;
	}
	return NULL;
}

static __always_inline __u64 vcpu_polled_ns(__u64 address)
{
	const struct kvm_vcpu *vcpu = (const struct kvm_vcpu *)address;

	return BPF_CORE_READ(vcpu, stat.generic.halt_poll_success_ns) +
	       BPF_CORE_READ(vcpu, stat.generic.halt_poll_fail_ns);
}

/* Not static either, so that it is verified once. Such a function must return a number. */
__noinline bool vcpu_admit(__u64 address, enum hook hook)
{
	struct vcpu_identity identity;
	struct slot *slot;

	identify(&identity, address);
	slot = slot_claim(address, &identity, hook);
	if (slot && config.has_breakdown)
		stopwatch_admit(slot, vcpu_polled_ns(address));
	return slot;
}

/* A vCPU can look new twice, as after an entry that was called off. It lives as long as its VM. */
static __always_inline bool slot_is_of_vm(const struct slot *slot, __u64 inode)
{
	const struct vcpu_identity *tenant = bpf_map_lookup_elem(&vcpus, &slot->key.serial);

	return tenant && tenant->vm_life == inode;
}

/* The slab hands a dead vCPU's address to the next one, which must not find the old slot. */
static __noinline void slot_disown(__u64 address)
{
	const __u64 inode = vm_inode((const struct kvm_vcpu *)address);
	struct slot *slot = slot_search(address);
	__u64 owner;

	if (!slot)
		return;
	/* Compare and swap, as another vCPU may be moving in. */
	owner = *(volatile __u64 *)&slot->owner;
	if (owner_is(owner, address) && !slot_is_of_vm(slot, inode))
		__sync_val_compare_and_swap(&slot->owner, owner, 0);
}

/* These return NULL for a vCPU that is not measured. */
static __always_inline struct slot *slot_if_measured(const struct kvm_vcpu *vcpu)
{
	struct slot *slot = slot_of(address_of(vcpu));

	return slot && slot->owner == address_of(vcpu) ? slot : NULL;
}

static __always_inline struct slot *slot_for_exit(const struct kvm_vcpu *vcpu)
{
	const __u64 address = address_of(vcpu);
	struct slot *slot = slot_of(address);

	/* A function that is not static cannot return the pointer. */
	if (unlikely(!slot) && vcpu_admit(address, HOOK_EXIT))
		slot = slot_search(address);
	return slot && slot->owner == address ? slot : NULL;
}

/* NULL also for one that it admits, which has no exit to end. */
static __always_inline struct slot *slot_for_entry(enum hook hook, const struct kvm_vcpu *vcpu)
{
	const __u64 address = address_of(vcpu);
	struct slot *slot;

	/* The vCPU is never NULL, here or elsewhere, but newer verifiers cannot tell. */
	if (vcpu && unlikely(arch_vcpu_is_new(hook, vcpu)))
		slot_disown(address);
	slot = slot_of(address);
	/* Not only at an exit: the kernel may trace none, and they must be counted as lost. */
	if (!slot)
		vcpu_admit(address, hook);
	return slot && slot->owner == address ? slot : NULL;
}
