/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Maps the "vm_id" numbers in recordings to struct vm. Each frame describes its VMs anew, and each
 * run of the recorder numbers them anew, but one VM must keep one struct vm throughout.
 */
#pragma once

#include "src/base/index.h"
#include "src/model/vm.h"

struct vm_id_entry {
	struct vm *vm;
	uint64_t run; /* the run and the vm_id under which the VM last appeared */
	uint32_t recorded_id;
	uint64_t frame; /* the last frame that described the VM */
};

/* Zeroed, it is empty. */
struct vm_id_map {
	struct vm_id_entry *entries;
	size_t nr_entries;
	struct index index; /* by recorded id */
	size_t nr_after_pruning;
	size_t nr_of_other_runs; /* at most this many entries are from other runs */
	uint64_t frame;
	uint64_t run;
	/* Added to this run's ids, which start at 1, to keep them distinct from earlier runs'. */
	uint32_t first_id;
	uint32_t *last_id; /* the highest id in use; the caller sets this pointer */
};

void vm_id_map_free(struct vm_id_map *vm_ids);

/* Begins a frame, and forgets the VMs that nothing else refers to. */
void vm_id_map_begin_frame(struct vm_id_map *vm_ids, uint64_t run);

/* Takes a "vm" line. Across runs, VMs are the same if their pids, names and UUIDs are equal. */
int vm_id_map_describe(struct vm_id_map *vm_ids, uint32_t recorded_id, pid_t pid,
		       const struct vm_names *names);

/* Returns NULL unless the current frame has described that VM. */
struct vm *vm_id_map_find(const struct vm_id_map *vm_ids, uint32_t recorded_id);
