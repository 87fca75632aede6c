/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The product's collector and maps, with sleeping processes for VMs. No program is
 * loaded or attached: we fill the maps.
 */
#pragma once

#include "src/base/clock.h"
#include "src/collector/collector.h"

enum {
	NR_REASONS = 20,
	KIB = 1024,
	MIB = 1024 * KIB,
};

struct sums {
	uint64_t samples;
	uint64_t total_ns;
};

/* The caller sets the first five, and zeroes the rest. */
struct fake_host {
	uint32_t nr_vcpus;
	uint32_t vcpus_per_vm;
	uint32_t max_rows;
	const struct view_spec *view; /* these two are as in struct plan */
	uint32_t bucket_step;

	uint32_t nr_vms;
	struct process_id *vms; /* one that has ended has no pid */
	struct collector *collector;
	uint64_t nr_occupied; /* buckets, over all calls of fake_host_add_exits() */
};

/* Starts the collector and every VM. The caller frees @fake_host even if it fails. */
int fake_host_start(struct fake_host *fake_host);
void fake_host_free(struct fake_host *fake_host);

/* A VM can start again once the collector has seen it end. */
int fake_host_start_vm(struct fake_host *fake_host, uint32_t vm);
void fake_host_end_vm(struct fake_host *fake_host, uint32_t vm);

/* Adds some 75 exits to a row, and to @expected. The vCPUs are numbered across VMs. */
int fake_host_add_exits(struct fake_host *fake_host, uint32_t vcpu, uint32_t reason,
			struct sums *expected);

/* Five seconds of guests leave nothing of ours there, however few the rows. */
int flush_caches(void);

/* In the file at @path; 0 if there is none. */
uint64_t number_after(const char *label, const char *path);

uint64_t heap_bytes(void);

static inline uint64_t cpu_ns(void)
{
	return clock_ns(CLOCK_PROCESS_CPUTIME_ID);
}
