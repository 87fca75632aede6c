// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The least that any tool must do to time an exit: be called twice, and read the clock. */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

char LICENSE[] SEC("license") = "Dual BSD/GPL";

__u64 exit_ns;
__u64 entry_ns;

SEC("tp_btf/kvm_exit")
int floor_exit(const __u64 *args)
{
	exit_ns = bpf_ktime_get_ns();
	return 0;
}

SEC("tp_btf/kvm_entry")
int floor_entry(const __u64 *args)
{
	entry_ns = bpf_ktime_get_ns();
	return 0;
}
