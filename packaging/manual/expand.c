// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * expand ARCH <TEMPLATE: makes the man page or a completion script for the tool as it is built for
 * ARCH. A line that is one of the markers below gives way to what the tool's own tables say.
 */
#include <stdlib.h>
#include <string.h>

#include "src/base/file.h"
#include "src/base/log.h"
#include "src/base/macros.h"
#include "src/collector/programs.h"
#include "src/commands/commands.h"

static const struct arch *target;

/* NOLINTBEGIN(bugprone-macro-parentheses): @spec is declared here. */
#define for_each_option(spec, command)                                           \
	for (const struct option_spec *const *next_ = (command)->options, *spec; \
	     next_ && ((spec) = *next_); next_++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Those of all commands, each once. */
static const struct option_spec **all_options;
static size_t nr_options;

static bool is_collected(const struct option_spec *spec)
{
	for (size_t i = 0; i < nr_options; i++)
		if (all_options[i] == spec)
			return true;
	return false;
}

static void collect_section(const char *section)
{
	for (size_t i = 0; commands[i]; i++) {
		for_each_option(spec, commands[i]) {
			const struct option_spec **added;

			if (strcmp(spec->section, section) != 0 || is_collected(spec))
				continue;
			added = array_push(all_options, nr_options);
			if (!added)
				exit(fail(EXIT_FAILURE, "out of memory"));
			*added = spec;
		}
	}
}

/* By section, in the order in which the commands have those, but with SECTION_OTHER last. */
static void collect_options(void)
{
	for (size_t i = 0; commands[i]; i++)
		for_each_option(spec, commands[i])
			if (strcmp(spec->section, SECTION_OTHER) != 0)
				collect_section(spec->section);
	collect_section(SECTION_OTHER);
}

/* Roff reads a line that starts with a dot or a quote as a request, and prettifies the rest. */
static void man_text(const char *text)
{
	static const char *const escapes[256] = {
		['\\'] = "\\e",	 ['-'] = "\\-",	  ['\''] = "\\(aq",
		['`'] = "\\(ga", ['^'] = "\\(ha", ['~'] = "\\(ti",
	};

	for (const char *c = text; *c; c++) {
		const char *escape = escapes[(unsigned char)*c];

		if (*c == '.' && (c == text || c[-1] == '\n'))
			fputs("\\&", stdout);
		if (escape)
			fputs(escape, stdout);
		else
			putchar(*c);
	}
}

static void man_span(const char *before, const char *text, const char *after)
{
	fputs(before, stdout);
	man_text(text);
	fputs(after, stdout);
}

static void man_synopsis(void)
{
	for (size_t i = 0; commands[i]; i++) {
		fputs(i ? ".br\n" : "", stdout);
		man_span("\\fBkvmstat\\-bpf\\fR ", commands[i]->usage, "\n");
	}
}

static void man_commands(void)
{
	for (size_t i = 0; commands[i]; i++) {
		const struct command *command = commands[i];
		const char *separator = ".PP\nOptions:\n";

		man_span(".SS ", i ? command->name : "The live report", "\n");
		man_span("", command->summary, "\n");
		for_each_option(spec, command) {
			fputs(separator, stdout);
			man_span("\\fB\\-\\-", spec->name, "\\fR");
			separator = ",\n";
		}
		fputs(command->options ? ".\n" : "", stdout);
		man_span(".PP\n.EX\n", command->examples, ".EE\n");
	}
}

static void man_options(void)
{
	const char *title = "";

	for (size_t i = 0; i < nr_options; i++) {
		const struct option_spec *spec = all_options[i];

		if (strcmp(title, spec->section) != 0) {
			title = spec->section;
			man_span(".SS ", title, "\n");
		}
		puts(".TP");
		if (spec->letter)
			printf("\\fB\\-%c\\fR, ", spec->letter);
		man_span("\\fB\\-\\-", spec->name, "\\fR");
		if (spec->value_name)
			man_span(" \\fI", spec->value_name, "\\fR");
		man_span("\n", spec->help, "\n");
	}
}

static void print_sort_keys(void)
{
	for (const struct sort_key *key = sort_keys; key->name; key++)
		printf(" %s", key->name);
}

static void print_formats(void)
{
	for (const struct format *const *format = formats; *format; format++)
		printf(" %s", (*format)->name);
}

static void print_attach_modes(void)
{
	for (const struct attach_mode *const *mode = attach_modes; *mode; mode++)
		printf(" %s", (*mode)->name);
}

static void print_events(void)
{
	for (const struct event *const *event = target->backends[0]->events; *event; event++)
		printf(" %s", (*event)->name);
}

/* Each script has a function for every kind. The first row that fits an option wins. */
static const struct completer {
	const char *name; /* of the option, or of its value */
	const char *kind;
	void (*print_words)(void);
} completers[] = {
	{ .name = "pid", .kind = "pids" },
	{ .name = "vm", .kind = "vms" },
	{ .name = "cgroup", .kind = "cgroups" },
	{ .name = "PATH", .kind = "files" },
	{ .name = "FOLDER", .kind = "files" },
	{ .name = "FILE", .kind = "files" },
	{ .name = "KEY", .kind = "words", .print_words = print_sort_keys },
	{ .name = "FORMAT", .kind = "words", .print_words = print_formats },
	{ .name = "MODE", .kind = "words", .print_words = print_attach_modes },
	{ .name = "event", .kind = "items", .print_words = print_events },
};

/* The shell command that completes an option's value. */
static void print_completer(const struct option_spec *spec)
{
	fputs("_kvmstat_bpf_", stdout);
	for (size_t i = 0; i < ARRAY_SIZE(completers); i++) {
		const struct completer *completer = &completers[i];

		if (!strcmp(completer->name, spec->name) ||
		    !strcmp(completer->name, spec->value_name)) {
			fputs(completer->kind, stdout);
			if (completer->print_words)
				completer->print_words();
			return;
		}
	}
	fputs("words", stdout);
	if (!strchr(spec->value_name, '|'))
		return;
	putchar(' ');
	for (const char *c = spec->value_name; *c; c++)
		putchar(*c == '|' ? ' ' : *c);
}

static void bash_commands(void)
{
	for (size_t i = 0; commands[i]; i++) {
		printf("\t[%s]='", commands[i]->name);
		for_each_option(spec, commands[i])
			printf(" --%s", spec->name);
		for (size_t named = 1; !i && commands[named]; named++)
			printf(" %s", commands[named]->name);
		puts("'");
	}
}

/* Commands may describe one option in different words, as they do --format. */
static bool repeats_a_name(size_t index)
{
	for (size_t i = 0; i < index; i++)
		if (!strcmp(all_options[i]->name, all_options[index]->name))
			return true;
	return false;
}

static void bash_values(void)
{
	for (size_t i = 0; i < nr_options; i++) {
		const struct option_spec *spec = all_options[i];

		if (!spec->value_name || repeats_a_name(i))
			continue;
		putchar('\t');
		if (spec->letter)
			printf("-%c | ", spec->letter);
		printf("--%s) ", spec->name);
		print_completer(spec);
		puts(" ;;");
	}
}

/* For a field of a completion spec, in single quotes. */
static void zsh_text(const char *text)
{
	for (const char *c = text; *c; c++) {
		if (*c == '\'')
			fputs("'\\'", stdout);
		else if (strchr("\\[]:", *c))
			putchar('\\');
		putchar(*c == '\n' ? ' ' : *c);
	}
}

static void zsh_commands(void)
{
	for (size_t i = 1; commands[i]; i++) {
		printf("\t'%s:", commands[i]->name);
		zsh_text(commands[i]->summary);
		puts("'");
	}
}

static void zsh_option(const struct option_spec *spec)
{
	const bool has_value = spec->value_name;

	fputs("\t\t'*'", stdout);
	if (spec->letter)
		printf("{-%c%s,", spec->letter, has_value ? "+" : "");
	printf("--%s%s%s'[", spec->name, has_value ? "=" : "", spec->letter ? "}" : "");
	zsh_text(spec->help);
	putchar(']');
	if (has_value) {
		putchar(':');
		zsh_text(spec->value_name);
		fputs(": ", stdout);
		print_completer(spec);
	}
	puts("'");
}

static void zsh_options(void)
{
	for (size_t i = 0; commands[i]; i++) {
		printf("\t%s) specs=(\n", commands[i]->name);
		for_each_option(spec, commands[i])
			zsh_option(spec);
		if (commands[i]->operands == OPERANDS_FILES)
			puts("\t\t'*:file:_files'");
		puts("\t) ;;");
	}
}

static const struct marker {
	const char *line;
	void (*print)(void);
} markers[] = {
	{ "@MAN_SYNOPSIS@\n", man_synopsis }, { "@MAN_COMMANDS@\n", man_commands },
	{ "@MAN_OPTIONS@\n", man_options },   { "@BASH_COMMANDS@\n", bash_commands },
	{ "@BASH_VALUES@\n", bash_values },   { "@ZSH_COMMANDS@\n", zsh_commands },
	{ "@ZSH_OPTIONS@\n", zsh_options },
};

static void expand_line(const char *line)
{
	for (size_t i = 0; i < ARRAY_SIZE(markers); i++) {
		if (!strcmp(markers[i].line, line)) {
			markers[i].print();
			return;
		}
	}
	fputs(line, stdout);
}

int main(int argc, char **argv)
{
	char *line = NULL;
	size_t size = 0;

	target = argc == 2 ? arch_find(argv[1]) : NULL;
	if (!target)
		return fail(EXIT_FAILURE, "usage: expand ARCH <TEMPLATE");
	collect_options();
	while (getline(&line, &size, stdin) > 0)
		expand_line(line);
	free(line);
	free(all_options);
	return ferror(stdin) || stream_flush(stdout) ? EXIT_FAILURE : EXIT_SUCCESS;
}
