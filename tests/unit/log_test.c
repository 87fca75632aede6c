// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "tests/unit/support.h"

static struct log_buffer buffer;

static void buffer_holds_lines_back_until_it_is_closed(void **state)
{
	buffer = (struct log_buffer){ .defers_stderr = true };
	log_buffer_open(&buffer);
	capture_stderr_begin();
	warning("%d", 1);
	assert_string_equal(capture_stderr_end(), "");

	capture_stderr_begin();
	log_buffer_close();
	notice("2");
	assert_string_equal(capture_stderr_end(), "kvmstat-bpf: warning: 1\nkvmstat-bpf: 2\n");
	assert_int_equal(buffer.nr_logged, 1);
}

static void buffer_that_only_copies_prints_each_line_once(void **state)
{
	buffer = (struct log_buffer){};
	capture_stderr_begin();
	log_buffer_open(&buffer);
	notice("once");
	log_buffer_close();
	assert_string_equal(capture_stderr_end(), "kvmstat-bpf: once\n");
	assert_string_equal(buffer.lines[0], "once");
}

static void full_buffer_keeps_the_latest(void **state)
{
	buffer = (struct log_buffer){};
	capture_stderr_begin();
	log_buffer_open(&buffer);
	for (int i = 1; i <= 100; i++)
		notice("%d", i);
	log_buffer_close();
	capture_stderr_end();
	assert_int_equal(buffer.nr_logged, 100);
	assert_string_equal(buffer.lines[0], "69");
	assert_string_equal(buffer.lines[buffer.nr_lines - 1], "100");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(buffer_holds_lines_back_until_it_is_closed),
		cmocka_unit_test(buffer_that_only_copies_prints_each_line_once),
		cmocka_unit_test(full_buffer_keeps_the_latest),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
