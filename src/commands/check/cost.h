/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* "check --cost": times the test guest's exits with the programs attached, and without. */
#pragma once

#include "src/collector/plan.h"

enum { NR_COST_ROUNDS = 5 };

struct cost {
	/* While the programs were attached. */
	uint64_t nr_exits;
	uint64_t nr_counted;
	/* For one exit. */
	double bare_ns;
	double added_ns; /* the median of the rounds */
	double least_added_ns;
	double most_added_ns;
};

/* Narrows @plan to this process, so that no other guest is measured. */
int cost_measure(struct plan plan, struct cost *cost);
