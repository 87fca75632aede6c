/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Sums that only grow: the host's by reason, and those of each VM for as long as it lives. A guest
 * chooses its own reasons, so their number is capped, and the rest are summed as OTHER_REASON.
 */
#pragma once

#include "src/model/view.h"

#define OTHER_REASON "other"

enum {
	/* With two more for the rest, idle and not, a VM has 98 series at most. */
	MAX_ACCOUNT_REASONS = 39,
	/* Only codes with no name count, so that no guest can crowd out another's reasons. */
	MAX_UNNAMED_REASONS = 32,
};

struct host_total {
	uint32_t raw; /* the first code that was booked here */
	struct reason reason;
	struct stats stats;
};

struct entry {
	size_t reason; /* a place in the ledger's totals */
	uint64_t samples;
	unsigned __int128 total_ns;
};

struct account {
	struct vm *vm;
	uint32_t vcpu;	   /* or ALL_VCPUS */
	struct stats busy; /* all exits but the idle ones */
	struct entry entries[MAX_ACCOUNT_REASONS + 2];
	size_t nr_entries;
};

/* Starts zeroed, but for the spec, which it borrows. */
struct ledger {
	const struct view_spec *spec;
	struct host_total *totals; /* no two read alike; some may be empty */
	size_t nr_totals;
	size_t nr_unnamed;
	struct account *accounts; /* by VM and vCPU */
	size_t nr_accounts;
	struct index index;
	uint64_t drops[NR_DROP_CAUSES];
};

void ledger_free(struct ledger *ledger);

/*
 * Books what is new, then closes the accounts of VMs that have ended. The rows must have their
 * VMs, and have been through view_reduce_row().
 */
int ledger_add(struct ledger *ledger, const struct snapshot *news);
