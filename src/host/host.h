/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Facts about the running kernel, and about our place in it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/capability.h>

#include "arch/arch.h"
#include "src/model/file_metadata.h"

bool host_has_module(const char *name);
bool host_cpu_may_run(const struct backend *backend);

/* Returns NULL if KVM is not running. */
const struct backend *host_backend(const struct arch *arch);

/* The same question, but false while the module is still loading. */
bool host_kvm_is_ready(void);

/* The time that all CPUs have spent running guests, in clock ticks. */
uint64_t host_guest_ticks(void);

struct pid_namespace {
	uint32_t device; /* as the kernel numbers it inside */
	uint32_t inode;
	bool is_initial;
};

struct pid_namespace host_pid_namespace(void);
bool host_is_initial_user_namespace(void);

/* Whether kernel code can be preempted. In doubt, it can. */
bool host_may_preempt(void);

/* Whether the kernel counts how long each thread waits for a CPU. */
bool host_counts_cpu_waits(void);

/* What our time namespace adds to the clock "boottime" or "monotonic". It wraps if negative. */
uint64_t host_clock_offset_ns(const char *clock);

bool capability_is_held(cap_value_t capability);

#define CAP_BIT(capability) (UINT64_C(1) << (capability))

/* Gives up every capability but the CAP_BIT()s in @kept, and what it takes to use BPF maps. */
int capabilities_drop(uint64_t kept);

/* Leaves out the settings that this host lacks. */
void host_facts_read(struct host_facts *facts);
