/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A way to attach to KVM's tracepoints. Each has a BPF object of its own, with the same maps. */
#pragma once

#include "src/collector/programs.h"

struct attach_path {
	const char *name;
	/* Stands in for the event's own HOOK_BIRTH, if it has a name. */
	struct tracepoint birth;
	/* Sets the skeleton, the config and the control, unless the host rules the path out. */
	struct finding (*open)(struct programs *programs, const struct backend *backend);
	/* Before loading. Sets @is_missing if the kernel has no such tracepoint. */
	struct finding (*aim)(struct programs *programs, enum hook hook,
			      const struct tracepoint *tracepoint, bool *is_missing);
	struct finding (*attach)(struct programs *programs, enum hook hook);
	void (*close)(struct programs *programs);
};

extern const struct attach_path path_raw;
extern const struct attach_path path_classic;

/* In the order in which they are tried. NULL ends them. */
extern const struct attach_path *const attach_paths[];

/* Keeps @link, or says why there is none. */
struct finding programs_keep_link(struct programs *programs, enum hook hook, struct bpf_link *link);
