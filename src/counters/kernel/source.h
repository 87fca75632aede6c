/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The counter_source of the running kernel: KVM's statistics, or else some of its tracepoints. */
#pragma once

#include "src/collector/programs.h"
#include "src/counters/kernel/baselines.h"
#include "src/counters/kernel/stat_layout.h"

struct kernel_counters {
	struct counter_source source;

	/* The caller may set these three. A pattern is a list of globs, with commas between them. */
	const char *name_pattern;	/* of the statistics that it wants; NULL for all */
	const char *tracepoint_pattern; /* to count those in place of the statistics */
	bool keeps_zeros;		/* it wants the counters that have not risen too */

	/* The rest is private. */
	const struct plan *plan;
	const struct programs *programs;
	struct vcpu_table *vcpus;
	struct counters_bpf *object;
	struct baselines baselines;
	struct stat_layout layout;
	struct traced *traced; /* the tracepoints, in the order of their programs */
	size_t nr_traced;
	uint64_t nr_dropped;
};

struct kernel_counters kernel_counters_new(void);
void kernel_counters_free(struct kernel_counters *counters);

bool pattern_matches(const char *pattern, const char *name);

/* Once started: each tracepoint that is counted, as in "kvm:kvm_exit", and then NULL. */
const char *tracepoints_name(const struct kernel_counters *counters, size_t place);

/* The rest is for the files of this folder. Adds @counter to @sum, unless the filters rule it out. */
int kernel_counters_add(const struct kernel_counters *counters, struct counters *sum,
			const struct counter *counter);

/* statistics.c and tracepoints.c each have a step before the programs are loaded, and a read. */
int statistics_prepare(struct kernel_counters *counters);
int statistics_read(struct kernel_counters *counters, struct counters *sum);
int tracepoints_prepare(struct kernel_counters *counters);
int tracepoints_attach(struct kernel_counters *counters);
int tracepoints_read(struct kernel_counters *counters, struct counters *sum);
void tracepoints_free(struct kernel_counters *counters);
