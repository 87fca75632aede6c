/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Which of a file's events play which hooks, and how their records become samples. */
#pragma once

#include "src/files/perf/header.h"
#include "src/files/perf/sample.h"
#include "src/model/selection.h"

struct probe {
	struct field_place places[NR_RECORD_FIELDS];
	size_t min_size; /* of a record that has them all */
};

struct probes {
	const struct arch *arch;
	const struct backend *backend; /* NULL until an exit has shown which */
	struct probe by_hook[NR_HOOKS];
	struct field_place isa;
};

/* Gives the attributes their hooks. Fails, and says how to record, if the options need more. */
int probes_init(struct probes *probes, struct perf_header *header,
		const struct selection *selection, const char *file_name);

/* Makes a sample for each hook that @record plays. Returns how many, or -EBADMSG in silence. */
int probes_apply(struct probes *probes, struct perf_header *header, struct bytes record,
		 struct perf_sample samples[NR_HOOKS]);
