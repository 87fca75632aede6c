// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Pairs each exit with its vCPU's next entry, and adds the time between them to a row.
 *
 * This is the hot path: it runs twice per exit, on x86 with interrupts off. The clock is read last
 * at the exit and first at the entry, so that little of our own work is in the time.
 */
#include "bpf/slots.bpf.h"

/* The arch_ functions, which arch/arch.h describes. */
#include ARCH_READER

char LICENSE[] SEC("license") = "Dual BSD/GPL";

static __noinline struct tally *row_create(const struct row_key *key)
{
	static struct tally empty;
	struct tally *tally;

	bpf_map_update_elem(&rows, key, &empty, BPF_NOEXIST);
	tally = bpf_map_lookup_elem(&rows, key);
	if (!tally)
		drop(DROP_ROWS_FULL);
	return tally;
}

SEC("tp_btf")
int kvmstat_exit(const __u64 *args)
{
	const struct kvm_vcpu *vcpu = arch_exit_vcpu(args);
	struct slot *slot;

	/* Never true, here or below, but newer verifiers cannot tell. */
	if (!vcpu)
		return 0;
	slot = slot_of(vcpu, true);
	if (!slot)
		return 0;
	if (unlikely(slot->exit_ns > JUST_CLAIMED) && !is_stopping)
		drop(DROP_ENTRY_UNSEEN);

	arch_read_reason(&slot->key.reason, args, vcpu);
	slot->exit_ns = bpf_ktime_get_ns();
	return 0;
}

SEC("tp_btf")
int kvmstat_entry(const __u64 *args)
{
	const struct kvm_vcpu *vcpu = arch_entry_vcpu(args);
	struct tally *tally;
	struct slot *slot;
	__u64 exit_ns;
	__s64 ns;

	if (!vcpu)
		return 0;
	if (unlikely(arch_vcpu_is_new(vcpu)))
		slot_disown(address_of(vcpu));

	slot = slot_of(vcpu, false);
	if (!slot)
		return 0;

	exit_ns = slot->exit_ns;
	slot->exit_ns = IN_GUEST;
	if (unlikely(exit_ns <= JUST_CLAIMED)) {
		if (exit_ns == IN_GUEST)
			drop(DROP_EXIT_UNSEEN);
		return 0;
	}

	/* This clock can step back a little across a timekeeping update. */
	ns = (__s64)(bpf_ktime_get_ns() - exit_ns);
	if (unlikely(ns < 0))
		ns = 0;

	tally = bpf_map_lookup_elem(&rows, &slot->key);
	if (unlikely(!tally))
		tally = row_create(&slot->key);

	/* No atomics: KVM runs a vCPU on one thread at a time, so its rows have one writer. */
	if (tally)
		tally_add(tally, ns, epoch);
	return 0;
}
