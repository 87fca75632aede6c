/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The VMs of recordings. Each frame describes its own, and one VM must stay one across them. */
#pragma once

#include "src/base/index.h"
#include "src/model/vm.h"

struct role {
	struct vm *vm;
	uint64_t run; /* these two are what the recording last called it */
	uint32_t recorded_id;
	uint64_t frame; /* the last to describe it */
};

/* Zeroed, it is empty. */
struct cast {
	struct role *roles;
	size_t nr_roles;
	struct index index; /* by recorded id */
	size_t nr_after_pruning;
	size_t nr_strangers; /* at most this many roles are from other runs */
	uint64_t frame;
	uint64_t run;
	/* Every run counts its VMs from 1, so a later run's ids are moved past the others. */
	uint32_t first_id;
	uint32_t *last_id; /* the caller sets it */
};

void cast_free(struct cast *cast);

/* Begins a frame, and forgets the VMs that nothing else refers to. */
void cast_begin_frame(struct cast *cast, uint64_t run);

/* Across runs, a VM is the same if its pid, its name and its UUID are. */
int cast_describe(struct cast *cast, uint32_t recorded_id, pid_t pid, const struct vm_names *names);

/* Returns NULL unless this frame has described it. */
struct vm *cast_find(const struct cast *cast, uint32_t recorded_id);
