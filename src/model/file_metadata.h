/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Where and how a file's data was measured, as the file states it. All the text is printable. */
#pragma once

#include <stdio.h>
#include <string.h>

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

/* A string is empty if its value is unknown. */
struct host_facts {
	char hostname[FACT_SIZE];
	char kernel[FACT_SIZE];
	char cpu_vendor[FACT_SIZE];
	struct setting settings[MAX_SETTINGS]; /* host settings that affect exits */
	size_t nr_settings;
};

/* Returns NULL if it is unknown. */
static inline const char *host_setting(const struct host_facts *host, const char *name)
{
	for (size_t i = 0; i < host->nr_settings; i++)
		if (!strcmp(host->settings[i].name, name))
			return host->settings[i].value;
	return NULL;
}

/* Does nothing for an empty @value. */
static inline void host_setting_add(struct host_facts *host, const char *name, const char *value)
{
	if (!*value || host->nr_settings == MAX_SETTINGS)
		return;
	snprintf(host->settings[host->nr_settings].name, FACT_SIZE, "%s", name);
	snprintf(host->settings[host->nr_settings++].value, FACT_SIZE, "%.*s", FACT_SIZE - 1,
		 value);
}

/* Settings that say how the data was measured. */
#define GUEST_BUILD_ID "guest_build_id"
#define HOST_BUILD_ID "host_build_id"
#define SAMPLED_EVENT "sampled_event" /* in a file of perf's */

/* The filters that a file was recorded with, worded for a table's title. Empty means no filter. */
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
	uint64_t interval_ns; /* as recorded; 0 for single samples, which can be split anywhere */
	uint64_t run;	      /* differs between any two runs of "record", or of perf */
	uint64_t sequence;    /* counts a recording's intervals */
	bool has_breakdown;
	bool has_counters;
	bool times_whole_exits;
	bool lacks_times;      /* it has exits but no entries, so every duration is 0 */
	bool counts_from_boot; /* so its timestamps are not wall-clock times */
};
