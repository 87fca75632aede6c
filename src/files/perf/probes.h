/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Matches the tracepoints in perf.data to our hooks, and turns their records into samples. */
#pragma once

#include "src/files/perf/header.h"
#include "src/files/perf/sample.h"
#include "src/files/reader.h"

/* Where a hook's fields are in its tracepoint's record. */
struct probe {
	struct field_place places[NR_RECORD_FIELDS];
	size_t min_size; /* of a record that has them all */
};

struct probes {
	struct selection selection; /* borrows the reader's lists */
	const struct arch *arch;
	const struct backend *backend; /* NULL until an exit has shown which */
	struct probe by_hook[NR_HOOKS];
	struct field_place isa; /* in x86's kvm_exit; tells VMX from SVM */
	bool has_cycles;	/* the selection has an event that is sampled */
	bool lacks_entries;
};

/* Finds the architecture and each attribute's hooks. Fails if a needed hook was not recorded. */
int probes_init(struct probes *probes, struct perf_header *header, const struct file_reader *reader,
		const char *file_name);

/* Makes one sample per hook that @record serves. Returns how many, or -EBADMSG with no message. */
int probes_apply(struct probes *probes, struct perf_header *header, struct bytes record,
		 uint16_t misc, struct perf_sample samples[NR_HOOKS]);
