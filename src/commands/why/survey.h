/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#pragma once

#include "src/commands/why/cgroup_limits.h"
#include "src/findings/verdict.h"
#include "src/host/process.h"

/* The counts of a process as of the last reading. */
struct surveyed_process {
	pid_t pid;
	struct memory_use memory;
	uint64_t cpu_wait_ns;
	struct quotas quotas;
};

/* Zeroed, it is empty. */
struct survey {
	struct surveyed_process *processes;
	size_t nr_processes;
	struct index index;
};

/* Takes the first reading of the selected VMs that run now. */
int survey_start(struct survey *survey, const struct selection *selection);
void survey_free(struct survey *survey);

/* Adds to @interval the facts of each of its VMs that still runs. It may take 100 ms. */
int survey_read(struct survey *survey, struct interval *interval, const struct verdict_spec *spec);
