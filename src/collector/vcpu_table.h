/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* User space's copy of the BPF map "vcpus": the measured vCPUs, their VMs, and which have ended. */
#pragma once

#include <bpf/libbpf.h>

#include "bpf/shared/extended_layout.h"
#include "bpf/shared/slot.h"
#include "src/base/index.h"
#include "src/model/row_delta.h"
#include "src/model/selection.h"
#include "src/model/vm.h"

struct known_row {
	struct row_key hash_key;
	struct row_counters *counters;
	struct row_baseline baseline;
	uint64_t reason;     /* from plan_reason_of(); valid if has_reason */
	uint64_t changed_ns; /* when a read last found it changed, or when it was retired */
	bool has_reason;
	bool is_retired; /* see rows_retire() */
};

struct known_vm {
	struct known_vm *next;
	struct vm *vm;
	struct vcpu_identity first_vcpu;
	uint32_t nr_vcpus;
	bool has_ended;
	/* The rows of all its vCPUs. Reading VM by VM touches few snapshot rows at a time. */
	struct known_row *rows;
	size_t nr_rows;
	struct row_quota rows_returned;
	uint64_t stopped_by_signal_ns; /* when its process was last seen stopped, or 0 */
	/* Scratch space for statuses_read(): the minimum of each over the VM's vCPUs. */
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
	bool is_gone; /* a later vCPU has reused its address, or probe_vcpu() found it destroyed */
	struct known_vm *known_vm;
	/* For statuses_read(): the slot (NULL until found), and the totals at the last read. */
	const struct slot *slot;
	uint64_t watched_until_ns;
	uint64_t guest_ns;
	uint64_t paused_ns;
};

/* Starts zeroed, except for the first two members. */
struct vcpu_table {
	const struct bpf_map *map; /* "vcpus" */
	/* If set, the programs are told which vCPUs it rules out. */
	const struct selection *selection;
	struct known_vcpu *vcpus;
	size_t nr_vcpus;
	struct index by_serial;
	struct index by_address;
	struct index by_vm; /* has one vCPU of each VM */
	struct known_vm *vms;
	uint32_t last_vm_id;
	uint64_t nr_registered;
	bool saw_hidden_vm; /* a VM outside our pid namespace */
};

void vcpu_table_free(struct vcpu_table *table);

/* Adds the map's new vCPUs to @table, and frees the slots of vCPUs that are not measured. */
int vcpu_table_refresh(struct vcpu_table *table);

/* Returns NULL for a vCPU that appeared after the last refresh, or has been removed. */
struct known_vcpu *vcpu_table_find_vcpu(const struct vcpu_table *table, uint32_t serial);

/* No tracepoint fires when a vCPU is destroyed: see is_gone, or whether its process has ended. */
static inline bool vcpu_has_ended(const struct known_vcpu *vcpu)
{
	return vcpu->known_vm->has_ended || vcpu->is_gone;
}

/* Flags the VMs whose process has ended. Call it before reading the rows, so that read is final. */
void vcpu_table_mark_ended(struct vcpu_table *table);

bool vcpu_table_has_any_ended(const struct vcpu_table *table);

/*
 * Call these two after the rows have been read, with no refresh in between. The first removes the
 * ended vCPUs from @table and from the BPF map. The second removes the VMs with no vCPU left.
 */
void vcpu_table_remove_ended(struct vcpu_table *table);
void vcpu_table_remove_empty_vms(struct vcpu_table *table);
