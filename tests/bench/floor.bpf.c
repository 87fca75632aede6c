// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The least that any tool must do to time an exit: be called twice, and read the clock. */
#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

char LICENSE[] SEC("license") = "Dual BSD/GPL";

__u64 exit_ns;
__u64 entry_ns;
__u64 has_counted;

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

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 1024);
	__type(key, __u64);
	__type(value, __u64);
} counts SEC(".maps");

/* For comparison, the usual counter: exits by thread and reason, with no times. */
SEC("tracepoint/kvm/kvm_exit")
int count_exit(const __u32 *record)
{
	const __u64 key = bpf_get_current_pid_tgid() << 32 | record[2];
	__u64 *count = bpf_map_lookup_elem(&counts, &key);
	const __u64 first = 1;

	if (count)
		++*count;
	else
		has_counted = !bpf_map_update_elem(&counts, &key, &first, BPF_NOEXIST);
	return 1;
}
