/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Which of a file's events play which hooks, and how their records become samples. */
#pragma once

#include "src/cli/options.h"
#include "src/perf/header.h"
#include "src/perf/sample.h"

struct probe {
	uint64_t format_id; /* or NO_FORMAT */
	struct field_place places[NR_RECORD_FIELDS];
};

#define NO_FORMAT UINT64_MAX

struct probes {
	const struct arch *arch;
	const struct backend *backend; /* NULL until an exit has shown which */
	struct probe by_hook[NR_HOOKS];
	enum hook used[NR_HOOKS]; /* in their order */
	size_t nr_used;
	struct field_place isa;
};

/* The start of a sample record, and the tracepoint's own record in it. */
struct traced {
	uint64_t format_id; /* NO_FORMAT for what is no tracepoint */
	uint64_t ns;
	uint32_t pid;
	uint32_t thread;
	struct cursor fields;
};

/* Fails, and says how to record, if the file lacks what the options' events need. */
int probes_init(struct probes *probes, const struct header *header, const struct options *options,
		const char *file_name);

/* Returns false if the record makes no sense. */
bool traced_parse(struct traced *traced, const struct header *header, struct cursor record);

/* From the end of a record that is no sample. Returns 0 if it has none. */
uint64_t record_time_ns(const struct header *header, struct cursor record);

/* Makes a sample for each hook that @traced plays. Returns how many, or -EBADMSG in silence. */
int probes_apply(struct probes *probes, const struct traced *traced,
		 struct sample samples[NR_HOOKS]);
