/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Turns -a, -p, --vm, --cgroup and "-- COMMAND" into the scope that the BPF programs apply. */
#pragma once

#include "bpf/shared/layout.h"
#include "src/model/selection.h"

struct targets {
	enum scope scope;
	struct process_id *listed;
	size_t nr_listed;
	/* The VMs that ran at the start, if names or cgroups choose among all. */
	struct vm **at_start;
	size_t nr_at_start;
};

/* Fails for a pid that will not do. The caller frees @targets even then. */
int targets_resolve(struct targets *targets, const struct selection *selection, bool has_child);
void targets_free(struct targets *targets);

/* Such as "all VMs". */
const char *targets_describe(const struct targets *targets, const struct selection *selection);

/* Warns of each pid, name and cgroup that has no VM yet. */
void targets_warn_of_absent(const struct targets *targets, const struct selection *selection);
