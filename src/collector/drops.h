/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reads how many exits are in no row, and warns once of each cause. */
#pragma once

#include "src/collector/programs.h"

#define PREEMPTED_PROGRAM \
	"this kernel skips our program on a CPU where a vCPU was preempted inside it; give each vCPU a CPU of its own, or use --attach classic"

/* Brings @totals up to date, and puts what is new in @added. */
int drops_read(const struct programs *programs, const struct event *event,
	       uint64_t totals[NR_DROP_CAUSES], uint64_t added[NR_DROP_CAUSES]);

/* One of the counts in the "losses" map. */
int losses_read(const struct programs *programs, uint32_t place, uint64_t *sum);
