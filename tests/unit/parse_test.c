// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "tests/unit/support.h"

#include "src/commands/commands.h"

struct parsed {
	char line[256];
	char *argv[32];
	const struct command *command;
	struct options *options;
};

/* A command with options of its own. */
struct example_options {
	struct options shared;
	bool is_loud;
	const char *label;
};

static const struct option_spec option_loud = {
	"loud", 'l', SECTION_HOW, "", OPTION_SWITCH(struct example_options, is_loud),
};

static const struct option_spec option_label = {
	"label", 0, SECTION_HOW, "", OPTION_TEXT("TEXT", struct example_options, label),
};

static const struct command command_example = {
	.name = "example",
	.options = OPTIONS(&option_loud, &option_label, &option_max_rows, &option_format),
};

static void forget_options(struct parsed *parsed)
{
	if (parsed->options)
		options_free(parsed->options);
	free(parsed->options);
	parsed->options = NULL;
}

static int parse_setup(void **state)
{
	*state = calloc(1, sizeof(struct parsed));
	return *state ? 0 : -1;
}

static int parse_teardown(void **state)
{
	struct parsed *parsed = *state;

	forget_options(parsed);
	free(parsed);
	return 0;
}

#define parse_test(test) cmocka_unit_test_setup_teardown(test, parse_setup, parse_teardown)

/* Splits @line at each blank, so that one at its end makes an empty argument. */
static int try_parse(struct parsed *parsed, const char *line)
{
	const struct command *const table[] = { &command_live, &command_example, NULL };
	char *rest = parsed->line;
	int argc = 0;
	int err;

	forget_options(parsed);
	snprintf(parsed->line, sizeof(parsed->line), "kvmstat-bpf%s%s", *line ? " " : "", line);
	while ((parsed->argv[argc] = strsep(&rest, " ")))
		argc++;

	capture_stderr_begin();
	err = command_line_parse(table, argc, parsed->argv, &parsed->command, &parsed->options);
	/* It speaks if, and only if, it fails. */
	assert_int_equal(*capture_stderr_end() != '\0', err != 0);
	return err;
}

static const struct options *parse(struct parsed *parsed, const char *line)
{
	assert_int_equal(try_parse(parsed, line), 0);
	return parsed->options;
}

static void check_ranges(const struct id_list *list, const struct id_range *ranges, size_t size)
{
	assert_int_equal(list->nr_ranges, size / sizeof(*ranges));
	assert_memory_equal(list->ranges, ranges, size);
}

#define assert_ranges(list, ...)                                     \
	check_ranges(list, (const struct id_range[]){ __VA_ARGS__ }, \
		     sizeof((const struct id_range[]){ __VA_ARGS__ }))

/* A letter for each switch that is on. */
static const char *switches(const struct options *options)
{
	fprintf(capture_begin(), "%s%s%s%s%s%s%s%s",
		options->view.selection.wants_all_vms ? "a" : "",
		options->view.selection.omits_idle ? "n" : "",
		options->schedule.is_cumulative ? "c" : "",
		options->output.shows_percentiles ? "p" : "",
		options->output.shows_histograms ? "H" : "", options->source.is_verbose ? "v" : "",
		options->wants_help ? "h" : "", options->wants_version ? "V" : "");
	return capture_end();
}

static void no_arguments_mean_one_text_report_of_everything(void **state)
{
	struct parsed *parsed = *state;
	const struct options *options = parse(parsed, "");

	assert_ptr_equal(parsed->command, &command_live);
	assert_ptr_equal(options->output.format, &format_text);
	assert_ptr_equal(options->output.stream, stdout);
	assert_false(options->output.is_periodic);
	assert_string_equal(options->view.sort_key->name, "sample");
	assert_int_equal(options->view.grouping, BY_NOTHING);
	assert_int_equal(options->schedule.interval_ns | options->schedule.duration_ns |
				 options->schedule.count,
			 0);
	assert_string_equal(switches(options), "");
	assert_null(options->child_argv);
}

static void each_switch_sets_its_own_flag_alone(void **state)
{
	static const char *const cases[][2] = {
		{ "--all", "a" },	  { "--no-idle", "n" },	  { "--cumulative", "c" },
		{ "--percentiles", "p" }, { "--histogram", "H" }, { "--verbose", "v" },
		{ "--help", "h" },	  { "--version", "V" },	  { "-avhV", "avhV" },
		{ "-v -v", "v" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		assert_string_equal(switches(parse(*state, cases[i][0])), cases[i][1]);
}

static void value_may_be_attached_or_apart(void **state)
{
	static const char *const lines[] = { "-i 2m", "-i2m", "-vi2m", "--interval 2m",
					     "--interval=2m" };

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++)
		assert_int_equal(parse(*state, lines[i])->schedule.interval_ns, 120 * NSEC_PER_SEC);
}

static void only_an_interval_makes_the_output_periodic(void **state)
{
	const struct options *options = parse(*state, "-c 3 --for 1h -i 1ms");

	assert_int_equal(options->schedule.count, 3);
	assert_int_equal(options->schedule.duration_ns, NSEC_PER_HOUR);
	assert_int_equal(options->schedule.interval_ns, NSEC_PER_MSEC);
	assert_true(options->output.is_periodic);
	assert_false(parse(*state, "--for 5")->output.is_periodic);
}

static void repeated_pids_add_up_and_each_counts_once(void **state)
{
	assert_ranges(&parse(*state, "-p 7,4194304 --pid 1,7")->view.selection.pids, { 7, 7 },
		      { 4194304, 4194304 }, { 1, 1 });
}

static void vcpus_are_ids_and_ranges(void **state)
{
	assert_ranges(&parse(*state, "--vcpu 0,4-7 --vcpu 2-2")->view.selection.vcpus, { 0, 0 },
		      { 4, 7 }, { 2, 2 });
}

static void commas_split_reasons_but_not_vm_names(void **state)
{
	const struct selection *selection =
		&parse(*state, "--reason hlt,0x30 --vm a,b --reason IO --vm c")->view.selection;

	assert_int_equal(selection->reasons.nr_names, 3);
	assert_string_equal(selection->reasons.names[0], "hlt");
	assert_string_equal(selection->reasons.names[1], "0x30");
	assert_string_equal(selection->reasons.names[2], "IO");
	assert_int_equal(selection->vm_names.nr_names, 2);
	assert_string_equal(selection->vm_names.names[0], "a,b");
	assert_string_equal(selection->vm_names.names[1], "c");
}

static void last_of_a_repeated_single_value_counts(void **state)
{
	const struct options *options =
		parse(*state,
		      "-k max -k p99 --by vcpu --by vm --format json --format csv -i 1 -i 2");

	assert_string_equal(options->view.sort_key->name, "p99");
	assert_int_equal(options->view.grouping, BY_VM);
	assert_ptr_equal(options->output.format, &format_csv);
	assert_int_equal(options->schedule.interval_ns, 2 * NSEC_PER_SEC);
	assert_int_equal(parse(*state, "--by vm --by vcpu")->view.grouping, BY_VCPU);
}

static void first_word_may_name_a_command(void **state)
{
	struct parsed *parsed = *state;

	assert_ptr_equal(parse(parsed, "example --format json")->output.format, &format_json);
	assert_ptr_equal(parsed->command, &command_example);
	assert_int_equal(parse(parsed, "example --max-rows 2097152")->source.max_rows, 2097152);
}

static void all_after_two_dashes_belongs_to_the_program(void **state)
{
	struct parsed *parsed = *state;
	const struct options *options = parse(parsed, "-v -- list -h -- -a");

	assert_ptr_equal(parsed->command, &command_live);
	assert_string_equal(switches(options), "v");
	assert_string_equal(options->child_argv[0], "list");
	assert_string_equal(options->child_argv[1], "-h");
	assert_string_equal(options->child_argv[2], "--");
	assert_string_equal(options->child_argv[3], "-a");
	assert_null(options->child_argv[4]);
}

static void two_dashes_as_a_value_start_no_program(void **state)
{
	assert_string_equal(parse(*state, "--vm --")->view.selection.vm_names.names[0], "--");
	assert_int_equal(try_parse(*state, "--vm -- true"), -EUSAGE);
	assert_string_equal(parse(*state, "--vm -- -- true")->child_argv[0], "true");
}

static void wrong_usage_is_refused(void **state)
{
	static const char *const lines[] = {
		"--",
		"true",
		"-v example",
		"example -- true",
		"example -p 1",
		"--loud",
		"--hist",
		"--all=1",
		"-x",
		"-p",
		"-p ",
		"-p 1,",
		"-p 0",
		"-p 4194305",
		"-a -p 1",
		"-c 1",
		"-i 999us",
		"--vcpu 7-4",
		"--vcpu 4294967296",
		"--max-rows 2097153",
	};

	/* As strings, so that a failure names the line. */
	for (size_t i = 0; i < ARRAY_SIZE(lines); i++)
		assert_string_equal(try_parse(*state, lines[i]) == -EUSAGE ? "refused" : lines[i],
				    "refused");
}

static void attach_mode_is_free_unless_it_is_forced(void **state)
{
	assert_null(parse(*state, "")->source.attach_mode);
	assert_string_equal(parse(*state, "--attach raw")->source.attach_mode, "raw");
	assert_string_equal(parse(*state, "--attach classic")->source.attach_mode, "classic");
	assert_int_equal(try_parse(*state, "--attach kprobe"), -EUSAGE);
}

static void event_must_be_one_of_this_architecture(void **state)
{
	assert_string_equal(parse(*state, "--event vmexit")->view.selection.event_names[0],
			    "vmexit");
	assert_int_equal(try_parse(*state, "--event vmentry"), -EUSAGE);
	assert_int_equal(try_parse(*state, "--event irq,"), -EUSAGE);
	assert_int_equal(try_parse(*state, "--event sysreg"),
			 strcmp(ARCH_NAME, "arm64") ? -EUSAGE : 0);
}

static void events_keep_their_order_and_come_once(void **state)
{
	const struct options *options = parse(*state, "--event irq,vmexit,irq --event userspace");

	assert_int_equal(options->view.selection.nr_event_names, 3);
	assert_string_equal(options->view.selection.event_names[0], "irq");
	assert_string_equal(options->view.selection.event_names[1], "vmexit");
	assert_string_equal(options->view.selection.event_names[2], "userspace");
}

static void commands_own_options_are_beside_the_shared_ones(void **state)
{
	const struct example_options *own = container_of(parse(*state, "example"),
							 struct example_options, shared);

	assert_false(own->is_loud);
	assert_null(own->label);

	own = container_of(parse(*state, "example -l --max-rows 7 --label x"),
			   struct example_options, shared);
	assert_true(own->is_loud);
	assert_string_equal(own->label, "x");
	assert_int_equal(own->shared.source.max_rows, 7);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		parse_test(no_arguments_mean_one_text_report_of_everything),
		parse_test(each_switch_sets_its_own_flag_alone),
		parse_test(value_may_be_attached_or_apart),
		parse_test(only_an_interval_makes_the_output_periodic),
		parse_test(repeated_pids_add_up_and_each_counts_once),
		parse_test(vcpus_are_ids_and_ranges),
		parse_test(commas_split_reasons_but_not_vm_names),
		parse_test(last_of_a_repeated_single_value_counts),
		parse_test(first_word_may_name_a_command),
		parse_test(all_after_two_dashes_belongs_to_the_program),
		parse_test(two_dashes_as_a_value_start_no_program),
		parse_test(wrong_usage_is_refused),
		parse_test(attach_mode_is_free_unless_it_is_forced),
		parse_test(event_must_be_one_of_this_architecture),
		parse_test(events_keep_their_order_and_come_once),
		parse_test(commands_own_options_are_beside_the_shared_ones),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
