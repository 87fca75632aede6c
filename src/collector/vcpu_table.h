/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The measured vCPUs, their VMs, and which have ended. Most come from the BPF map "vcpus". A quiet
 * vCPU is one that was found in another way, and has not reached the programs yet.
 */
#pragma once

#include <bpf/libbpf.h>

#include "bpf/shared/budget.h"
#include "bpf/shared/extended_layout.h"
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

/* What the last statuses_read() has found of a vCPU. */
struct vcpu_reading {
	enum vcpu_state state;
	struct vcpu_facts facts; /* zeros unless it was probed */
	uint64_t exited_for_ns;	 /* 0 if it is in the guest, or gone */
	uint64_t stopped_for_ns; /* 0 unless that is long enough for a pause */
	bool is_stopped;
	bool is_throttled;
	bool is_valid;

	/* Since the read before. The budget has all stops as BUDGET_PAUSED, and lacks KVM's part. */
	uint64_t paused_ns;
	uint64_t throttled_ns;
	uint64_t watched_ns;
	uint64_t budget_ns[NR_BUDGET_SUMS];
};

/* The same of a VM, from the vCPUs that have a thread. */
struct vm_reading {
	uint64_t paused_ns; /* these three are the least of the vCPUs' */
	uint64_t stopped_for_ns;
	uint64_t exited_for_ns;
	uint64_t throttled_ns; /* the greatest */
	bool is_throttled;
	bool has_seen_exit; /* some vCPU is not quiet */
	bool has_thread;
	bool has_unused_vcpu; /* a quiet one without a thread */
	bool is_paused;
};

/* A vCPU's totals as of the last statuses_read(). */
struct vcpu_totals {
	uint64_t read_ns;
	uint64_t paused_ns;
	uint64_t throttled_ns;
	uint64_t budget_ns[NR_BUDGET_SUMS];
	uint64_t starved_ns; /* of its pending sleep, the time known to have been a wait for a CPU */
};

struct known_vm {
	struct known_vm *next;
	struct vm *vm;
	struct vcpu_identity first_vcpu;
	uint32_t nr_vcpus;
	bool has_ended;
	bool awaits_vcpus; /* it is from vcpu_table_take_vms(), and has had none here */
	/* The rows of all its vCPUs. Reading VM by VM touches few snapshot rows at a time. */
	struct known_row *rows;
	size_t nr_rows;
	struct row_quota rows_returned;
	uint64_t stopped_by_signal_ns; /* when its process was last seen stopped, or 0 */
	struct vm_reading reading;
};

struct known_vcpu {
	uint32_t serial; /* 0 while it is quiet */
	uint32_t pid;
	uint32_t vcpu_id;
	uint64_t address;
	uint64_t first_seen_ns;
	bool is_gone; /* a later vCPU has reused its address, or probe_vcpu() found it destroyed */
	struct known_vm *known_vm;
	/* The rest is for statuses_read(). */
	const struct slot *slot; /* NULL until found */
	uint64_t quiet_since_ns; /* while it is quiet, when it got into its state at the latest */
	enum vcpu_state quiet_state; /* the last that it had while it was quiet */
	struct vcpu_reading reading;
	struct vcpu_totals totals;
};

static inline bool vcpu_is_quiet(const struct known_vcpu *vcpu)
{
	return !vcpu->serial;
}

/* Starts zeroed, except for the first two members. */
struct vcpu_table {
	const struct bpf_map *map; /* "vcpus" */
	/* If set, the programs are told which vCPUs it rules out. */
	const struct selection *selection;
	struct known_vcpu *vcpus;
	size_t nr_vcpus;
	struct index by_serial;
	struct index by_address; /* in the classic attach mode, has only the quiet ones, by pid */
	struct index by_vm;	 /* has one vCPU of each VM */
	struct known_vm *vms;
	uint32_t last_vm_id;
	uint64_t nr_registered;
	bool saw_hidden_vm;  /* a VM outside our pid namespace */
	bool has_thread_ids; /* the programs give a thread's number in place of a vCPU's id */
};

void vcpu_table_free(struct vcpu_table *table);

/* Shares the VMs of @other with the empty @table, for their vCPUs to find as they appear. */
int vcpu_table_take_vms(struct vcpu_table *table, const struct vcpu_table *other);

/* Adds the map's new vCPUs to @table, and frees the slots of vCPUs that are not measured. */
int vcpu_table_refresh(struct vcpu_table *table);

/* Does nothing if the vCPU is known. @state may be VCPU_UNKNOWN. */
int vcpu_table_add_quiet(struct vcpu_table *table, const struct vcpu_identity *identity,
			 enum vcpu_state state);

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
