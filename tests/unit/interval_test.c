// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "tests/unit/support.h"

/* @next is the only snapshot of an interval that follows @sum. */
static void merge(struct interval *sum, struct snapshot next)
{
	struct interval following = { .snapshots = { next }, .nr_events = 1 };

	following.snapshots[0].event = &vmx_exits;
	assert_int_equal(interval_merge(sum, &following), 0);
	assert_int_equal(following.nr_events, 0);
	assert_null(following.snapshots[0].rows);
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
	struct interval sum = { 70, 100, 30, .state = SOURCE_WAITING };
	struct interval next = { 105, 117, 12, .state = SOURCE_COUNTING };

	interval_snapshot_of(&sum, &vmx_exits);
	interval_snapshot_of(&next, &vmx_exits);
	assert_int_equal(interval_merge(&sum, &next), 0);
	assert_int_equal(sum.start_ns, 70);
	assert_int_equal(sum.end_ns, 117);
	assert_int_equal(sum.duration_ns, 42);
	assert_int_equal(sum.state, SOURCE_COUNTING);
}

static void events_are_added_by_kind_whatever_their_order(void **state)
{
	struct fixture *fixture = *state;
	struct interval next = {};

	add_row(fixture->snapshot, fixture->web, 0, VMX_IO, STATS(1));
	add_row(interval_snapshot_of(&next, &x86_mmio), fixture->web, 0, VMX_IO, STATS(20));
	add_row(interval_snapshot_of(&next, &vmx_exits), fixture->web, 0, VMX_IO, STATS(300));
	assert_int_equal(interval_add(&fixture->interval, &next), 0);
	interval_free(&next);

	assert_int_equal(fixture->interval.nr_events, 2);
	assert_int_equal(fixture->snapshot->rows[0].stats.total_ns, 301);
	assert_int_equal(interval_find(&fixture->interval, EVENT_MMIO)->rows[0].stats.total_ns, 20);
	assert_null(interval_find(&fixture->interval, EVENT_MSR));
}

static void drops_add_up_by_cause(void **state)
{
	const uint64_t expected[NR_DROP_CAUSES] = { 11, 22, 300, 4000 };
	struct interval sum = {};

	merge(&sum, (struct snapshot){ .drops = { 1, 2, 300, 0 } });
	merge(&sum, (struct snapshot){ .drops = { 10, 20, 0, 4000 } });
	assert_memory_equal(sum.snapshots[0].drops, expected, sizeof(expected));
	assert_int_equal(snapshot_dropped(&sum.snapshots[0]), 4333);
}

static void equal_keys_join_into_one_row_with_one_reference(void **state)
{
	struct fixture *fixture = *state;
	struct snapshot next = {};

	add_row(fixture->snapshot, fixture->web, 0, VMX_CPUID, STATS(200, 300));
	add_row(&next, fixture->web, 0, VMX_CPUID, STATS(100));
	add_row(&next, fixture->web, 0, VMX_CPUID, STATS(900));
	merge(&fixture->interval, next);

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
		merge(&fixture->interval, next);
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
		fixture_test(events_are_added_by_kind_whatever_their_order),
		cmocka_unit_test(drops_add_up_by_cause),
		fixture_test(equal_keys_join_into_one_row_with_one_reference),
		fixture_test(any_merges_leave_one_exact_row_for_each_vm_vcpu_and_reason),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
