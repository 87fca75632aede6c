/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Tries the rules on each VM of an interval. */
#pragma once

#include "src/findings/rule.h"

/* A finding takes this much of some vCPU's time, unless the user says otherwise. */
#define DEFAULT_THRESHOLD_PERCENT 10

struct vm_verdict {
	const struct vm *vm;
	size_t nr_vcpus;
	double duration_ns;
	struct time_budget budget; /* empty if there is none */
	struct finding *findings;  /* the worst first */
	size_t nr_findings;
	/* The largest cost that reaches the threshold, and has no rule. The label may be empty. */
	struct exit_label unexplained;
	double unexplained_percent; /* of one vCPU's time */
};

enum { MAX_GAPS = 16 };

/* Borrows the VMs of its interval. */
struct verdict {
	struct vm_verdict *vms; /* the worst first */
	size_t nr_vms;
	const char *gaps[MAX_GAPS]; /* what could not be checked, a sentence each */
	size_t nr_gaps;
	uint64_t nr_dropped;
};

struct verdict_spec {
	const struct file_metadata *metadata; /* how the interval was measured */
	const struct selection *selection;
	double threshold_percent;
};

/* The rows of @interval must be for each vCPU. The caller frees @verdict even if this fails. */
int verdict_reach(struct verdict *verdict, const struct interval *interval,
		  const struct verdict_spec *spec);
void verdict_free(struct verdict *verdict);

/* The worst first. */
int finding_compare(const struct finding *a, const struct finding *b);

/* In gaps.c. Adds what the rules lacked for this VM. */
void verdict_add_gaps(struct verdict *verdict, const struct observation *seen);
