// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "tests/unit/support.h"

static void merge(struct snapshot *snapshot, struct snapshot *next)
{
	assert_int_equal(snapshot_merge(snapshot, next), 0);
	assert_int_equal(next->nr_rows, 0);
	assert_null(next->rows);
}

static void row_copies_its_statistics_and_holds_its_vm(void **state)
{
	struct fixture *fixture = *state;
	struct row row = { .vm = fixture->web, .stats = STATS(100, 200) };

	assert_int_equal(snapshot_add_row(fixture->snapshot, &row), 0);
	stats_free(&row.stats);
	assert_int_equal(fixture->snapshot->rows[0].stats.histogram.bins[1].samples, 1);
	assert_int_equal(fixture->snapshot->rows[0].stats.total_ns, 300);
	assert_int_equal(fixture->web->references, 2);

	snapshot_free(fixture->snapshot);
	assert_int_equal(fixture->web->references, 1);
}

static void vm_outlives_its_maker_while_a_row_names_it(void **state)
{
	struct fixture *fixture = *state;

	fixture_add_vm(fixture, "gone");
	assert_int_equal(fixture->snapshot->rows[0].vm->references, 1);
	assert_string_equal(fixture->snapshot->rows[0].vm->name, "gone");
}

static void merge_adds_durations_and_takes_the_later_end_and_state(void **state)
{
	struct snapshot total = { .end_realtime_ns = 100,
				  .duration_ns = 30,
				  .state = SOURCE_WAITING };
	struct snapshot next = { .event = &svm_exits, .end_realtime_ns = 112, .duration_ns = 12 };

	merge(&total, &next);
	assert_ptr_equal(total.event, &svm_exits);
	assert_int_equal(total.end_realtime_ns, 112);
	assert_int_equal(total.duration_ns, 42);
	assert_int_equal(total.state, SOURCE_COUNTING);
}

static void drops_add_up_by_cause(void **state)
{
	const uint64_t expected[NR_DROP_CAUSES] = { 11, 22, 300, 4000 };
	struct snapshot total = { .drops = { 1, 2, 300, 0 } };
	struct snapshot next = { .drops = { 10, 20, 0, 4000 } };

	merge(&total, &next);
	assert_memory_equal(total.drops, expected, sizeof(expected));
	assert_int_equal(snapshot_dropped(&total), 4333);
	assert_int_equal(snapshot_dropped(&next), 0);
}

static void equal_keys_join_into_one_row_with_one_reference(void **state)
{
	struct fixture *fixture = *state;
	struct snapshot next = {};

	add_row(fixture->snapshot, fixture->web, 0, VMX_CPUID, STATS(200, 300));
	add_row(&next, fixture->web, 0, VMX_CPUID, STATS(100));
	add_row(&next, fixture->web, 0, VMX_CPUID, STATS(900));
	merge(fixture->snapshot, &next);

	assert_int_equal(fixture->snapshot->nr_rows, 1);
	assert_int_equal(fixture->snapshot->rows[0].stats.samples, 4);
	assert_int_equal(fixture->snapshot->rows[0].stats.min_ns, 100);
	assert_int_equal(fixture->snapshot->rows[0].stats.max_ns, 900);
	assert_int_equal(fixture->web->references, 2);
}

static void any_merges_leave_one_exact_row_for_each_vm_vcpu_and_reason(void **state)
{
	enum { SIDE = 3 };
	struct fixture *fixture = *state;
	struct vm *const vms[SIDE] = { fixture->web, fixture->db, fixture->twin };
	uint64_t totals_ns[SIDE][SIDE][SIDE] = {};

	random_seed(10);
	for (int interval = 0; interval < 200; interval++) {
		struct snapshot next = {};

		for (uint64_t left = random_between(0, 9); left; left--) {
			const uint32_t vm = random_next() % SIDE;
			const uint32_t vcpu = random_next() % SIDE;
			const uint32_t reason = random_next() % SIDE;
			const uint64_t ns = random_latency_ns(1, NSEC_PER_SEC);

			add_row(&next, vms[vm], vcpu, reason, STATS(ns));
			totals_ns[vm][vcpu][reason] += ns;
		}
		merge(fixture->snapshot, &next);
	}

	assert_int_equal(fixture->snapshot->nr_rows, SIDE * SIDE * SIDE);
	for (size_t i = 0; i < fixture->snapshot->nr_rows; i++) {
		const struct row *row = &fixture->snapshot->rows[i];

		assert_int_equal(row->stats.total_ns,
				 totals_ns[row->vm->id - 1][row->vcpu][row->reason]);
		assert_int_equal(row->vm->references, 1 + SIDE * SIDE);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		fixture_test(row_copies_its_statistics_and_holds_its_vm),
		fixture_test(vm_outlives_its_maker_while_a_row_names_it),
		cmocka_unit_test(merge_adds_durations_and_takes_the_later_end_and_state),
		cmocka_unit_test(drops_add_up_by_cause),
		fixture_test(equal_keys_join_into_one_row_with_one_reference),
		fixture_test(any_merges_leave_one_exact_row_for_each_vm_vcpu_and_reason),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
