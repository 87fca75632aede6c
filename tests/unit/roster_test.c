// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The roster, with a model in the place of the kernel's maps. */
#include "tests/unit/support.h"

#include <bpf/bpf.h>
#include <unistd.h>

#include "src/collector/roster.h"
#include "src/host/process.h"

enum { NR_SERIALS = 100, NR_REASONS = 3 };

static struct {
	struct vcpu_identity vcpus[NR_SERIALS]; /* by serial; only measured ones are there */
	uint32_t nr_rows_deleted[NR_SERIALS];
} kernel;

static struct roster roster;

/* These three hide libbpf's. */
int bpf_map__fd(const struct bpf_map *map)
{
	return -1;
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
	if (key_sz == sizeof(struct row_key))
		kernel.nr_rows_deleted[((const struct row_key *)key)->serial]++;
	else
		kernel.vcpus[*(const uint32_t *)key].is_measured = false;
	return 0;
}

static int roster_teardown(void **state)
{
	roster_free(&roster);
	memset(&kernel, 0, sizeof(kernel));
	return 0;
}

#define roster_test(test) cmocka_unit_test_teardown(test, roster_teardown)

/* Its id is its serial, and its process is ours. */
static void add_vcpu(uint32_t serial, uint64_t vm_key, uint64_t address, uint64_t first_seen_ns)
{
	struct process self;

	assert_int_equal(process_read(getpid(), &self), 0);
	kernel.vcpus[serial] = (struct vcpu_identity){
		.address = address,
		.first_seen_ns = first_seen_ns,
		.vm_key = vm_key,
		.process = self.id,
		.vcpu_id = serial,
		.is_measured = true,
	};
}

static struct known_row *row_of(uint32_t serial, uint32_t reason)
{
	struct known_row *row;

	assert_int_equal(roster_find_rows(&roster,
					  &(struct row_id){ .serial = serial,
								   .key = reason },
					  1, &row),
			 0);
	return row;
}

/* Adds 1 to the bookmark of each row, to show that it stays the row's own. */
static void sweep(void)
{
	struct known_row *rows[NR_SERIALS * NR_REASONS];
	struct row_id keys[NR_SERIALS * NR_REASONS];

	for (uint32_t i = 0; i < ARRAY_SIZE(keys); i++)
		keys[i] = (struct row_id){ .serial = i % NR_SERIALS, .key = i / NR_SERIALS };
	assert_int_equal(roster_refresh(&roster), 0);
	roster_mark_ended(&roster);
	assert_int_equal(roster_find_rows(&roster, keys, ARRAY_SIZE(keys), rows), 0);
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		assert_int_equal(rows[i] != NULL, kernel.vcpus[keys[i].serial].is_measured);
		if (!rows[i])
			continue;
		assert_int_equal(rows[i]->vcpu_id, keys[i].serial);
		assert_int_equal(rows[i]->key.key, keys[i].key);
		rows[i]->seen.total_ns++;
	}
	roster_remove_ended(&roster);
}

static void assert_ended(uint32_t serial, bool has_ended)
{
	assert_int_equal(kernel.vcpus[serial].is_measured, !has_ended);
	assert_int_equal(kernel.nr_rows_deleted[serial], has_ended ? NR_REASONS : 0);
	assert_int_equal(row_of(serial, 0) == NULL, has_ended);
}

static void row_of_a_vcpu_that_came_after_the_refresh_waits_for_the_next(void **state)
{
	add_vcpu(1, 7, 0x1000, 1);
	assert_null(row_of(1, 0));
	assert_int_equal(roster_refresh(&roster), 0);
	assert_non_null(row_of(1, 0));
}

static void latest_vcpu_at_an_address_outlives_the_others_in_any_order(void **state)
{
	add_vcpu(1, 7, 0x1000, 20);
	add_vcpu(2, 8, 0x1000, 30);
	add_vcpu(3, 9, 0x1000, 10);
	sweep();
	assert_ended(1, true);
	assert_ended(2, false);
	assert_ended(3, true);

	add_vcpu(4, 7, 0x1000, 40);
	sweep();
	assert_ended(2, true);
	assert_ended(4, false);
}

static void vcpus_without_an_address_do_not_replace_each_other(void **state)
{
	add_vcpu(1, 7, 0, 10);
	add_vcpu(2, 7, 0, 20);
	sweep();
	assert_ended(1, false);
	assert_ended(2, false);
}

static void ended_process_takes_its_rows_and_leaves_the_others_theirs(void **state)
{
	for (uint32_t serial = 1; serial < NR_SERIALS; serial++) {
		add_vcpu(serial, serial % 2, serial, 1);
		/* An earlier process that had our pid. */
		kernel.vcpus[serial].process.start_ticks -= serial % 2;
	}
	sweep();
	sweep();
	for (uint32_t serial = 1; serial < NR_SERIALS; serial++)
		assert_ended(serial, serial % 2);
	for (uint32_t serial = 2; serial < NR_SERIALS; serial += 2)
		assert_int_equal(row_of(serial, 1)->seen.total_ns, 2);
	assert_int_equal(roster.nr_rows, (NR_SERIALS / 2 - 1) * NR_REASONS);
	assert_null(roster.vms->next);
}

static void vm_is_still_known_after_its_first_vcpu_has_ended(void **state)
{
	add_vcpu(1, 7, 0x1000, 10);
	add_vcpu(2, 7, 0x2000, 10);
	add_vcpu(3, 8, 0x1000, 20);
	sweep();
	assert_ended(1, true);

	add_vcpu(4, 7, 0x3000, 30);
	sweep();
	assert_int_equal(row_of(2, 0)->vm->id, 1);
	assert_int_equal(row_of(3, 0)->vm->id, 2);
	assert_int_equal(row_of(4, 0)->vm->id, 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		roster_test(row_of_a_vcpu_that_came_after_the_refresh_waits_for_the_next),
		roster_test(latest_vcpu_at_an_address_outlives_the_others_in_any_order),
		roster_test(vcpus_without_an_address_do_not_replace_each_other),
		roster_test(ended_process_takes_its_rows_and_leaves_the_others_theirs),
		roster_test(vm_is_still_known_after_its_first_vcpu_has_ended),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
