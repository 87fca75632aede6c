// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* From the maps to intervals: each exit and each loss is in exactly one interval. */
#include "tests/unit/fake_programs.h"

#include <signal.h>
#include <sys/wait.h>

#include "src/base/clock.h"

static struct collector *collector;
static struct interval interval;
static pid_t vmm;

static void start(const struct view_spec *view)
{
	struct plan plan = plan_for_exits(&backend_vmx);

	plan.view = view;
	plan.source.max_rows = NR_ROWS;
	assert_int_equal(collector_new(&plan, &collector), 0);
}

static int teardown(void **state)
{
	interval_free(&interval);
	collector_free(collector);
	fake_programs_reset();
	return 0;
}

/* Returns what the collector logged. */
static const char *read_interval(void)
{
	int err;

	interval_free(&interval);
	capture_stderr_begin();
	err = collector_read(collector, &interval);
	return err ? (capture_stderr_end(), "failed") : capture_stderr_end();
}

static void an_interval_has_only_what_is_new(void **state)
{
	const struct row *row;

	start(NULL);
	assert_true(kernel.control.has_started);
	kernel_add_vcpu(1, 77, 0x1000, 1);
	kernel_exit(1, 2, 1000);
	kernel_exit(1, 2, 3000);
	assert_string_equal(read_interval(), "");
	assert_int_equal(interval.snapshots->nr_rows, 1);
	row = interval.snapshots->rows;
	assert_int_equal(row->vm->pid, getpid());
	assert_int_equal(row->vcpu, 1);
	assert_int_equal(row->reason, 2);
	assert_int_equal(row->stats.samples, 2);
	assert_int_equal(row->stats.total_ns, 4000);

	read_interval();
	assert_int_equal(interval.nr_events, 1);
	assert_int_equal(interval.snapshots->nr_rows, 0);

	kernel_exit(1, 2, 500);
	read_interval();
	assert_int_equal(interval.snapshots->rows->stats.total_ns, 500);
}

static void a_view_sums_the_rows_that_it_does_not_tell_apart(void **state)
{
	static const struct view_spec by_vm = { .grouping = BY_VM };

	start(&by_vm);
	for (uint32_t serial = 1; serial <= 4; serial++) {
		kernel_add_vcpu(serial, serial % 2, serial, 1);
		kernel_exit(serial, 0, 1000);
	}
	read_interval();
	assert_int_equal(interval.snapshots->nr_rows, 2);
	assert_int_equal(interval.snapshots->rows->vcpu, ALL_VCPUS);
	assert_int_equal(samples_in(&interval), 4);
}

/* Each vCPU takes the address of the one before, which ends that one. */
static void no_exit_is_lost_while_ended_vcpus_give_their_rows_back(void **state)
{
	uint64_t nr_exits = 0;
	uint64_t nr_reported = 0;

	random_seed(15);
	start(NULL);
	for (uint32_t serial = 1; serial < NR_SERIALS; serial++) {
		kernel_add_vcpu(serial, serial, 0x1000, serial);
		for (uint64_t left = random_between(1, 9); left; left--, nr_exits++)
			kernel_exit(serial, random_next() % NR_REASONS, random_latency_ns(1, 9999));
		assert_int_equal(collector_poll(collector), 0);
		if (random_next() % 16 && serial != NR_SERIALS - 1)
			continue;
		read_interval();
		nr_reported += samples_in(&interval);
		assert_int_equal(collector_fill(collector).vcpus, 1);
		assert_in_range(collector_fill(collector).rows, 1, NR_REASONS);
	}
	assert_int_equal(nr_reported, nr_exits);
}

static void polling_frees_rows_early_when_many_vcpus_come_and_go(void **state)
{
	start(NULL);
	for (uint32_t serial = 1; serial < NR_SERIALS; serial++) {
		kernel_add_vcpu(serial, serial, 0x1000, serial);
		kernel_exit(serial, 0, 1000);
		assert_int_equal(collector_poll(collector), 0);
		assert_in_range(NR_ROWS - kernel.nr_free_rows, 1, 10);
	}
	read_interval();
	assert_int_equal(samples_in(&interval), NR_SERIALS - 1);
}

static void a_loss_is_counted_once_and_its_cause_is_told_once(void **state)
{
	start(NULL);
	kernel.control.nr_free_rows[POOL_EXITS] = 0;
	kernel.drops[drop_index(EVENT_VMEXIT, DROP_ROWS_FULL)] = 5;
	assert_non_null(strstr(read_interval(), "raise --max-rows"));
	assert_int_equal(interval.snapshots->drops[DROP_ROWS_FULL], 5);

	kernel.drops[drop_index(EVENT_VMEXIT, DROP_ROWS_FULL)] = 7;
	assert_string_equal(read_interval(), "");
	assert_int_equal(snapshot_dropped(interval.snapshots), 2);
}

static void a_row_that_is_refused_while_many_are_free_is_not_blamed_on_their_number(void **state)
{
	start(NULL);
	kernel.drops[drop_index(EVENT_VMEXIT, DROP_ROWS_FULL)] = 1;
	assert_non_null(strstr(read_interval(), "the kernel refused a new row"));
}

static void a_skipped_exit_whose_entry_was_seen_is_one_loss(void **state)
{
	start(NULL);
	kernel.misses[HOOK_EXIT] = 3;
	kernel.drops[drop_index(EVENT_VMEXIT, DROP_EXIT_UNSEEN)] = 4;
	read_interval();
	assert_int_equal(interval.snapshots->drops[DROP_MISSED], 3);
	assert_int_equal(interval.snapshots->drops[DROP_EXIT_UNSEEN], 1);
}

static void no_guest_is_told_from_a_guest_that_fires_no_tracepoint(void **state)
{
	start(NULL);
	assert_string_equal(read_interval(), "");
	assert_int_equal(interval.state, SOURCE_WAITING);

	fake.guest_ticks = 100;
	assert_non_null(strstr(read_interval(), "tracepoints never fire"));
	assert_int_equal(interval.state, SOURCE_SILENT);

	kernel_add_vcpu(1, 1, 1, 1);
	assert_string_equal(read_interval(), "");
	assert_int_equal(interval.state, SOURCE_COUNTING);
}

static void no_time_is_measured_after_the_stop(void **state)
{
	start(NULL);
	collector_stop(collector);
	assert_true(kernel.control.is_stopping);
	read_interval();
	assert_int_equal(interval.end_ns - interval.start_ns, interval.duration_ns);
	read_interval();
	assert_int_equal(interval.duration_ns, 0);
}

static void kill_and_reap_vmm(void)
{
	assert_int_equal(kill(vmm, SIGKILL), 0);
	assert_int_equal(waitpid(vmm, NULL, 0), vmm);
}

/* Starts a process whose vCPU has been out of the guest for two seconds. */
static void start_stuck_vmm(void)
{
	struct process process;

	vmm = fork();
	if (!vmm) {
		sleep(60);
		_exit(0);
	}
	start(NULL);
	kernel_add_vcpu(1, 1, 1, 1);
	assert_int_equal(process_read(vmm, &process), 0);
	kernel.vcpus[1].process = process.id;
	kernel.slots[0] = (struct slot){ .serial = 1,
					 .exit_ns = monotonic_ns() - 2 * NSEC_PER_SEC };
	read_interval();
	assert_int_equal(interval.statuses.nr_items, 1);
	assert_true(status_is_stuck(interval.statuses.items));
}

static void a_process_that_is_reaped_during_a_read_is_not_stuck(void **state)
{
	start_stuck_vmm();
	fake.on_probe = kill_and_reap_vmm;
	read_interval();
	assert_int_equal(interval.statuses.nr_items, 0);
}

static void a_process_that_has_just_left_a_stop_is_not_stuck(void **state)
{
	start_stuck_vmm();
	assert_int_equal(kill(vmm, SIGSTOP), 0);
	assert_int_equal(waitpid(vmm, NULL, WUNTRACED), vmm);
	read_interval();
	assert_true(status_was_paused(interval.statuses.items));

	assert_int_equal(kill(vmm, SIGCONT), 0);
	read_interval();
	kill_and_reap_vmm();
	assert_int_equal(interval.statuses.nr_items, 0);
}

#define collector_test(test) cmocka_unit_test_teardown(test, teardown)

int main(void)
{
	const struct CMUnitTest tests[] = {
		collector_test(an_interval_has_only_what_is_new),
		collector_test(a_view_sums_the_rows_that_it_does_not_tell_apart),
		collector_test(no_exit_is_lost_while_ended_vcpus_give_their_rows_back),
		collector_test(polling_frees_rows_early_when_many_vcpus_come_and_go),
		collector_test(a_loss_is_counted_once_and_its_cause_is_told_once),
		collector_test(
			a_row_that_is_refused_while_many_are_free_is_not_blamed_on_their_number),
		collector_test(a_skipped_exit_whose_entry_was_seen_is_one_loss),
		collector_test(no_guest_is_told_from_a_guest_that_fires_no_tracepoint),
		collector_test(no_time_is_measured_after_the_stop),
		collector_test(a_process_that_is_reaped_during_a_read_is_not_stuck),
		collector_test(a_process_that_has_just_left_a_stop_is_not_stuck),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
