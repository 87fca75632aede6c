// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/cli/help.h"

#include <string.h>

const char *help_section_title(enum option_section section)
{
	if (section == SECTION_WHICH)
		return "Which exits";
	if (section & (SECTION_INTERVAL | SECTION_WHEN) || section == SECTION_FILES)
		return "When";
	if (section &
	    (SECTION_ORDER | SECTION_HOW | SECTION_FORMAT | SECTION_HEATMAP | SECTION_DIFF))
		return "How";
	if (section == SECTION_RECORD)
		return "Recording";
	if (section & (SECTION_GUEST | SECTION_PROFILE))
		return "Guest code";
	if (section == SECTION_TRACE)
		return "Single exits";
	if (section == SECTION_SERVE)
		return "Metrics";
	return "Other";
}

static void print_option(FILE *stream, const struct option_spec *spec)
{
	const char letter[] = { '-', spec->letter, ',', '\0' };
	char usage[40];

	snprintf(usage, sizeof(usage), "%3s --%s %s", spec->letter ? letter : "", spec->name,
		 spec->value_name ?: "");
	fprintf(stream, strlen(usage) > 23 ? "  %s\n%26s%s\n" : "  %-23s%1s%s\n", usage, "",
		spec->help);
}

static void print_options(FILE *stream, const struct command *command)
{
	const char *title = "";

	for (const struct option_spec *spec = option_specs; spec->name; spec++) {
		if (!(spec->section & command->sections))
			continue;
		if (strcmp(title, help_section_title(spec->section)) != 0) {
			title = help_section_title(spec->section);
			fprintf(stream, "\n%s:\n", title);
		}
		print_option(stream, spec);
	}
}

void help_print(FILE *stream, const struct command *command)
{
	fprintf(stream, "Usage: kvmstat-bpf %s\n\n%s\n", command->usage, command->summary);
	print_options(stream, command);
	if (command == &command_live) {
		fputs("\nOther commands:\n", stream);
		for (const struct command *const *other = named_commands; *other; other++)
			fprintf(stream, "  %-7s %s\n", (*other)->name, (*other)->summary);
	}
	fprintf(stream, "\nExamples:\n%s", command->examples);
}
