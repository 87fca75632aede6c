/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A model of the core's BPF maps, for tests of the collector that need no kernel. */
#pragma once

#include "tests/unit/support.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <unistd.h>

#include "src/collector/maps.h"
#include "src/host/process.h"

enum { NR_SERIALS = 100, NR_REASONS = 3, NR_ROWS = NR_SERIALS * NR_REASONS };

static struct {
	struct slot slots[MAX_VCPUS];
	struct vcpu_identity vcpus[NR_SERIALS]; /* by serial; only measured ones are there */
	uint32_t rows[NR_SERIALS][NR_REASONS];	/* the hash; each is an index plus 1, or 0 */
	struct row_counters counters[NR_ROWS];
	uint32_t free_rows[NR_ROWS]; /* a stack, so that a freed row is the next to be used */
	uint32_t nr_free_rows;
	struct control control;
	struct config config;
	uint64_t drops[NR_DROP_COUNTS];
	uint64_t misses[NR_HOOKS];
} kernel;

static const struct programs fake_programs = {
	.config = &kernel.config,
	.slots = kernel.slots,
	.control = &kernel.control,
	.counters = kernel.counters,
	.nr_counters = NR_ROWS,
};

/* These functions take the place of libbpf's. */
int bpf_map__fd(const struct bpf_map *map)
{
	return -1;
}

__u32 bpf_map__max_entries(const struct bpf_map *map)
{
	return NR_ROWS;
}

static uint32_t *hash_entry(const struct row_key *key)
{
	assert_int_equal(key->pid, getpid());
	assert_int_equal(key->vcpu_id, key->id.serial);
	return &kernel.rows[key->id.serial][key->id.key];
}

int bpf_map_lookup_elem(int fd, const void *key, void *value)
{
	*(uint32_t *)value = *hash_entry(key) - 1;
	return *hash_entry(key) ? 0 : -ENOENT;
}

int bpf_map_delete_elem(int fd, const void *key)
{
	assert_int_not_equal(*hash_entry(key), 0);
	*hash_entry(key) = 0;
	return 0;
}

/* The push to the free rows. */
int bpf_map_update_elem(int fd, const void *key, const void *value, __u64 flags)
{
	const uint32_t index = *(const uint32_t *)value;

	assert_memory_equal(&kernel.counters[index], &(struct row_counters){},
			    sizeof(struct row_counters));
	assert_in_range(kernel.nr_free_rows, 0, NR_ROWS - 1);
	kernel.free_rows[kernel.nr_free_rows++] = index;
	return 0;
}

int bpf_map_lookup_batch(int fd, void *in_batch, void *out_batch, void *keys, void *values,
			 __u32 *count, const struct bpf_map_batch_opts *opts)
{
	*count = 0;
	for (uint32_t serial = 0; serial < NR_SERIALS; serial++) {
		if (!kernel.vcpus[serial].is_measured)
			continue;
		((uint32_t *)keys)[*count] = serial;
		((struct vcpu_identity *)values)[(*count)++] = kernel.vcpus[serial];
	}
	return -ENOENT;
}

int bpf_map__delete_elem(const struct bpf_map *map, const void *key, size_t key_sz, __u64 flags)
{
	kernel.vcpus[*(const uint32_t *)key].is_measured = false;
	return 0;
}

/* Only the map "drops" is read in this way. All of a count is on the first CPU. */
int bpf_map__lookup_elem(const struct bpf_map *map, const void *key, size_t key_sz, void *value,
			 size_t value_sz, __u64 flags)
{
	*(uint64_t *)value = kernel.drops[*(const uint32_t *)key];
	return 0;
}

/* Finds or creates a row, as bpf/rows.bpf.h does. */
static inline struct row_counters *kernel_row(uint32_t serial, uint32_t reason)
{
	if (!kernel.rows[serial][reason]) {
		const uint32_t index = kernel.free_rows[--kernel.nr_free_rows];

		kernel.control.nr_free_rows[POOL_EXITS]--;
		kernel.counters[index].id = (struct row_id){ .key = reason, .serial = serial };
		kernel.counters[index].min_ns = NO_MIN_NS;
		kernel.rows[serial][reason] = index + 1;
	}
	return &kernel.counters[kernel.rows[serial][reason] - 1];
}

/* The vCPU's id is its serial, and its process is ours. */
static inline void kernel_add_vcpu(uint32_t serial, uint64_t vm_key, uint64_t address,
				   uint64_t first_seen_ns)
{
	struct process self;

	assert_int_equal(process_read(getpid(), &self), 0);
	kernel.control.has_seen_vcpu = true;
	kernel.vcpus[serial] = (struct vcpu_identity){
		.address = address,
		.first_seen_ns = first_seen_ns,
		.vm_key = vm_key,
		.process = self.id,
		.vcpu_id = serial,
		.is_measured = true,
	};
}
