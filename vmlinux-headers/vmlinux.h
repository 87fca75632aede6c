/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The kernel types that every architecture reads, with only the fields that we use. CO-RE finds
 * the real offsets at load time, so order and omissions do not matter.
 */
#pragma once

#include <bpf/bpf_core_read.h>
#include <linux/types.h>

#define __relocated __attribute__((preserve_access_index))

struct kvm_vcpu_stat_generic {
	__u64 halt_poll_success_ns;
	__u64 halt_poll_fail_ns;
} __relocated;

struct kvm_mp_state {
	__u32 mp_state;
} __relocated;

/*
 * The architecture's half: struct kvm_vcpu_arch, struct kvm_vcpu_stat, struct pt_regs, and the
 * members of that which have a function's FIRST_ARGUMENT and SECOND_ARGUMENT.
 */
#include ARCH_TYPES

struct hlist_node {
	struct hlist_node *next;
} __relocated;

struct hlist_head {
	struct hlist_node *first;
} __relocated;

struct ns_common {
	unsigned int inum;
} __relocated;

struct pid_namespace {
	struct ns_common ns;
} __relocated;

struct upid {
	int nr;
	struct pid_namespace *ns;
} __relocated;

struct pid {
	unsigned int level;
	struct hlist_head tasks[1];
	struct upid numbers[1];
} __relocated;

struct preempt_notifier {
	struct hlist_node link;
} __relocated;

struct qstr {
	const unsigned char *name;
} __relocated;

struct path {
	struct dentry *dentry;
} __relocated;

struct file {
	struct path f_path;
	void *private_data;
} __relocated;

struct fdtable {
	struct file **fd;
} __relocated;

struct files_struct {
	struct fdtable *fdt;
} __relocated;

struct sched_info {
	unsigned long long run_delay;
	unsigned long long last_arrival;
} __relocated;

struct rq {
	int cpu;
	struct task_struct *curr;
	__u64 clock;
	__u64 clock_task;
} __relocated;

/* A kernel with CONFIG_CFS_BANDWIDTH has at least one of the three sums of throttled time. */
struct cfs_rq {
	struct rq *rq;
	int throttle_count;
	__u64 throttled_clock_self_time; /* from Linux 6.6 */
	__u64 throttled_clock_pelt_time; /* from 5.19 */
	__u64 throttled_clock_task_time;
} __relocated;

struct sched_entity {
	__u64 exec_start;
	struct cfs_rq *cfs_rq;
} __relocated;

struct mm_struct {
	struct task_struct *owner;
} __relocated;

struct task_struct {
	unsigned int __state;
	unsigned int flags;
	unsigned int in_iowait : 1;
	unsigned int in_memstall : 1;
	int pid;
	struct sched_entity se;
	struct mm_struct *mm;
	struct sched_info sched_info;
	struct files_struct *files;
	struct hlist_head preempt_notifiers;
	struct task_struct *real_parent;
	struct task_struct *group_leader;
	struct pid *thread_pid;
	struct hlist_node pid_links[1];
	__u64 start_time;
	__u64 start_boottime;
	char comm[16];
} __relocated;

struct inode {
	unsigned long i_ino;
} __relocated;

struct dentry {
	struct qstr d_name;
	struct inode *d_inode;
} __relocated;

struct refcount_struct {
} __relocated;

/* Only x86 has these members. */
struct kvm_arch {
	unsigned long apicv_inhibit_reasons;
	_Bool use_master_clock;
} __relocated;

struct kvm_memslots {
	struct hlist_head id_hash[1];
	int node_idx;
} __relocated;

struct list_head {
	struct list_head *next;
} __relocated;

struct kvm_io_device {
	const struct kvm_io_device_ops *ops;
} __relocated;

struct kvm_io_range {
	__u64 addr;
	struct kvm_io_device *dev;
} __relocated;

struct kvm_io_bus {
	int dev_count;
	int ioeventfd_count;
	struct kvm_io_range range[1];
} __relocated;

struct _ioeventfd {
	struct list_head list;
	struct kvm_io_device dev;
} __relocated;

struct kvm {
	struct kvm_io_bus *buses[2];
	struct list_head ioeventfds;
	struct kvm_arch arch;
	struct kvm_memslots *memslots[1];
	struct mm_struct *mm;
	struct refcount_struct users_count;
	struct dentry *debugfs_dentry;
} __relocated;

struct kvm_run {
	__u32 exit_reason;
	struct {
		__u8 is_write;
	} mmio;
} __relocated;

struct rcuwait {
	struct task_struct *task;
} __relocated;

struct kvm_vcpu {
	struct kvm *kvm;
	struct preempt_notifier preempt_notifier;
	int vcpu_id;
	struct pid *pid;
	struct kvm_run *run;
	struct rcuwait wait;
	int mmio_needed;
	struct {
		__u32 queued;
	} async_pf;
	struct kvm_vcpu_arch arch;
	struct kvm_vcpu_stat stat;
} __relocated;

struct kvm_memory_slot {
	struct hlist_node id_node[2];
	__u32 flags;
	__u16 as_id;
} __relocated;

struct kvm_gfn_range {
	struct kvm_memory_slot *slot;
} __relocated;

struct bpf_iter_meta {
	struct seq_file *seq;
} __relocated;

struct bpf_iter__task_file {
	struct bpf_iter_meta *meta;
	struct task_struct *task;
	struct file *file;
} __relocated;
