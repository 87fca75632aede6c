// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* For "counters": copies KVM's statistics, or counts any of its tracepoints. See src/counters. */
#include "bpf/raw_identity.bpf.h"
#include "bpf/shared/counters_layout.h"

struct stat_copy copy = {};

/* The memslots are in a hash from Linux 5.17. A VM has few, so its lists are short. */
static __always_inline void count_dirty_logging_memslots(const struct kvm *kvm)
{
	enum { NR_LISTS = 128, MAX_LIST_LENGTH = 4, KVM_MEM_LOG_DIRTY_PAGES = 1 };
	const struct kvm_memslots *memslots = BPF_CORE_READ(kvm, memslots[0]);
	const struct kvm_memory_slot *memslot = NULL;
	__u64 offset;

	if (!bpf_core_field_exists(memslots->id_hash))
		return;
	offset = bpf_core_field_offset(memslot->id_node) +
		 (__u64)BPF_CORE_READ(memslots, node_idx) * bpf_core_type_size(struct hlist_node);
	for (__u32 list = 0; list < NR_LISTS; list++) {
		const struct hlist_head *heads =
			__builtin_preserve_access_index(&memslots->id_hash[0]);
		const struct hlist_node *node;

		bpf_probe_read_kernel(&node, sizeof(struct hlist_node *), heads + list);
		for (__u32 i = 0; i < MAX_LIST_LENGTH && node; i++) {
			memslot = (const struct kvm_memory_slot *)((const char *)node - offset);
			copy.vm_state.nr_dirty_logging_memslots += BPF_CORE_READ(memslot, flags) &
								   KVM_MEM_LOG_DIRTY_PAGES;
			node = BPF_CORE_READ(node, next);
		}
	}
}

/*
 * This program is not attached, but run. The arguments are the address of the statistics, their
 * size, and for a VM's, the address of its struct kvm.
 */
SEC("raw_tp")
int kvmstat_read_counters(const __u64 *args)
{
	const struct kvm *kvm = (const struct kvm *)args[2];
	__u64 size = args[1];

	opaque(size);
	if (size > sizeof(copy.words) || bpf_probe_read_kernel(copy.words, size, (void *)args[0]))
		return false;
	if (!kvm)
		return true;
	copy.vm_state = (struct vm_state){
		.apicv_inhibit_reasons = READ_OR_0(kvm, arch.apicv_inhibit_reasons),
		.uses_master_clock = READ_OR_0(kvm, arch.use_master_clock),
	};
	count_dirty_logging_memslots(kvm);
	return true;
}

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, MAX_TRACED_THREADS);
	__type(key, struct thread_key);
	__type(value, struct thread_counts);
} threads SEC(".maps");

__u64 nr_dropped = 0;

static __noinline struct thread_counts *thread_add(const struct thread_key *key)
{
	static const struct thread_counts zeros;
	const struct task_struct *thread = (const struct task_struct *)key->task;
	const struct task_struct *process = BPF_CORE_READ(thread, group_leader);
	struct thread_counts *added;

	bpf_map_update_elem(&threads, key, &zeros, BPF_NOEXIST);
	added = bpf_map_lookup_elem(&threads, key);
	if (added) {
		BPF_CORE_READ_STR_INTO(&added->comm, process, comm);
		added->is_measured = process_identify(&added->process, process);
	}
	return added;
}

static __noinline int count_tracepoint(__u64 index)
{
	const struct thread_key key = { bpf_get_current_task(), (__u32)bpf_get_current_pid_tgid() };
	struct thread_counts *counts = bpf_map_lookup_elem(&threads, &key) ?: thread_add(&key);

	/* Atomic, as the same tracepoint may fire in an interrupt. */
	__atomic_fetch_add(counts ? &counts->counts[index % MAX_TRACEPOINTS] : &nr_dropped, 1,
			   __ATOMIC_RELAXED);
	return 0;
}

/* Before Linux 6.10 a raw program cannot learn what it is attached to, so each has its own. */
#define PROGRAM(octal)                                             \
	SEC("raw_tp") int kvmstat_count_##octal(const __u64 *args) \
	{                                                          \
		return count_tracepoint(octal);                    \
	}

/* clang-format off */
#define PROGRAMS_8(n) \
	PROGRAM(n##0) PROGRAM(n##1) PROGRAM(n##2) PROGRAM(n##3) \
	PROGRAM(n##4) PROGRAM(n##5) PROGRAM(n##6) PROGRAM(n##7)
#define PROGRAMS_64(n) \
	PROGRAMS_8(n##0) PROGRAMS_8(n##1) PROGRAMS_8(n##2) PROGRAMS_8(n##3) \
	PROGRAMS_8(n##4) PROGRAMS_8(n##5) PROGRAMS_8(n##6) PROGRAMS_8(n##7)

PROGRAMS_64(00)
PROGRAMS_64(01)
/* clang-format on */
