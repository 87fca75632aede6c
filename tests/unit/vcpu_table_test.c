// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The table of vCPUs, and their rows. */
#include "tests/unit/fake_maps.h"

static struct vcpu_table vcpu_table;
static struct rows rows;

static int vcpu_table_setup(void **state)
{
	return rows_start(&rows, &fake_programs);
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

/* The row's total time is its serial, to show that the row stays the vCPU's own. */
static void add_row_of(uint32_t serial, uint32_t reason)
{
	kernel_row(serial, reason)->total_ns += serial;
}

static void add_vcpu(uint32_t serial, uint64_t vm_key, uint64_t address, uint64_t first_seen_ns)
{
	kernel_add_vcpu(serial, vm_key, address, first_seen_ns);
	for (uint32_t reason = 0; reason < NR_REASONS; reason++)
		add_row_of(serial, reason);
}

static struct known_row *row_of(uint32_t serial, uint32_t reason)
{
	for (const struct known_vm *vm = vcpu_table.vms; vm; vm = vm->next)
		for (size_t i = 0; i < vm->nr_rows; i++)
			if (vm->rows[i].hash_key.id.serial == serial &&
			    vm->rows[i].hash_key.id.key == reason)
				return &vm->rows[i];
	return NULL;
}

static uint32_t vm_id_of(uint32_t serial)
{
	return vcpu_table_find_vcpu(&vcpu_table, serial)->known_vm->vm->id;
}

/* Adds 1 to the baseline of each row, to show that it stays the row's own. */
static void read_maps(void)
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
	assert_int_equal(rows_remove_ended(&rows, &vcpu_table, 0), 0);
	vcpu_table_remove_ended(&vcpu_table);
	vcpu_table_remove_empty_vms(&vcpu_table);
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
	read_maps();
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
	read_maps();
	assert_ptr_equal(&row_of(1, 2)->counters->id, id);
}

static void reused_row_starts_from_nothing_and_is_the_new_vcpus(void **state)
{
	const struct row_counters *reused;

	add_vcpu(1, 7, 0x1000, 10);
	add_vcpu(2, 8, 0x1000, 20);
	reused = &kernel.counters[kernel.rows[1][0] - 1];
	read_maps();
	add_vcpu(3, 9, 0x2000, 30);
	read_maps();
	assert_int_equal(reused->id.serial, 3);
	assert_int_equal(row_of(3, (uint32_t)reused->id.key)->baseline.total_ns, 1);
}

static void latest_vcpu_at_an_address_outlives_the_others_in_any_order(void **state)
{
	add_vcpu(1, 7, 0x1000, 20);
	add_vcpu(2, 8, 0x1000, 30);
	add_vcpu(3, 9, 0x1000, 10);
	read_maps();
	assert_ended(1, true);
	assert_ended(2, false);
	assert_ended(3, true);

	add_vcpu(4, 7, 0x1000, 40);
	read_maps();
	assert_ended(2, true);
	assert_ended(4, false);
}

static void vcpus_without_an_address_do_not_replace_each_other(void **state)
{
	add_vcpu(1, 7, 0, 10);
	add_vcpu(2, 7, 0, 20);
	read_maps();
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
	read_maps();
	read_maps();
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
	read_maps();
	assert_ended(1, true);

	add_vcpu(4, 7, 0x3000, 30);
	read_maps();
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
