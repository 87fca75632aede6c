// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The raw path: the kernel builds no trace record, and a vCPU is known by its address. */
#include "bpf/identity.bpf.h"
#include "bpf/pairing.bpf.h"

/* The arch_ functions, which arch/arch.h describes. */
#include ARCH_READER

enum { NR_NEXT_DOOR = 2 };

/* Not static, or the verifier would follow each of the 32 results to the program's end. */
__noinline __u64 slot_index_of(__u64 address)
{
	const __u64 home = slot_home(address);

	for (int i = 0; i < SLOT_WINDOW; i++)
		if ((slots[home + i].owner & ~(__u64)OWNER_IGNORED) == address)
			return home + i;
	return NR_SLOTS;
}

/* Returns its slot even if the vCPU is ignored, and NULL if it has none. */
static __always_inline struct slot *slot_search(__u64 address)
{
	__u64 index = slot_index_of(address);

	if (index >= NR_SLOTS)
		return NULL;
	/* Or clang works the address out before the test, where the verifier sees no bound. */
	opaque(index);
	return &slots[index];
}

/* The same, but quicker for one that lives at home. */
static __always_inline struct slot *slot_of(__u64 address)
{
	struct slot *home = slot_at_home(address);

	if (likely((home->owner & ~(__u64)OWNER_IGNORED) == address))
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

/* Not static either, so that it is verified once. Such a function must return a number. */
__noinline bool vcpu_admit(__u64 address, enum hook hook)
{
	struct vcpu_identity identity;

	identify(&identity, address);
	return slot_claim(address, &identity, hook);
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
	if ((owner & ~(__u64)OWNER_IGNORED) == address && !slot_is_of_vm(slot, inode))
		__sync_val_compare_and_swap(&slot->owner, owner, 0);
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
	const __u64 address = address_of(vcpu);
	struct slot *slot = slot_search(address);

	if (!slot && vcpu_admit(address, HOOK_EXIT))
		slot = slot_search(address);
	if (slot && slot->owner == address)
		exit_read(slot, args, vcpu);
}

static __always_inline int on_exit(enum hook hook, const __u64 *args)
{
	const struct kvm_vcpu *vcpu = arch_vcpu(hook, args);
	struct slot *slot = slot_at_home(address_of(vcpu));

	if (unlikely(slot->owner != address_of(vcpu))) {
		if (slot->owner == (address_of(vcpu) | OWNER_IGNORED))
			return 0;
		slot = slot_next_door(slot, address_of(vcpu));
	}
	if (likely(slot))
		exit_read(slot, args, vcpu);
	else
		on_any_exit(args);
	return 0;
}

static __noinline void on_any_entry(enum hook hook, const __u64 *args)
{
	const struct kvm_vcpu *vcpu = arch_vcpu(hook, args);
	const __u64 address = address_of(vcpu);
	struct slot *slot;

	/* The vCPU is never NULL, here or below, but newer verifiers cannot tell. */
	if (vcpu && unlikely(arch_vcpu_is_new(hook, vcpu)))
		slot_disown(address);
	slot = slot_of(address);
	/* Not only at an exit: the kernel may trace none, and they must be counted as lost. */
	if (!slot)
		vcpu_admit(address, hook);
	else if (slot->owner == address)
		exit_end(slot);
}

/* After a short exit the vCPU is not new: no VM is destroyed and another made that fast. */
static __always_inline int on_entry(enum hook hook, const __u64 *args)
{
	const __u64 address = address_of(arch_vcpu(hook, args));
	struct slot *slot = slot_at_home(address);
	/* On the stack it costs less than in a register that we would have to save. */
	const __u64 *volatile kept_args = args;

	if (unlikely(slot->owner != address))
		slot = slot_next_door(slot, address);
	if (unlikely(!slot || !exit_end_if_short(slot)))
		on_any_entry(hook, kept_args);
	return 0;
}

static __always_inline int on_detail(enum hook hook, const __u64 *args)
{
	const struct kvm_vcpu *vcpu = arch_vcpu(hook, args);
	struct slot *slot = slot_of(address_of(vcpu));
	__u32 detail = NO_DETAIL;

	if (slot && slot->owner == address_of(vcpu)) {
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
