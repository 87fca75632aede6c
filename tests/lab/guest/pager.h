/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Serves one vCPU's page faults late. Each has its own thread, so that none waits for another. */
#pragma once

#include <pthread.h>
#include <stdint.h>

#include "tests/lab/guest/plan.h"

struct pager {
	const struct plan *plan;
	int faults; /* a userfaultfd */
	int stop;   /* an eventfd */
	pthread_t thread;
	uint64_t late_ns; /* from learning of each fault to serving it; read it once stopped */
};

/* @writes is the start of the vCPU's part of the first area. */
void pager_start(struct pager *pager, const struct plan *plan, const uint8_t *writes);
void pager_stop(const struct pager *pager);
