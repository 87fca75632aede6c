/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The values that the counters of each vCPU, VM or thread had at the last read. */
#pragma once

#include "src/base/index.h"
#include "src/model/vm.h"

struct baseline {
	uint64_t address; /* of the kernel's object */
	uint64_t number;  /* tells it from others that had that address */
	uint64_t *values; /* zeros at first */
	bool is_seen;	  /* by the current read */

	/* For a thread. The baseline has a reference to the VM. */
	struct vm *vm;
	uint32_t vcpu;
};

/* Zeroed, it is empty. */
struct baselines {
	struct baseline *items;
	size_t nr_items;
	struct index index;
};

void baselines_free(struct baselines *baselines);

/* Finds or adds one. The result lasts until the next call. It is NULL if memory is out. */
struct baseline *baselines_get(struct baselines *baselines, uint64_t address, uint64_t number,
			       size_t nr_values);

/* Call it after each read. It keeps those with is_seen, and clears that. */
void baselines_drop_unseen(struct baselines *baselines);

/* Stores @value in *@last, and returns the rise. One that went back was cleared in debugfs. */
static inline uint64_t counter_advance(uint64_t *last, uint64_t value)
{
	const uint64_t rise = value < *last ? value : value - *last;

	*last = value;
	return rise;
}
