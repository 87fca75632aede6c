/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Where the time of some vCPUs went, in parts that add up to the time that they were watched. */
#pragma once

#include "src/model/view.h"

/* Zeroed, it is empty. */
struct time_budget {
	unsigned __int128 watched_ns;
	unsigned __int128 ns[NR_BUDGET_SUMS];
};

struct budget_name {
	const char *word; /* in metrics */
	const char *field;
	const char *csv_field;
	const char *phrase; /* what follows a percentage */
};

extern const struct budget_name budget_names[NR_BUDGET_PARTS];

void time_budget_add(struct time_budget *budget, const struct vcpu_status *status);

/* Of the selected vCPUs of @vm, or of all VMs if that is NULL. @vcpu may be ALL_VCPUS. */
struct time_budget time_budget_of(const struct view *view, const struct vm *vm, uint32_t vcpu);

/* A recording of the first release has only the time in the guest. */
static inline bool time_budget_is_known(const struct time_budget *budget)
{
	return budget->watched_ns &&
	       (!budget->ns[BUDGET_UNKNOWN] ||
		budget->ns[BUDGET_GUEST] + budget->ns[BUDGET_UNKNOWN] < budget->watched_ns);
}

/* The time in which the vCPUs neither ran the guest nor were idle, as far as it is known. */
static inline unsigned __int128 time_budget_lost_ns(const struct time_budget *budget)
{
	return budget->watched_ns - budget->ns[BUDGET_GUEST] - budget->ns[BUDGET_IDLE] -
	       budget->ns[BUDGET_POLLING] - budget->ns[BUDGET_UNKNOWN];
}

struct time_budget_text {
	char text[NR_BUDGET_PARTS * 40];
};

/* "66.1% waiting for a CPU, 32.4% in the guest, 1.5% in KVM": the largest first. */
struct time_budget_text time_budget_format(const struct time_budget *budget);
