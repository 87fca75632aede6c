// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "arch/events.h"

const struct reason_name unseen_irq[] = { { .name = "untraced" } };

const struct event common_irq = { IRQ, .hooks = { IRQ_LINE_HOOK }, IRQ_STYLES() };

const struct event common_mmio = { MMIO, .hooks = { MMIO_HOOK }, STYLES(READS_AND_WRITES()) };

const struct event common_code = { EVENT(EVENT_CODE, "code", "Guest Code") };

const struct event common_cycles = {
	EVENT(EVENT_CYCLES, "cycles", "Guest Code"),
	.hooks[HOOK_TICK] = { .system = "perf", .name = "cpu-clock" },
};
