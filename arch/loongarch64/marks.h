/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#pragma once

#include "arch/keys.h"
#include "arch/loongarch64/codes.h"

static __always_inline struct mark arch_mark(enum hook hook, const struct clues *clues)
{
	if (hook == HOOK_MMIO)
		return mmio_mark(clues);
	return irq_mark_if(hook == HOOK_ENTRY && clues->reason == LOONGARCH_INTERRUPT,
			   clues->second);
}
