/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The vCPUs that the programs measure: their VMs, what was read of them, and when they end. */
#pragma once

#include <bpf/libbpf.h>

#include "bpf/deep/layout.h"
#include "bpf/slot.h"
#include "src/base/index.h"
#include "src/model/row_delta.h"
#include "src/model/vm.h"

struct known_row {
	struct row_key key;
	struct row_counters *counters;
	struct row_baseline baseline;
	uint64_t reason; /* what plan_key_of() gave */
	bool has_reason;
};

struct known_vm {
	struct known_vm *next;
	struct vm *vm;
	struct vcpu_identity first_vcpu;
	uint32_t nr_vcpus;
	bool has_ended;
	/* Of all its vCPUs. Read in this order, they add to few rows of a snapshot at a time. */
	struct known_row *rows;
	size_t nr_rows;
	/* The least among its vCPUs, while their standings are read. */
	uint64_t paused_ns;
	uint64_t stopped_for_ns;
	uint64_t exited_for_ns;
};

struct known_vcpu {
	uint32_t serial;
	uint32_t pid;
	uint32_t vcpu_id;
	uint64_t address;
	uint64_t first_seen_ns;
	bool is_gone; /* a later vCPU has its address, or the kernel has said so */
	struct known_vm *owner;
	/* NULL until its standing is first read. The rest is how far that has come. */
	const struct slot *slot;
	uint64_t watched_until_ns;
	uint64_t guest_ns;
	uint64_t paused_ns;
};

/* Starts zeroed, but for the maps. */
struct roster {
	const struct bpf_map *vcpus_map;
	const struct bpf_map *shares_map; /* these two only if there are keyed rows */
	__s64 *nr_taken_rows;
	struct known_vcpu *vcpus;
	size_t nr_vcpus;
	struct index by_serial;
	struct index by_address;
	struct index by_vm; /* has one vCPU of each */
	struct known_vm *vms;
	uint32_t last_vm_id;
	uint64_t nr_admitted;
	bool saw_hidden_vm; /* one outside our pid namespace */
};

void roster_free(struct roster *roster);

/* Admits the vCPUs that are new, and lets the slots of ignored ones be taken. */
int roster_refresh(struct roster *roster);

/* Returns NULL for one that came after the last refresh, or has been removed. */
struct known_vcpu *roster_find_vcpu(const struct roster *roster, uint32_t serial);

/* No tracepoint marks the end of a vCPU. Its process goes, or we find that it has. */
static inline bool vcpu_has_ended(const struct known_vcpu *vcpu)
{
	return vcpu->owner->has_ended || vcpu->is_gone;
}

/* Call before reading the rows: what is marked by then can count no more. */
void roster_mark_ended(struct roster *roster);

bool roster_has_any_ended(const struct roster *roster);

/* Call after reading them, with no refresh in between: forgets what was marked, here and in the
 * kernel. */
void roster_remove_ended(struct roster *roster);
