// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The raw path: the kernel builds no trace record, and a vCPU is known by its address. */
#include "bpf/programs.bpf.h"
#include "bpf/raw_deep.bpf.h"

static __always_inline int on_exit(enum hook hook, const __u64 *args)
{
	const struct kvm_vcpu *vcpu = arch_vcpu(hook, args);
	struct slot *slot = slot_for_exit(vcpu);

	if (slot) {
		arch_read_code(&slot->reason, hook, args, vcpu);
		exit_begin(slot);
	}
	return 0;
}

static __noinline __s64 long_exit_time_ns(struct slot *slot, enum hook hook,
					  const struct kvm_vcpu *vcpu, __u64 now_ns)
{
	return slot_renew(slot, hook, vcpu) ? NO_EXIT : exit_time_ns(slot, now_ns);
}

static __always_inline int on_entry(enum hook hook, const __u64 *args)
{
	const struct kvm_vcpu *vcpu = arch_vcpu(hook, args);
	struct slot *slot = slot_for_entry(hook, vcpu);
	__u64 now_ns;
	__s64 ns;

	if (!slot)
		return 0;
	now_ns = bpf_ktime_get_ns();
	ns = (__s64)(now_ns - slot->exit_ns);
	if (unlikely(!exit_is_short(slot, now_ns)))
		ns = long_exit_time_ns(slot, hook, vcpu, now_ns);
	exit_end(slot, ns);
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
	struct slot *slot = slot_search(address_of(vcpu));

	if (slot && vcpu && arch_vcpu_is_new(hook, vcpu))
		slot_disown(slot, address_of(vcpu));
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
