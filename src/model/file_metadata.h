/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Where and how something was measured, as a file tells it. All its text is printable. */
#pragma once

#include "arch/arch.h"

enum {
	FACT_SIZE = 128,
	MAX_SETTINGS = 48,
	FILTER_TEXT_SIZE = 1024,
};

struct setting {
	char name[FACT_SIZE];
	char value[FACT_SIZE];
};

/* What is unknown is empty. */
struct host_facts {
	char hostname[FACT_SIZE];
	char kernel[FACT_SIZE];
	char cpu_vendor[FACT_SIZE];
	struct setting settings[MAX_SETTINGS]; /* those that bear on exits */
	size_t nr_settings;
};

/* What the filters let through, in the words of a table's title. Each is empty for all. */
struct filter_text {
	char vms[FILTER_TEXT_SIZE];
	char vcpus[FILTER_TEXT_SIZE];
	char reasons[FILTER_TEXT_SIZE];
};

struct file_metadata {
	const struct arch *arch;
	const struct backend *backend;
	struct host_facts host;
	struct filter_text filter_text;
	uint64_t interval_ns; /* as it was set; 0 for single samples, which can be cut anywhere */
	bool has_breakdown;
	bool times_whole_exits;
	bool counts_from_boot; /* its times are no dates */
};
