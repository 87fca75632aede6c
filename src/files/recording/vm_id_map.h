/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Maps the "vm_id" numbers in recordings to struct vm. Each frame describes its VMs anew, and each
 * run of the recorder numbers them anew, but one VM must keep one struct vm throughout. The frames
 * of several runs may alternate.
 */
#pragma once

#include "src/base/index.h"
#include "src/files/reader.h"

/* A VM as one run numbered it. */
struct vm_id_entry {
	struct vm *vm;
	uint64_t identity; /* a hash of its host, pid, name and UUID */
	uint64_t run;
	uint32_t recorded_id;
	uint32_t first; /* the place of the first entry for the same struct vm */
	/* In that first entry: the run and the end of the VM's latest interval. */
	uint64_t last_run;
	uint64_t last_end_ns;
};

/* Zeroed, it is empty. */
struct vm_id_map {
	struct vm_id_entry *entries;
	size_t nr_entries;
	struct index by_number;	  /* by run, recorded id and identity */
	struct index by_identity; /* has the first entry of each identity */
	struct index by_run;	  /* has the first entry of each identity in each run */
	struct index in_frame;	  /* by recorded id */
	size_t nr_in_frame;
	uint32_t last_recorded_id; /* the highest that became a VM's own id */
	bool is_counted_twice;	   /* two runs have measured a VM of this frame at the same time */
};

void vm_id_map_free(struct vm_id_map *map);

/* The frames that follow may be earlier than those that it has seen. */
void vm_id_map_rewind(struct vm_id_map *map);

void vm_id_map_begin_frame(struct vm_id_map *map);

/* A "vm" line, and the frame that it is in. */
struct vm_line {
	const struct segment *frame;
	const char *hostname;
	uint32_t recorded_id;
	pid_t pid;
	struct vm_names names;
};

/*
 * Across runs, VMs are the same if their hosts, pids, names and UUIDs are equal. A new VM keeps its
 * recorded id while there is only one run, and otherwise gets the one after *@last_id.
 */
int vm_id_map_describe(struct vm_id_map *map, const struct vm_line *line, uint32_t *last_id);

/* Returns NULL unless the current frame has described that VM. */
struct vm *vm_id_map_find(const struct vm_id_map *map, uint32_t recorded_id);
