/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Facts about the running kernel, and about this process's namespaces and capabilities. */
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

/* 0 unless KVM is running and its back end has finished loading. It differs after each reload. */
uint64_t host_kvm_instance(void);

/* Whether KVM may run SEV-ES, SNP or TDX guests, whose instruction pointer it reports as 0. */
bool host_hides_guest_registers(void);

#define CLOCK_SOURCE_FILE "/sys/devices/system/clocksource/clocksource0/current_clocksource"

/* The time that all CPUs have spent running guests, in clock ticks. */
uint64_t host_guest_ticks(void);

struct pid_namespace {
	uint32_t device; /* in the kernel's internal dev_t encoding, not that of stat(2) */
	uint32_t inode;
	bool is_initial;
};

struct pid_namespace host_pid_namespace(void);
bool host_is_initial_user_namespace(void);

/* Whether kernel code can be preempted. True if that cannot be determined. */
bool host_may_preempt(void);

/* Whether the kernel counts how long each thread waits for a CPU. */
bool host_counts_cpu_waits(void);

/* Our time namespace's offset for @clock, "boottime" or "monotonic". A negative offset wraps. */
uint64_t host_clock_offset_ns(const char *clock);

bool capability_is_held(cap_value_t capability);

#define CAP_BIT(capability) (UINT64_C(1) << (capability))

/* Drops every capability except the CAP_BIT()s in @kept and the one needed to use BPF maps. */
int capabilities_drop(uint64_t kept);

/* Leaves out the settings that this host lacks. */
void host_facts_read(struct host_facts *facts);
