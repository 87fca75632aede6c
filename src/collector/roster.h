/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The vCPUs that the programs measure: their VMs, what was read of them, and when they end. */
#pragma once

#include <bpf/libbpf.h>

#include "bpf/layout.h"
#include "src/base/index.h"
#include "src/model/bookmark.h"
#include "src/model/vm.h"

struct known_row {
	struct row_key key;
	struct vm *vm; /* borrowed from its vCPU's owner */
	uint32_t vcpu_id;
	struct bookmark seen;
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
	bool is_replaced; /* a later vCPU has its address */
	struct known_vm *owner;
};

/* Starts zeroed, but for the maps. */
struct roster {
	const struct bpf_map *vcpus_map;
	const struct bpf_map *rows_map;
	struct known_vcpu *vcpus;
	size_t nr_vcpus;
	struct index by_serial;
	struct index by_address;
	struct index by_vm; /* has one vCPU of each */
	struct known_row *rows;
	size_t nr_rows;
	struct index by_key;
	struct known_vm *vms;
	uint32_t last_vm_id;
	uint64_t nr_admitted;
	bool saw_hidden_vm; /* one outside our pid namespace */
};

void roster_free(struct roster *roster);

/* Admits the vCPUs that are new, and lets the slots of ignored ones be taken. */
int roster_refresh(struct roster *roster);

/*
 * Finds or adds the row of each key, or gives NULL if its vCPU came after the last refresh. The
 * pointers last until the roster is next called.
 */
int roster_find_rows(struct roster *roster, const struct row_key *keys, size_t nr_keys,
		     struct known_row **rows);

/* Call before reading the rows: what is marked by then can count no more. */
void roster_mark_ended(struct roster *roster);

/* Call after reading them, with no refresh in between: forgets what was marked, here and in the
 * kernel. */
void roster_remove_ended(struct roster *roster);
