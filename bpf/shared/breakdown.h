/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Where an exit's time went. */
#pragma once

#include "bpf/shared/compiler.h"

enum part {
	PART_VMM,
	PART_RUNQUEUE,
	PART_ASLEEP,
	PART_POLLING,
	PART_HALTED,
	/* KVM's own work is what the others leave. The usual exit thus has nothing to store. */
	PART_KVM,
	NR_STORED_PARTS = PART_KVM,
	NR_PARTS,
};

struct breakdown {
	__u64 ns[NR_STORED_PARTS];
};

/* The parts come from several clocks, so together they can pass @total_ns by a little. */
static __always_inline void breakdown_fit(struct breakdown *parts, __u64 total_ns)
{
	for (int part = 0; part < NR_STORED_PARTS; part++) {
		if (parts->ns[part] > total_ns)
			parts->ns[part] = total_ns;
		total_ns -= parts->ns[part];
	}
}
