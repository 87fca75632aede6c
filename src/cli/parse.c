// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/cli/parse.h"

#include <getopt.h>
#include <string.h>

#include "src/base/clock.h"
#include "src/base/log.h"

enum {
	MAX_OPTIONS = 64,
	OPERAND = 1,
	/* getopt_long() returns this plus the index for an option with no letter. */
	FIRST_LONG_ONLY = 256,
};

struct getopt_tables {
	struct option longs[MAX_OPTIONS + 1];
	char letters[sizeof("+:") + 2 * (size_t)MAX_OPTIONS];
};

static int getopt_code(const struct option_spec *spec)
{
	return spec->letter ?: FIRST_LONG_ONLY + (int)(spec - option_specs);
}

/* Files may stand among the options. A program to run ends them. */
static void getopt_tables_fill(struct getopt_tables *tables, const struct command *command)
{
	char *letter = stpcpy(tables->letters, command->sections & SECTION_FILES ? "-:" : "+:");

	for (size_t i = 0; i < MAX_OPTIONS && option_specs[i].name; i++) {
		const struct option_spec *spec = &option_specs[i];

		tables->longs[i] = (struct option){
			.name = spec->name,
			.has_arg = spec->value_name ? required_argument : no_argument,
			.val = getopt_code(spec),
		};
		if (spec->letter)
			*letter++ = spec->letter;
		if (spec->letter && spec->value_name)
			*letter++ = ':';
	}
}

static const struct option_spec *find_spec(int code)
{
	for (const struct option_spec *spec = option_specs; spec->name; spec++)
		if (getopt_code(spec) == code)
			return spec;
	return NULL;
}

/* A script that abbreviates would break on the day that a new option starts the same way. */
static bool is_abbreviated(const char *word, const struct option_spec *spec)
{
	return !strncmp(word, "--", 2) && strcspn(word + 2, "=") != strlen(spec->name);
}

static int fail_not_taken(const struct command *command, const struct option_spec *spec)
{
	if (command != &command_live)
		return fail_usage("'%s' does not take --%s; see 'kvmstat-bpf %s --help'",
				  command->name, spec->name, command->name);
	for (const struct command *const *other = named_commands; *other; other++)
		if ((*other)->sections & spec->section)
			return fail_usage("--%s belongs to a command; put '%s' before the options",
					  spec->name, (*other)->name);
	return fail_usage("--%s belongs to a command that this build leaves out", spec->name);
}

/* @code is what getopt_long() made of the argument @word. */
static int apply(const struct command *command, struct options *options, int code, const char *word)
{
	const bool is_malformed = code == '?' || code == ':';
	const struct option_spec *spec = find_spec(is_malformed ? optopt : code);

	if (code == OPERAND)
		return options_add_file(options, optarg);
	if (!spec && optopt)
		return fail_usage("there is no option -%c; see 'kvmstat-bpf --help'", optopt);
	if (!spec)
		return fail_usage("there is no option %s; see 'kvmstat-bpf --help'", word);
	if (is_abbreviated(word, spec))
		return fail_usage("there is no option %s; did you mean --%s?", word, spec->name);
	if (!(spec->section & command->sections))
		return fail_not_taken(command, spec);
	if (code == ':')
		return fail_usage("%s needs a value; give it as --%s %s", word, spec->name,
				  spec->value_name);
	if (code == '?')
		return fail_usage("--%s takes no value; remove the '=' and what follows",
				  spec->name);

	return option_apply(spec, options, optarg);
}

static const struct command *find_command(const char *name)
{
	for (const struct command *const *command = named_commands; *command; command++)
		if (!strcmp((*command)->name, name))
			return *command;
	return NULL;
}

static int take_files(struct options *options, char *const *operands)
{
	int err = 0;

	while (*operands && !err)
		err = options_add_file(options, *operands++);
	return err;
}

static int take_operands(const struct command *command, struct options *options,
			 char *const *operands, bool follow_dashes)
{
	if (command->sections & SECTION_FILES)
		return take_files(options, operands);
	if (!*operands && !follow_dashes)
		return 0;
	if (!command->runs_programs)
		return fail_usage("'%s' takes no arguments; see 'kvmstat-bpf %s --help'",
				  command->name, command->name);
	if (!*operands)
		return fail_usage("nothing follows '--'; name a program to run, or leave it out");
	if (!follow_dashes && command != &command_live)
		return fail_usage("'%s' is no option; put '--' before a program to run", *operands);
	if (!follow_dashes && find_command(*operands))
		return fail_usage("'%s' must come before the options", *operands);
	if (!follow_dashes)
		return fail_usage(
			"there is no command '%s'; put '--' before a program to run, or see 'kvmstat-bpf --help'",
			*operands);
	options->command = operands;
	return 0;
}

static int check_combination(const struct command *command, const struct options *options)
{
	if (options->wants_all && options->view.selection.pids.nr_ranges)
		return fail_usage("-a means every VM and -p means some; give only one of them");
	if (options->count && !options->interval_ns)
		return fail_usage("-c counts intervals; add -i INTERVAL, or use --for DURATION");
	if (options->output.format == &format_folded && !(command->sections & SECTION_ORDER))
		return fail_usage("--format: '%s' has no stacks to fold; use text or json",
				  command->name);
	if (command->sections & SECTION_FILES)
		return 0;
	/* An architecture's first back end has all its events. */
	return options_check_events(options, arch_native()->backends[0], ARCH_NAME);
}

int cli_parse(int argc, char *const *argv, const struct command **command, struct options *options)
{
	const struct command *named = argc > 1 ? find_command(argv[1]) : NULL;
	struct getopt_tables tables = {};
	int first = 1;
	int err = 0;
	int code;

	*command = named ?: &command_live;
	*options = options_new();
	if (named) {
		argc--;
		argv++;
	}

	getopt_tables_fill(&tables, *command);
	optind = 0;
	while (!err && (code = getopt_long(argc, argv, tables.letters, tables.longs, NULL)) != -1) {
		err = apply(*command, options, code, argv[first]);
		first = optind;
	}
	/* getopt_long() steps over a "--", and stops at anything else. */
	err = err ?: take_operands(*command, options, &argv[optind], optind > first);
	return err ?: check_combination(*command, options);
}
