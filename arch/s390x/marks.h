/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#pragma once

#include "arch/keys.h"
#include "arch/s390x/codes.h"

static __always_inline struct mark arch_mark(enum hook hook, const struct clues *clues)
{
	if (hook == HOOK_HYPERCALL_A)
		return MARK(EVENT_HYPERCALL, MARK_CAUSE, 0, (__u16)clues->first);
	/* A host page fault has no intercept code either, so it takes an interrupt to tell. */
	return irq_mark_if(hook == HOOK_ENTRY && !clues->reason && clues->second, clues->second);
}
