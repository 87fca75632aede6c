/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The vCPUs that the programs measure: their VMs, what was read of them, and when they end. */
#pragma once

#include <bpf/libbpf.h>

#include "bpf/shared/slot.h"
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
struct vcpu_table {
	const struct bpf_map *map; /* "vcpus" */
	struct known_vcpu *vcpus;
	size_t nr_vcpus;
	struct index by_serial;
	struct index by_address;
	struct index by_vm; /* has one vCPU of each */
	struct known_vm *vms;
	uint32_t last_vm_id;
	uint64_t nr_registered;
	bool saw_hidden_vm; /* one outside our pid namespace */
};

void vcpu_table_free(struct vcpu_table *table);

/* Admits the vCPUs that are new, and lets the slots of ignored ones be taken. */
int vcpu_table_refresh(struct vcpu_table *table);

/* Returns NULL for one that came after the last refresh, or has been removed. */
struct known_vcpu *vcpu_table_find_vcpu(const struct vcpu_table *table, uint32_t serial);

/* No tracepoint marks the end of a vCPU. Its process goes, or we find that it has. */
static inline bool vcpu_has_ended(const struct known_vcpu *vcpu)
{
	return vcpu->owner->has_ended || vcpu->is_gone;
}

/* Call before reading the rows: what is marked by then can count no more. */
void vcpu_table_mark_ended(struct vcpu_table *table);

bool vcpu_table_has_any_ended(const struct vcpu_table *table);

/*
 * Call these two after the rows have been read, with no refresh in between. They forget the vCPUs
 * that were marked, here and in the kernel, and then the VMs that have no vCPU left.
 */
void vcpu_table_remove_ended(struct vcpu_table *table);
void vcpu_table_remove_empty_vms(struct vcpu_table *table);
