/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* KVM's own statistics, or the counts of its tracepoints, by VM, vCPU and name. */
#pragma once

#include "src/base/index.h"
#include "src/model/vm.h"

enum counter_type {
	COUNTER_CUMULATIVE,
	COUNTER_LEVEL, /* goes up and down, as the number of mapped pages does */
	COUNTER_PEAK,  /* the same, but that of several VMs is the greatest, not the sum */
	NR_COUNTER_TYPES,
};

/* As JSON and recordings spell them. */
extern const char *const counter_type_names[NR_COUNTER_TYPES];

enum { COUNTER_NAME_SIZE = 56 };

struct counter {
	struct vm *vm; /* NULL if summed over VMs */
	uint32_t vcpu; /* NO_VCPU for a VM's own; ALL_VCPUS if summed over vCPUs */
	enum counter_type type;
	uint64_t value; /* the rise in the interval if it is cumulative, or else as of its end */
	char name[COUNTER_NAME_SIZE]; /* printable */
};

/* Zeroed, it is empty. */
struct counters {
	struct counter *items; /* in no order */
	size_t nr_items;
	struct index index;
	uint64_t nr_dropped; /* firings of tracepoints that are in no item */
};

void counters_free(struct counters *counters);

/* Adds to the item with the same VM, vCPU and name. A new item takes a reference to its VM. */
int counters_add(struct counters *counters, const struct counter *counter);

/* Adds the next interval's counters. Its levels replace those on @host, as in statuses_extend(). */
int counters_extend(struct counters *counters, const struct counters *next, const char *host);
