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

/* The architecture's half: struct kvm_vcpu_arch, struct kvm_vcpu_stat and struct pt_regs. */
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

struct file {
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
} __relocated;

struct task_struct {
	unsigned int __state;
	int pid;
	struct sched_info sched_info;
	struct files_struct *files;
	struct hlist_head preempt_notifiers;
	struct task_struct *real_parent;
	struct task_struct *group_leader;
	struct pid *thread_pid;
	struct hlist_node pid_links[1];
	__u64 start_boottime;
	char comm[16];
} __relocated;

struct inode {
	unsigned long i_ino;
} __relocated;

struct dentry {
	struct inode *d_inode;
} __relocated;

struct refcount_struct {
} __relocated;

struct kvm {
	struct refcount_struct users_count;
	struct dentry *debugfs_dentry;
} __relocated;

struct kvm_run {
	struct {
		__u8 is_write;
	} mmio;
} __relocated;

struct kvm_vcpu {
	struct kvm *kvm;
	struct preempt_notifier preempt_notifier;
	int vcpu_id;
	struct pid *pid;
	struct kvm_run *run;
	struct kvm_vcpu_arch arch;
	struct kvm_vcpu_stat stat;
} __relocated;
