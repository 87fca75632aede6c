/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Facts about the running kernel, and about our place in it. */
#pragma once

#include "arch/arch.h"

bool host_has_module(const char *name);
bool host_cpu_may_run(const struct backend *backend);

/* Returns NULL if KVM is not running. */
const struct backend *host_backend(const struct arch *arch);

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
