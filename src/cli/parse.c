// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "src/base/log.h"
#include "src/cli/command.h"

enum {
	MAX_OPTIONS = 128,
	OPERAND = 1,
	/* getopt_long() returns this plus the index for an option with no letter. */
	FIRST_LONG_ONLY = 256,
};

struct parser {
	const struct command *const *commands;
	const struct command *command;
	struct options *options;
	/* The command's options, and then the others', so that an error can say whose one is. */
	const struct option_spec *specs[MAX_OPTIONS];
	size_t nr_specs;
	struct option longs[MAX_OPTIONS + 1];
	char letters[sizeof("+:") + 2 * (size_t)MAX_OPTIONS];
};

const struct command *command_find(const struct command *const *commands, const char *name)
{
	for (const struct command *const *command = commands + 1; *command; command++)
		if (!strcmp((*command)->name, name))
			return *command;
	return NULL;
}

bool command_takes(const struct command *command, const struct option_spec *spec)
{
	for (const struct option_spec *const *own = command->options; own && *own; own++)
		if (*own == spec)
			return true;
	return false;
}

struct options *command_new_options(const struct command *command, const struct options *shared)
{
	size_t size = sizeof(*shared);
	struct options *options;

	for (const struct option_spec *const *spec = command->options; spec && *spec; spec++)
		size = MAX(size, (*spec)->struct_size);
	options = calloc(1, size);
	if (options)
		*options = *shared;
	return options;
}

static void parser_add(struct parser *parser, const struct option_spec *spec)
{
	const bool has_letter = spec->letter && !strchr(parser->letters, spec->letter);

	for (size_t i = 0; i < parser->nr_specs; i++)
		if (!strcmp(parser->specs[i]->name, spec->name))
			return;
	if (parser->nr_specs == MAX_OPTIONS)
		return;
	parser->longs[parser->nr_specs] = (struct option){
		.name = spec->name,
		.has_arg = spec->value_name ? required_argument : no_argument,
		.val = has_letter ? spec->letter : FIRST_LONG_ONLY + (int)parser->nr_specs,
	};
	parser->specs[parser->nr_specs++] = spec;
	if (has_letter)
		sprintf(strchr(parser->letters, '\0'), "%c%s", spec->letter,
			spec->value_name ? ":" : "");
}

static void parser_add_command(struct parser *parser, const struct command *command)
{
	for (const struct option_spec *const *spec = command->options; spec && *spec; spec++)
		parser_add(parser, *spec);
}

static const struct option_spec *find_spec(const struct parser *parser, int code)
{
	for (size_t i = 0; i < parser->nr_specs; i++)
		if (parser->longs[i].val == code)
			return parser->specs[i];
	return NULL;
}

/* A script that abbreviates would break on the day that a new option starts the same way. */
static bool is_abbreviated(const char *word, const struct option_spec *spec)
{
	return !strncmp(word, "--", 2) && strcspn(word + 2, "=") != strlen(spec->name);
}

static int fail_not_taken(const struct parser *parser, const struct option_spec *spec)
{
	const struct command *const *owner = parser->commands;
	const char *name = parser->command->name;

	if (parser->command != parser->commands[0])
		return fail_usage("'%s' does not take --%s; see 'kvmstat-bpf %s --help'", name,
				  spec->name, name);
	while (owner[1] && !command_takes(*owner, spec))
		owner++;
	return fail_usage("--%s belongs to a command; put '%s' before the options", spec->name,
			  (*owner)->name);
}

/* @code is what getopt_long() made of the argument @word. */
static int take_option(const struct parser *parser, int code, const char *word)
{
	const bool is_malformed = code == '?' || code == ':';
	const struct option_spec *spec = find_spec(parser, is_malformed ? optopt : code);

	if (code == OPERAND)
		return options_add_file(parser->options, optarg);
	if (!spec && optopt)
		return fail_usage("there is no option -%c; see 'kvmstat-bpf --help'", optopt);
	if (!spec)
		return fail_usage("there is no option %s; see 'kvmstat-bpf --help'", word);
	if (is_abbreviated(word, spec))
		return fail_usage("there is no option %s; did you mean --%s?", word, spec->name);
	if (!command_takes(parser->command, spec))
		return fail_not_taken(parser, spec);
	if (code == ':')
		return fail_usage("%s needs a value; give it as --%s %s", word, spec->name,
				  spec->value_name);
	if (code == '?')
		return fail_usage("--%s takes no value; remove the '=' and what follows",
				  spec->name);
	return option_apply(spec, parser->options, optarg);
}

static int take_files(struct options *options, char *const *operands)
{
	int err = 0;

	while (*operands && !err)
		err = options_add_file(options, *operands++);
	return err;
}

static int take_operands(const struct parser *parser, char *const *operands, bool follow_dashes)
{
	const struct command *command = parser->command;

	if (command->operands == OPERANDS_FILES)
		return take_files(parser->options, operands);
	if (!*operands && !follow_dashes)
		return 0;
	if (command->operands == OPERANDS_NONE)
		return fail_usage("'%s' takes no arguments; see 'kvmstat-bpf %s --help'",
				  command->name, command->name);
	if (!*operands)
		return fail_usage("nothing follows '--'; name a program to run, or leave it out");
	if (!follow_dashes && command != parser->commands[0])
		return fail_usage("'%s' is no option; put '--' before a program to run", *operands);
	if (!follow_dashes && command_find(parser->commands, *operands))
		return fail_usage("'%s' must come before the options", *operands);
	if (!follow_dashes)
		return fail_usage(
			"there is no command '%s'; put '--' before a program to run, or see 'kvmstat-bpf --help'",
			*operands);
	parser->options->child_argv = operands;
	return 0;
}

static int check_combination(const struct command *command, const struct options *options)
{
	const struct selection *selection = &options->view.selection;

	if (selection->wants_all_vms && selection->pids.nr_ranges)
		return fail_usage("-a means every VM and -p means some; give only one of them");
	if (options->schedule.count && !options->schedule.interval_ns)
		return fail_usage("-c counts intervals; add -i INTERVAL, or use --for DURATION");
	if (options->output.format == &format_folded && !command_takes(command, &option_format))
		return fail_usage("--format: '%s' has no stacks to fold; use text or json",
				  command->name);
	/* A file may be from any architecture. */
	if (command->operands == OPERANDS_FILES)
		return 0;
	/* An architecture's first back end has all its events. */
	return selection_check_events(selection, arch_native()->backends[0], ARCH_NAME);
}

static int choose_summary(struct options *options)
{
	const struct output *output = &options->output;

	if (output->format != &format_text || options->view.grouping == BY_VCPU)
		return fail_usage(
			"--summary is text, with a line for each VM; leave out --format and --by vcpu");
	if (output->shows_percentiles || output->shows_histograms || output->shows_names ||
	    options->view.sort_key != sort_keys)
		return fail_usage(
			"--summary has its own columns and order; leave out --percentiles, --histogram, --names and -k");
	options->output.format = &format_summary;
	options->view.grouping = BY_VM;
	return 0;
}

int command_line_parse(const struct command *const *commands, int argc, char *const *argv,
		       const struct command **command, struct options **options)
{
	const struct command *named = argc > 1 ? command_find(commands, argv[1]) : NULL;
	const struct options defaults = options_default();
	struct parser parser = { .commands = commands, .command = named ?: commands[0] };
	int first = 1;
	int err = 0;
	int code;

	*command = parser.command;
	*options = parser.options = command_new_options(parser.command, &defaults);
	if (!parser.options)
		return fail_no_memory();
	if (named) {
		argc--;
		argv++;
	}
	/* Files may stand among the options. A program to run ends them. */
	parser.letters[0] = parser.command->operands == OPERANDS_FILES ? '-' : '+';
	parser.letters[1] = ':';
	parser_add_command(&parser, parser.command);
	for (const struct command *const *other = commands; *other; other++)
		parser_add_command(&parser, *other);

	optind = 0;
	while (!err && (code = getopt_long(argc, argv, parser.letters, parser.longs, NULL)) != -1) {
		err = take_option(&parser, code, argv[first]);
		first = optind;
	}
	/* getopt_long() steps over a "--", and stops at anything else. */
	err = err ?: take_operands(&parser, &argv[optind], optind > first);
	if (err || parser.options->wants_help || parser.options->wants_version)
		return err;
	/* A stack begins with its VM. */
	if (parser.options->output.format == &format_folded)
		parser.options->view.grouping = MAX(parser.options->view.grouping, BY_VM);
	err = parser.options->wants_summary ? choose_summary(parser.options) : 0;
	return err ?: check_combination(parser.command, parser.options);
}
