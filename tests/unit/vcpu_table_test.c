// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The roster and its rows, with a model in the place of the kernel's maps. */
#include "tests/unit/support.h"

#include <bpf/bpf.h>
#include <unistd.h>

#include "src/collector/maps.h"
#include "src/host/process.h"

enum { NR_SERIALS = 100, NR_REASONS = 3, NR_ROWS = NR_SERIALS * NR_REASONS };

static struct {
	struct vcpu_identity vcpus[NR_SERIALS]; /* by serial; only measured ones are there */
	uint32_t rows[NR_SERIALS][NR_REASONS];	/* the hash; each is an index plus 1, or 0 */
	struct row_counters counters[NR_ROWS];
	uint32_t free_rows[NR_ROWS]; /* a stack, so that a freed row is the next to be used */
	uint32_t nr_free_rows;
	struct control control;
} kernel;

static const struct programs programs = {
	.control = &kernel.control,
	.counters = kernel.counters,
	.nr_counters = NR_ROWS,
};

static struct vcpu_table vcpu_table;
static struct rows rows;

/* The functions named bpf_ hide libbpf's. */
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

static int vcpu_table_setup(void **state)
{
	return rows_start(&rows, &programs);
}

static int vcpu_table_teardown(void **state)
{
	vcpu_table_free(&vcpu_table);
	rows_free(&rows);
	memset(&kernel, 0, sizeof(kernel));
	return 0;
}

#define vcpu_table_test(test) \
	cmocka_unit_test_setup_teardown(test, vcpu_table_setup, vcpu_table_teardown)

/* As BPF does. Its count of time is its serial, to show that it stays the vCPU's own. */
static void add_row_of(uint32_t serial, uint32_t reason)
{
	const uint32_t index = kernel.free_rows[--kernel.nr_free_rows];

	kernel.control.nr_free_rows[POOL_EXITS]--;
	kernel.counters[index].id = (struct row_id){ .key = reason, .serial = serial };
	kernel.counters[index].total_ns += serial;
	kernel.rows[serial][reason] = index + 1;
}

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
	for (uint32_t reason = 0; reason < NR_REASONS; reason++)
		add_row_of(serial, reason);
}

static struct known_row *row_of(uint32_t serial, uint32_t reason)
{
	for (const struct known_vm *vm = vcpu_table.vms; vm; vm = vm->next)
		for (size_t i = 0; i < vm->nr_rows; i++)
			if (vm->rows[i].key.id.serial == serial && vm->rows[i].key.id.key == reason)
				return &vm->rows[i];
	return NULL;
}

static uint32_t vm_id_of(uint32_t serial)
{
	return vcpu_table_find_vcpu(&vcpu_table, serial)->owner->vm->id;
}

/* Adds 1 to the baseline of each row, to show that it stays the row's own. */
static void sweep(void)
{
	assert_int_equal(vcpu_table_refresh(&vcpu_table), 0);
	vcpu_table_mark_ended(&vcpu_table);
	assert_int_equal(rows_refresh(&rows, &vcpu_table), 0);
	for (uint32_t i = 0; i < NR_ROWS; i++) {
		const uint32_t serial = i % NR_SERIALS;
		struct known_row *row = row_of(serial, i / NR_SERIALS);

		assert_int_equal(row != NULL, kernel.vcpus[serial].is_measured);
		if (!row)
			continue;
		assert_int_equal(row->counters->total_ns, serial);
		row->baseline.total_ns++;
	}
	assert_int_equal(rows_remove_ended(&rows, &vcpu_table), 0);
	vcpu_table_remove_ended(&vcpu_table);
	assert_int_equal(kernel.control.nr_free_rows[POOL_EXITS], kernel.nr_free_rows);
	assert_int_equal(rows.nr_known[POOL_EXITS], NR_ROWS - kernel.nr_free_rows);
}

static void assert_ended(uint32_t serial, bool has_ended)
{
	assert_int_equal(kernel.vcpus[serial].is_measured, !has_ended);
	for (uint32_t reason = 0; reason < NR_REASONS; reason++) {
		assert_int_equal(!kernel.rows[serial][reason], has_ended);
		assert_int_equal(!row_of(serial, reason), has_ended);
	}
}

static void row_of_a_vcpu_that_came_after_the_refresh_waits_for_the_next(void **state)
{
	add_vcpu(1, 7, 0x1000, 1);
	assert_int_equal(rows_refresh(&rows, &vcpu_table), 0);
	assert_null(row_of(1, 0));
	sweep();
	assert_ended(1, false);
}

static void row_whose_id_is_half_written_waits_until_the_hash_agrees(void **state)
{
	struct row_id *id;

	add_vcpu(1, 7, 0x1000, 1);
	id = &kernel.counters[kernel.rows[1][2] - 1].id;
	/* The serial is visible, and the key not yet: it looks like a second row of reason 0. */
	id->key = 0;
	assert_int_equal(vcpu_table_refresh(&vcpu_table), 0);
	assert_int_equal(rows_refresh(&rows, &vcpu_table), 0);
	assert_int_equal(vcpu_table.vms->nr_rows, NR_REASONS - 1);

	id->key = 2;
	sweep();
	assert_ptr_equal(&row_of(1, 2)->counters->id, id);
}

static void reused_row_starts_from_nothing_and_is_the_new_vcpus(void **state)
{
	const struct row_counters *reused;

	add_vcpu(1, 7, 0x1000, 10);
	add_vcpu(2, 8, 0x1000, 20);
	reused = &kernel.counters[kernel.rows[1][0] - 1];
	sweep();
	add_vcpu(3, 9, 0x2000, 30);
	sweep();
	assert_int_equal(reused->id.serial, 3);
	assert_int_equal(row_of(3, (uint32_t)reused->id.key)->baseline.total_ns, 1);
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
		assert_int_equal(row_of(serial, 1)->baseline.total_ns, 2);
	assert_int_equal(vcpu_table.vms->nr_rows, (NR_SERIALS / 2 - 1) * NR_REASONS);
	assert_null(vcpu_table.vms->next);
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
	assert_int_equal(vm_id_of(2), 1);
	assert_int_equal(vm_id_of(3), 2);
	assert_int_equal(vm_id_of(4), 1);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		vcpu_table_test(row_of_a_vcpu_that_came_after_the_refresh_waits_for_the_next),
		vcpu_table_test(row_whose_id_is_half_written_waits_until_the_hash_agrees),
		vcpu_table_test(reused_row_starts_from_nothing_and_is_the_new_vcpus),
		vcpu_table_test(latest_vcpu_at_an_address_outlives_the_others_in_any_order),
		vcpu_table_test(vcpus_without_an_address_do_not_replace_each_other),
		vcpu_table_test(ended_process_takes_its_rows_and_leaves_the_others_theirs),
		vcpu_table_test(vm_is_still_known_after_its_first_vcpu_has_ended),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
