// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The run loop, with real signals, pipes and children, on programs that load nothing. */
#include "tests/unit/fake_programs.h"

#include <sys/prctl.h>

#include "src/session/session.h"

/* The ops write down a letter for each call: A(ttached), B(egin), I(nterval), and L for the last. */
static struct {
	struct session_spec spec;
	char calls[64];
	uint64_t samples;
	int signal;	    /* is raised once the loop has begun */
	int interval_error; /* is returned for the first interval */
	int nr_looks_until_kvm;
	bool had_capability; /* while attaching */
} run;

const struct backend *host_backend(const struct arch *arch)
{
	return &backend_vmx;
}

uint64_t host_kvm_instance(void)
{
	return run.nr_looks_until_kvm-- <= 0;
}

int requirements_enforce(const struct backend *backend)
{
	return 0;
}

int requirements_enforce_without_kvm(void)
{
	return 0;
}

static void write_down(char letter)
{
	assert_in_range(strlen(run.calls), 0, sizeof(run.calls) - 2);
	run.calls[strlen(run.calls)] = letter;
}

static int attached(struct session_ops *ops, struct session *session)
{
	write_down('A');
	run.had_capability = capability_is_held(CAP_CHOWN);
	kernel_add_vcpu(1, 1, 1, 1);
	kernel_exit(1, 0, 1000);
	return 0;
}

static int begin(struct session_ops *ops, struct session *session)
{
	write_down('B');
	return run.signal ? raise(run.signal) : 0;
}

/* There is one more exit after each interval but the last. */
static int take_interval(struct session_ops *ops, struct session *session,
			 struct interval *interval, bool is_last)
{
	write_down(is_last ? 'L' : 'I');
	assert_int_equal(kernel.control.is_stopping, is_last);
	run.samples += samples_in(interval);
	kernel_exit(1, 0, 1000);
	return is_last ? 0 : run.interval_error;
}

static int run_session(void)
{
	struct session_ops ops = { attached, begin, .interval = take_interval };
	sigset_t mask;
	int result;

	sigprocmask(SIG_SETMASK, NULL, &mask);
	capture_stderr_begin();
	result = session_run(&run.spec, &ops);
	capture_stderr_end();
	sigprocmask(SIG_SETMASK, &mask, NULL);
	assert_false(fake.is_attached);
	return result;
}

static int reset(void **state)
{
	fake_programs_reset();
	memset(&run, 0, sizeof(run));
	signal(SIGHUP, SIG_DFL);
	return 0;
}

static void report_every_millisecond(uint64_t count)
{
	run.spec.schedule = (struct schedule_spec){ .interval_ns = NSEC_PER_MSEC, .count = count };
}

/* It is the first test, as capabilities do not come back. */
static void capabilities_go_after_attaching_but_for_those_asked_for(void **state)
{
	if (!capability_is_held(CAP_CHOWN) || !capability_is_held(CAP_DAC_OVERRIDE)) {
		print_message("# this process has no capabilities to drop\n");
		skip();
	}
	run.spec.creates_any_files = true;
	run.signal = SIGINT;
	assert_int_equal(run_session(), 0);
	assert_true(run.had_capability);
	assert_false(capability_is_held(CAP_CHOWN));
	assert_true(capability_is_held(CAP_DAC_OVERRIDE));
	assert_int_equal(prctl(PR_GET_NO_NEW_PRIVS, 0, 0, 0, 0), 1);
}

static void a_count_of_intervals_ends_with_one_that_follows_the_stop(void **state)
{
	report_every_millisecond(3);
	assert_int_equal(run_session(), 0);
	assert_string_equal(run.calls, "ABIIL");
	assert_int_equal(run.samples, 3);
}

static void each_stop_signal_keeps_what_was_measured(void **state)
{
	static const int signals[] = { SIGINT, SIGTERM, SIGHUP };

	for (size_t i = 0; i < ARRAY_SIZE(signals); i++) {
		reset(state);
		run.signal = signals[i];
		assert_int_equal(run_session(), 0);
		assert_string_equal(run.calls, "ABL");
		assert_int_equal(run.samples, 1);
	}
}

static void a_hangup_stays_ignored_under_nohup(void **state)
{
	signal(SIGHUP, SIG_IGN);
	run.signal = SIGHUP;
	report_every_millisecond(4);
	assert_int_equal(run_session(), 0);
	assert_string_equal(run.calls, "ABIIIL");
}

static void a_pipe_without_a_reader_ends_the_run_with_a_last_interval(void **state)
{
	int ends[2];

	assert_int_equal(pipe(ends), 0);
	close(ends[0]);
	run.spec.output = fdopen(ends[1], "w");
	assert_int_equal(run_session(), -EPIPE);
	assert_string_equal(run.calls, "ABL");
	fclose(run.spec.output);
}

static void an_error_of_the_command_ends_the_run_at_once(void **state)
{
	report_every_millisecond(0);
	run.interval_error = -ENOSPC;
	assert_int_equal(run_session(), -ENOSPC);
	assert_string_equal(run.calls, "ABI");
}

static void a_childs_end_ends_the_run_and_its_status_is_the_result(void **state)
{
	run.spec.child_argv = (char *const[]){ "sh", "-c", "exit 7", NULL };
	assert_int_equal(run_session(), 7);
	assert_string_equal(run.calls, "ABL");
}

static void a_stop_signal_is_passed_on_to_the_child(void **state)
{
	run.spec.child_argv = (char *const[]){ "sleep", "1000", NULL };
	run.signal = SIGTERM;
	assert_int_equal(run_session(), 0);
	assert_string_equal(run.calls, "ABL");
}

static void no_child_is_started_if_attaching_fails(void **state)
{
	run.spec.child_argv = (char *const[]){ "sh", "-c", "exit 7", NULL };
	fake.start_error = -EOPNOTSUPP;
	assert_int_equal(run_session(), -EOPNOTSUPP);
	assert_string_equal(run.calls, "");
}

static void a_service_begins_without_kvm_and_attaches_when_it_comes(void **state)
{
	run.spec.is_service = true;
	run.spec.schedule.duration_ns = NSEC_PER_MSEC;
	run.nr_looks_until_kvm = 2;
	assert_int_equal(run_session(), 0);
	assert_string_equal(run.calls, "BAL");
}

#define session_test(test) cmocka_unit_test_setup(test, reset)

int main(void)
{
	const struct CMUnitTest tests[] = {
		session_test(capabilities_go_after_attaching_but_for_those_asked_for),
		session_test(a_count_of_intervals_ends_with_one_that_follows_the_stop),
		session_test(each_stop_signal_keeps_what_was_measured),
		session_test(a_hangup_stays_ignored_under_nohup),
		session_test(a_pipe_without_a_reader_ends_the_run_with_a_last_interval),
		session_test(an_error_of_the_command_ends_the_run_at_once),
		session_test(a_childs_end_ends_the_run_and_its_status_is_the_result),
		session_test(a_stop_signal_is_passed_on_to_the_child),
		session_test(no_child_is_started_if_attaching_fails),
		session_test(a_service_begins_without_kvm_and_attaches_when_it_comes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
