// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The raw path: the kernel builds no trace record, and a vCPU is known by its address. */
#include "bpf/programs.bpf.h"
#include "bpf/raw_deep.bpf.h"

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
	struct slot *slot = slot_for_exit(vcpu);

	if (slot)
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
	struct slot *slot = slot_for_entry(hook, arch_vcpu(hook, args));

	if (slot)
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
	struct slot *slot = slot_if_measured(vcpu);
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

/*
 * The collector runs this for a vCPU that has long been in one exit, as its VM may be gone. The
 * arguments are its address, vm_key and vm_life. Reading freed memory only fails, or gives junk.
 */
SEC("raw_tp") int kvmstat_exists(const __u64 *args)
{
	const struct kvm_vcpu *vcpu = (const struct kvm_vcpu *)args[0];
	const struct kvm *kvm = BPF_CORE_READ(vcpu, kvm);
	const __u64 inode = vm_inode(vcpu);
	__s32 nr_users = 0;

	bpf_core_read(&nr_users, sizeof(nr_users), &kvm->users_count);
	return (__u64)kvm == args[1] && nr_users > 0 && (!inode || inode == args[2]);
}

TYPED_PROGRAMS("tp_btf")
UNTYPED_PROGRAMS("raw_tp")
PROGRAM("tp_btf", switch, on_switch, HOOK_SWITCH)
PROGRAM("raw_tp", wakeup, on_wakeup, HOOK_WAKEUP)
PROGRAM("tracepoint", site, on_site, HOOK_SITE)
INSIDE_PROGRAMS
