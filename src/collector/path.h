/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A way to attach to KVM's tracepoints. Each has a BPF object of its own, with the same maps. */
#pragma once

#include "src/base/array.h"
#include "src/collector/programs.h"

enum vcpu_fate { VCPU_EXISTS, VCPU_MAY_BE_GONE, VCPU_IS_GONE };

struct attach_path {
	const char *name;
	bool is_raw; /* its programs can read the kernel's own structures */
	/* Stands in for the event's own HOOK_BIRTH, if it has a name. */
	struct tracepoint birth;
	/* Calls programs_adopt(), unless the host rules the path out. */
	struct finding (*open)(struct programs *programs, const struct backend *backend);
	/* Before loading. Sets @is_missing if the kernel has no such tracepoint. */
	struct finding (*aim)(struct programs *programs, enum hook hook,
			      const struct tracepoint *tracepoint, bool *is_missing);
	/* Returns NULL and sets errno if it fails: ENOENT if there is no such tracepoint. */
	struct bpf_link *(*attach)(struct programs *programs, enum hook hook,
				   const struct tracepoint *tracepoint);
	struct finding (*explain_attach)(int error); /* optional; is met if it has nothing to add */
	/* Whether the VM of a vCPU that has long been in one exit is still there. */
	enum vcpu_fate (*examine_vcpu)(const struct programs *programs, const struct slot *slot,
				       uint64_t address, const struct vcpu_identity *vm);
	void (*close)(struct programs *programs);
};

extern const struct attach_path path_raw;
extern const struct attach_path path_classic;

/* In the order in which they are tried. NULL ends them. */
extern const struct attach_path *const attach_paths[];

/* Points @programs at what is in a skeleton of either path. */
#define programs_adopt(programs, object)                                 \
	do {                                                             \
		(programs)->skeleton = (object)->skeleton;               \
		(programs)->config = &(object)->rodata->config;          \
		(programs)->control = &(object)->data->control;          \
		(programs)->slots = (object)->bss->slots;                \
		(programs)->nr_slots = ARRAY_SIZE((object)->bss->slots); \
	} while (0)
