/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#pragma once

#include "arch/keys.h"
#include "arch/loongarch64/codes.h"

/* Linux 7.3 traces a read as answered both before and after its answer. */
static __always_inline struct mark loongarch_mmio_mark(const struct clues *clues)
{
	struct mark mark = mmio_mark(clues);

	if (mark.role == MARK_ANSWER)
		mark.role = MARK_SOLE_CAUSE;
	return mark;
}

static __always_inline struct mark arch_mark(enum hook hook, const struct clues *clues)
{
	if (hook == HOOK_MMIO)
		return loongarch_mmio_mark(clues);
	return irq_mark_if(hook == HOOK_ENTRY && clues->reason == LOONGARCH_INTERRUPT,
			   clues->second);
}
