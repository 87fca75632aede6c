/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the command line asks for. The top of main.c describes it. */
#pragma once

#include <stdbool.h>

enum { KERNEL_DEFAULT = -1 };

struct plan {
	long loops, vcpus, stride, vms, rounds, hop;
	long delay_us, max_delay_us, delay_every, delay_sleeps;
	long fault_step, late_us;
	long irqchip, nap_us, halt_poll_ns;
	long hold, hold_early, linger, outlives;
	long parks, logs_dirty_pages, prints_statistics;
	char *const *kind_names; /* NULL ends them */
};

/* Exits with status 2 if the command line is wrong. */
struct plan plan_parse(char **argv);

bool plan_has_kind(const struct plan *plan, const char *name);
bool plan_has_faults(const struct plan *plan);
