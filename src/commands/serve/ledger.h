/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* All that the exporter remembers: a book for each event, and how each living VM stands. */
#pragma once

#include "src/commands/serve/book.h"

/* Starts zeroed, but for the spec, which it borrows. */
struct ledger {
	const struct view_spec *spec;
	struct book books[NR_EVENT_KINDS]; /* by kind; one that is not in use has no event */
	/* By VM and vCPU. Each VM that has any series has one for ALL_VCPUS, after its others. */
	struct standings standings;
};

void ledger_free(struct ledger *ledger);

/* Takes what one collector_take() gave, and then forgets the VMs that have ended. */
int ledger_add(struct ledger *ledger, const struct snapshot *news, size_t nr_events);
