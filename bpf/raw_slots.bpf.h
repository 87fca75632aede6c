/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* How the raw programs find a vCPU's slot: by the address of its struct kvm_vcpu. */
#pragma once

#include "bpf/raw_identity.bpf.h"
#include "bpf/slots.bpf.h"

/* arch/NAME/reader.bpf.h, with the arch_ functions that arch/arch.h describes. */
#include ARCH_READER

static __always_inline bool owner_is(__u64 owner, __u64 address)
{
	return (owner & ~(__u64)OWNER_IGNORED) == address;
}

/*
 * The verifier checks a global function once, and a static one again for each path that leads to
 * it. So the two costly functions here are global. Such a function cannot return a pointer.
 */
__noinline __u64 slot_index_of(__u64 address)
{
	for (__u32 step = 0; step < MAX_PROBES; step++)
		if (owner_is(slots[slot_probe(address, step)].owner, address))
			return slot_probe(address, step);
	return NR_SLOTS;
}

/* Returns whether the vCPU is measured and has got a slot. */
__noinline bool vcpu_register(__u64 address, enum hook hook)
{
	struct vcpu_identity identity;

	vcpu_identify(&identity, address, vcpu_process((const struct kvm_vcpu *)address));
	return slot_claim(address, &identity, hook);
}

/* Returns the vCPU's slot even if it is not measured, and NULL if it has none. */
static __always_inline struct slot *slot_search(__u64 address)
{
	return slot_at(slot_index_of(address));
}

/* Whether the vCPU that claimed @slot is of the VM with this vm_inode(). */
static __always_inline bool slot_is_of_vm(const struct slot *slot, __u64 inode)
{
	const struct vcpu_identity *holder = bpf_map_lookup_elem(&vcpus, &slot->serial);

	return holder && holder->vm_generation == inode;
}

/*
 * The slab gives a freed vCPU's address to the next new vCPU, which must not go on in the old slot.
 * Call this for a vCPU that looks new. It returns false, and leaves @slot alone, if the vCPU
 * claimed it itself: a vCPU looks new twice if its first entry was cancelled.
 */
static __noinline bool slot_invalidate(struct slot *slot, __u64 address)
{
	const __u64 inode = vm_inode((const struct kvm_vcpu *)address);
	const __u64 owner = *(volatile __u64 *)&slot->owner;

	if (!owner_is(owner, address))
		return true;
	if (slot_is_of_vm(slot, inode))
		return false;
	/* Compare and swap, as another vCPU may be claiming the slot just now. */
	__sync_val_compare_and_swap(&slot->owner, owner, 0);
	return true;
}

static __noinline bool slot_replace(struct slot *slot, enum hook hook, const struct kvm_vcpu *vcpu)
{
	if (!slot_invalidate(slot, address_of(vcpu)))
		return false;
	vcpu_register(address_of(vcpu), hook);
	return true;
}

/* If @vcpu has never run and @slot is a freed vCPU's, registers @vcpu anew and returns true. */
static __always_inline bool slot_renew(struct slot *slot, enum hook hook,
				       const struct kvm_vcpu *vcpu)
{
	/* The vCPU is never NULL, but from Linux 6.13 the verifier needs a test. */
	return vcpu && unlikely(arch_vcpu_is_new(hook, vcpu)) && slot_replace(slot, hook, vcpu);
}

static __always_inline bool slot_ignores(const struct slot *slot, __u64 address)
{
	return slot->owner == (address | OWNER_IGNORED);
}

/*
 * The functions below return NULL for a vCPU that is not measured. Each looks at the home slot, and
 * searches further only for a vCPU that is new or whose home another vCPU has.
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

	if (!slot && vcpu_register(address, HOOK_EXIT))
		slot = slot_search(address);
	return slot_if_owned(slot, address);
}

/* Registers a vCPU that has no slot. */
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

	/* Entries register too: if the kernel traces no exit of a vCPU, those count as dropped. */
	if (!slot)
		vcpu_register(address, hook);
	else if (slot->owner == address)
		return slot;
	else
		slot_renew(slot, hook, vcpu);
	return NULL;
}

/* Registers a vCPU that has no slot, and returns NULL for it, as it has no exit to end. */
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

/* @link is what vcpu_link_of() gave. */
static __always_inline struct slot *slot_of_link(__u64 link)
{
	return link ? slot_if_measured(vcpu_of_link(link)) : NULL;
}

/* The slot of the vCPU that the current thread has loaded. */
static __always_inline struct slot *current_slot(void)
{
	return slot_of_link(vcpu_link_of(bpf_get_current_task_btf()));
}

/* At the start and the end of KVM_RUN no vCPU is loaded, but the ioctl's descriptor leads to it. */
static __always_inline struct slot *slot_of_ioctl(void)
{
	struct task_struct *thread = bpf_get_current_task_btf();
	const __u32 fd =
		(__u32)arch_first_argument((const struct pt_regs *)bpf_task_pt_regs(thread));
	const struct files_struct *files = (const struct files_struct *)address_of(thread->files);
	const struct file *file = NULL;
	const struct kvm_vcpu *vcpu;

	bpf_probe_read_kernel(&file, sizeof(struct file *), BPF_CORE_READ(files, fdt, fd) + fd);
	vcpu = BPF_CORE_READ(file, private_data);
	return vcpu ? slot_if_measured(vcpu) : NULL;
}
