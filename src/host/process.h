/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reads the state of processes from /proc, and finds those that hold KVM VMs. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "bpf/shared/layout.h"
#include "src/model/vm.h"

/* What /proc/PID/fd has for the descriptor of a vCPU, before its id. */
#define VCPU_LINK "anon_inode:kvm-vcpu:"

struct process {
	struct process_id id;
	pid_t parent;
	bool is_dead;	 /* a zombie with no thread left */
	bool is_stopped; /* by a signal or a debugger */
	bool is_in_uninterruptible_sleep;
	bool is_running;     /* or waiting for a CPU */
	bool has_guest_time; /* of this one thread */
	bool is_dying;	     /* killed by a signal; freeing a large VM takes seconds */
	bool leads_session;
	char comm[16];
};

/* Returns 0, or a negative errno with no message. */
int process_read(pid_t pid, struct process *process);

/* process_read() for a pid that the user gave. Reports why the pid cannot be used. */
int process_find(pid_t pid, struct process *process);

/* False if that cannot be determined. */
bool process_has_ended(const struct process_id *id);

bool process_has_thread(pid_t pid, pid_t thread);

/* Whether a timer tick has ever found it in a guest. Anyone may read that. */
bool process_has_guest_time(pid_t pid);

/* Of all its threads. */
struct memory_use {
	uint64_t minor_faults;
	uint64_t major_faults;
	uint64_t resident_pages;
};

struct memory_use process_memory_use(pid_t pid);

bool process_descends_from(pid_t pid, pid_t ancestor);

/* Returns 1 if the process holds a VM, 0 if not, or a negative errno with no message. */
int vm_scan_process(pid_t pid, struct vm_process *found);

int vm_scan_host(struct vm_list *list);

/* A vCPU that is not running, as far as /proc shows it. */
struct sleeping_vcpu {
	uint32_t id;
	pid_t thread; /* that is in KVM_RUN for it, or 0 */
	enum vcpu_state state;
};

struct sleeping_vcpus {
	struct sleeping_vcpu *items; /* the caller frees them, even after a failure */
	size_t nr_items;
};

/* It takes the right to trace the process, and finds none without that. */
int sleeping_vcpus_read(struct sleeping_vcpus *found, pid_t pid);
