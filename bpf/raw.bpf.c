// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The raw path: the kernel builds no trace record, and a vCPU is known by its address. */
#include "bpf/identity.bpf.h"
#include "bpf/pairing.bpf.h"

/* The arch_ functions, which arch/arch.h describes. */
#include ARCH_READER

static __noinline struct slot *slot_search(__u64 address, enum hook hook)
{
	struct slot *slot = slot_at_home(address);
	struct vcpu_identity identity;

	for (int i = 0; i < SLOT_WINDOW; i++, slot++) {
		if (slot->owner == address)
			return slot;
		if (slot->owner == (address | OWNER_IGNORED))
			return NULL;
	}
	identify(&identity, address);
	return slot_claim(address, &identity, hook);
}

/* Returns NULL for a vCPU that is not to be measured. */
static __always_inline struct slot *slot_of(const struct kvm_vcpu *vcpu, enum hook hook)
{
	const __u64 address = address_of(vcpu);
	struct slot *home = slot_at_home(address);

	if (likely(home->owner == address))
		return home;
	return home->owner == (address | OWNER_IGNORED) ? NULL : slot_search(address, hook);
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
	struct slot *slot = slot_at_home(address);

	for (int i = 0; i < SLOT_WINDOW; i++, slot++) {
		const __u64 owner = *(volatile __u64 *)&slot->owner;

		/* Compare and swap, as another vCPU may be moving in. */
		if ((owner & ~(__u64)OWNER_IGNORED) == address && !slot_is_of_vm(slot, inode))
			__sync_val_compare_and_swap(&slot->owner, owner, 0);
	}
}

static __always_inline void exit_read(struct slot *slot, const __u64 *args,
				      const struct kvm_vcpu *vcpu)
{
	arch_read_code(&slot->key.reason, HOOK_EXIT, args, vcpu);
	exit_begin(slot);
}

/* The "any" functions would do alone. The others are short cuts for the usual case. */
static __noinline void on_any_exit(const __u64 *args)
{
	const struct kvm_vcpu *vcpu = arch_vcpu(HOOK_EXIT, args);
	struct slot *slot = slot_of(vcpu, HOOK_EXIT);

	if (slot)
		exit_read(slot, args, vcpu);
}

static __always_inline int on_exit(enum hook hook, const __u64 *args)
{
	const struct kvm_vcpu *vcpu = arch_vcpu(hook, args);
	struct slot *home = slot_at_home(address_of(vcpu));

	if (likely(home->owner == address_of(vcpu)))
		exit_read(home, args, vcpu);
	else if (home->owner != (address_of(vcpu) | OWNER_IGNORED))
		on_any_exit(args);
	return 0;
}

static __noinline void on_any_entry(enum hook hook, const __u64 *args)
{
	const struct kvm_vcpu *vcpu = arch_vcpu(hook, args);
	struct slot *slot;

	/* The vCPU is never NULL, here or below, but newer verifiers cannot tell. */
	if (vcpu && unlikely(arch_vcpu_is_new(hook, vcpu)))
		slot_disown(address_of(vcpu));
	slot = slot_of(vcpu, hook);
	if (slot)
		exit_end(slot);
}

/* After a short exit the vCPU is not new: no VM is destroyed and another made that fast. */
static __always_inline int on_entry(enum hook hook, const __u64 *args)
{
	const __u64 address = address_of(arch_vcpu(hook, args));
	struct slot *home = slot_at_home(address);

	if (unlikely(home->owner != address) || !exit_end_if_short(home))
		on_any_entry(hook, args);
	return 0;
}

static __always_inline int on_detail(enum hook hook, const __u64 *args)
{
	const struct kvm_vcpu *vcpu = arch_vcpu(hook, args);
	struct slot *slot = slot_of(vcpu, hook);
	__u32 detail = NO_DETAIL;

	if (slot) {
		arch_read_code(&detail, hook, args, vcpu);
		exit_refine(slot, detail);
	}
	return 0;
}

static __always_inline int on_birth(enum hook hook, const __u64 *args)
{
	const struct kvm_vcpu *vcpu = arch_vcpu(hook, args);

	if (vcpu && arch_vcpu_is_new(hook, vcpu))
		slot_disown(address_of(vcpu));
	return 0;
}

PROGRAMS("tp_btf")
