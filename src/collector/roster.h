/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The vCPUs that the programs measure: their VMs, what was read of them, and when they end. */
#pragma once

#include <bpf/libbpf.h>

#include "bpf/layout.h"
#include "src/model/stats.h"
#include "src/model/vm.h"

struct known_row {
	uint32_t reason; /* raw, as in the key */
	struct stats seen;
};

struct known_vm {
	struct known_vm *next;
	struct vm *vm;
	struct vcpu_identity first_vcpu;
	uint32_t nr_vcpus;
	bool has_ended;
};

struct known_vcpu {
	uint32_t serial;
	uint32_t vcpu_id;
	uint64_t address;
	uint64_t first_seen_ns;
	bool has_ended;
	struct known_vm *owner;
	struct known_row *rows;
	size_t nr_rows;
};

/* Starts zeroed, but for the maps. */
struct roster {
	const struct bpf_map *vcpus_map;
	const struct bpf_map *rows_map;
	struct known_vcpu *vcpus; /* by serial */
	size_t nr_vcpus;
	struct known_vm *vms;
	uint32_t last_vm_id;
	uint64_t nr_admitted;
	bool saw_hidden_vm; /* one outside our pid namespace */
};

void roster_free(struct roster *roster);

/* Admits the vCPUs that are new, and lets the slots of ignored ones be taken. */
int roster_refresh(struct roster *roster);

/* Returns NULL for a vCPU that came after the last refresh. */
struct known_vcpu *roster_find(const struct roster *roster, uint32_t serial);

/* What was read of a row so far. Returns NULL if memory is out. */
struct stats *known_vcpu_seen(struct known_vcpu *vcpu, uint32_t reason);

/* Call before reading the rows: what is marked by then can count no more. */
void roster_mark_ended(struct roster *roster);

/* Call after reading them: forgets what was marked, here and in the kernel. */
void roster_remove_ended(struct roster *roster);
