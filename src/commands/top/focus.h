/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A (VM, vCPU, reason) filter. It says what a table line sums, and which line has the cursor. */
#pragma once

#include "src/model/interval.h"

/* No real row has this key, as no event has so many variants. */
#define ALL_REASONS (KEY_OTHER - 1)

struct focus {
	struct vm *vm;	 /* borrowed; NULL for all */
	uint32_t vcpu;	 /* or ALL_VCPUS */
	uint64_t reason; /* as in a row, or ALL_REASONS */
};

#define WHOLE_HOST ((struct focus){ .vcpu = ALL_VCPUS, .reason = ALL_REASONS })

static inline bool focus_equals(const struct focus *a, const struct focus *b)
{
	return a->vm == b->vm && a->vcpu == b->vcpu && a->reason == b->reason;
}

static inline bool focus_has(const struct focus *focus, uint32_t vm_id, uint32_t vcpu,
			     uint64_t reason)
{
	return (!focus->vm || focus->vm->id == vm_id) &&
	       (focus->vcpu == ALL_VCPUS || focus->vcpu == vcpu) &&
	       (focus->reason == ALL_REASONS || focus->reason == reason);
}
