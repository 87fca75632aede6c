/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The samples of "perf kvm record", which become the events "cycles" and "host". */
#pragma once

#include "src/files/perf/header.h"
#include "src/files/perf/tasks.h"
#include "src/files/reader.h"

/* A guest's module, as perf announced it. */
struct announced_module {
	uint32_t pid; /* of its VM, or 0 for any */
	uint64_t address;
	uint64_t size;
	char name[64];
};

/* Starts zeroed, except for the first three members. */
struct cycles {
	struct file_reader *file_reader;
	const struct perf_header *header;
	struct perf_tasks *tasks;

	struct announced_module *modules;
	size_t nr_modules;
	uint64_t host_text; /* where the host's kernel began, or 0 */
	struct host_symbols *host_symbols;
	bool has_sought_host_symbols;
	uint64_t nr_guest_samples;
	uint64_t nr_mismarked; /* marked as the guest's user space, at a kernel's address */
};

void cycles_free(struct cycles *cycles);

/* Marks the attributes of the file's first sampling event. Returns whether there is one. */
bool cycles_bind(struct perf_header *header);

/* Makes a SAMPLE_CYCLES of @record. Returns false if that is too short. */
bool cycles_parse(const struct attribute *attribute, struct byte_cursor record, uint16_t misc,
		  struct perf_sample *sample);

/* Takes a PERF_RECORD_MMAP, or with @is_mmap2 a PERF_RECORD_MMAP2. */
int cycles_take_mapping(struct cycles *cycles, struct byte_cursor record, uint16_t misc,
			bool is_mmap2);

/* Adds @sample to the snapshot of its event, if @interval has that. */
int cycles_count(struct cycles *cycles, struct interval *interval,
		 const struct perf_sample *sample);

/* Says what is wrong with the samples as a whole. */
void cycles_warn(const struct cycles *cycles, const char *file_name);
