/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* For the commands that are the live report and something more. */
#pragma once

#include "src/session/session.h"

/* Each function may be NULL. */
struct rider {
	uint64_t interval_ns; /* how often it takes snapshots if there is no -i; or 0 */
	int (*prepare)(struct rider *rider, struct session *session);	  /* before attaching */
	int (*begin)(struct rider *rider, const struct session *session); /* and after */
	/* Sees each interval before the report does, with every vCPU apart. */
	int (*take)(struct rider *rider, struct snapshot *snapshots, size_t nr_events);
	bool (*has_had_enough)(struct rider *rider);
};

int live_run_with(const struct options *options, struct rider *rider);
