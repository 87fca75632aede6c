/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* How the raw path finds a vCPU's slot, by its address. */
#pragma once

#include "bpf/deep/stopwatch.bpf.h"
#include "bpf/identity.bpf.h"

/* The arch_ functions, which arch/arch.h describes. */
#include ARCH_READER

static __always_inline bool owner_is(__u64 owner, __u64 address)
{
	return (owner & ~(__u64)OWNER_IGNORED) == address;
}

/* Not static, or the verifier would follow each of the 32 results to the program's end. */
__noinline __u64 slot_index_of(__u64 address)
{
	for (__u32 step = 0; step < SLOT_WINDOW; step++)
		if (owner_is(slots[slot_probe(address, step)].owner, address))
			return slot_probe(address, step);
	return NR_SLOTS;
}

/* Returns its slot even if the vCPU is ignored, and NULL if it has none. */
static __always_inline struct slot *slot_search(__u64 address)
{
	return slot_at(slot_index_of(address));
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
	const struct vcpu_identity *tenant = bpf_map_lookup_elem(&vcpus, &slot->serial);

	return tenant && tenant->vm_life == inode;
}

/*
 * The slab hands a dead vCPU's address to the next one, which must not find the old slot. Returns
 * whether @slot was a dead vCPU's.
 */
static __noinline bool slot_disown(struct slot *slot, __u64 address)
{
	const __u64 inode = vm_inode((const struct kvm_vcpu *)address);
	const __u64 owner = *(volatile __u64 *)&slot->owner;

	if (!owner_is(owner, address))
		return true;
	if (slot_is_of_vm(slot, inode))
		return false;
	/* Compare and swap, as another vCPU may be moving in. */
	__sync_val_compare_and_swap(&slot->owner, owner, 0);
	return true;
}

static __noinline bool slot_replace(struct slot *slot, enum hook hook, const struct kvm_vcpu *vcpu)
{
	if (!slot_disown(slot, address_of(vcpu)))
		return false;
	vcpu_admit(address_of(vcpu), hook);
	return true;
}

/* Gives a vCPU that has never run a slot of its own, if @slot is a dead one's. Returns if it did. */
static __always_inline bool slot_renew(struct slot *slot, enum hook hook,
				       const struct kvm_vcpu *vcpu)
{
	/* The vCPU is never NULL, here or elsewhere, but newer verifiers cannot tell. */
	return vcpu && unlikely(arch_vcpu_is_new(hook, vcpu)) && slot_replace(slot, hook, vcpu);
}

static __always_inline bool slot_ignores(const struct slot *slot, __u64 address)
{
	return slot->owner == (address | OWNER_IGNORED);
}

/*
 * The functions below return NULL for a vCPU that is not measured. They search only for one that
 * does not live at home: it is new, or has found its home taken.
 */
static __always_inline struct slot *slot_if_owned(struct slot *slot, __u64 address)
{
	return slot && slot->owner == address ? slot : NULL;
}

static __noinline struct slot *slot_search_measured(__u64 address)
{
	return slot_if_owned(slot_search(address), address);
}

static __always_inline struct slot *slot_if_measured(const struct kvm_vcpu *vcpu)
{
	const __u64 address = address_of(vcpu);
	struct slot *home = slot_at_home(address);

	if (likely(home->owner == address))
		return home;
	return slot_ignores(home, address) ? NULL : slot_search_measured(address);
}

static __noinline struct slot *slot_search_at_exit(__u64 address)
{
	struct slot *slot = slot_search(address);

	/* A function that is not static cannot return the pointer. */
	if (!slot && vcpu_admit(address, HOOK_EXIT))
		slot = slot_search(address);
	return slot_if_owned(slot, address);
}

static __always_inline struct slot *slot_for_exit(const struct kvm_vcpu *vcpu)
{
	const __u64 address = address_of(vcpu);
	struct slot *home = slot_at_home(address);

	if (likely(home->owner == address))
		return home;
	return slot_ignores(home, address) ? NULL : slot_search_at_exit(address);
}

static __noinline struct slot *slot_search_at_entry(enum hook hook, const struct kvm_vcpu *vcpu)
{
	const __u64 address = address_of(vcpu);
	struct slot *slot = slot_search(address);

	/* Not only at an exit: the kernel may trace none, and they must be counted as lost. */
	if (!slot)
		vcpu_admit(address, hook);
	else if (slot->owner == address)
		return slot;
	else
		slot_renew(slot, hook, vcpu);
	return NULL;
}

/* Returns NULL too for a vCPU that it admits, which has no exit to end. */
static __always_inline struct slot *slot_for_entry(enum hook hook, const struct kvm_vcpu *vcpu)
{
	const __u64 address = address_of(vcpu);
	struct slot *home = slot_at_home(address);

	if (likely(home->owner == address))
		return home;
	if (!slot_ignores(home, address))
		return slot_search_at_entry(hook, vcpu);
	slot_renew(home, hook, vcpu);
	return NULL;
}
