/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The VMs of recordings. Each frame describes its own, and one VM must stay one across them. */
#pragma once

#include "src/base/index.h"
#include "src/model/vm.h"

struct vm_id_entry {
	struct vm *vm;
	uint64_t run; /* these two are what the recording last called it */
	uint32_t recorded_id;
	uint64_t frame; /* the last to describe it */
};

/* Zeroed, it is empty. */
struct vm_id_map {
	struct vm_id_entry *entries;
	size_t nr_entries;
	struct index index; /* by recorded id */
	size_t nr_after_pruning;
	size_t nr_of_other_runs; /* at most this many roles are from other runs */
	uint64_t frame;
	uint64_t run;
	/* Every run counts its VMs from 1, so a later run's ids are moved past the others. */
	uint32_t first_id;
	uint32_t *last_id; /* the caller sets it */
};

void vm_id_map_free(struct vm_id_map *vm_ids);

/* Begins a frame, and forgets the VMs that nothing else refers to. */
void vm_id_map_begin_frame(struct vm_id_map *vm_ids, uint64_t run);

/* Across runs, a VM is the same if its pid, its name and its UUID are. */
int vm_id_map_describe(struct vm_id_map *vm_ids, uint32_t recorded_id, pid_t pid,
		       const struct vm_names *names);

/* Returns NULL unless this frame has described it. */
struct vm *vm_id_map_find(const struct vm_id_map *vm_ids, uint32_t recorded_id);
