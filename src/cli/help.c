// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <string.h>

#include "src/cli/command.h"

static void print_option(FILE *stream, const struct option_spec *spec)
{
	const char letter[] = { '-', spec->letter, ',', '\0' };
	char usage[40];

	snprintf(usage, sizeof(usage), "%3s --%s %s", spec->letter ? letter : "", spec->name,
		 spec->value_name ?: "");
	fprintf(stream, strlen(usage) > 23 ? "  %s\n%26s%s\n" : "  %-23s%1s%s\n", usage, "",
		spec->help);
}

void help_print(FILE *stream, const struct command *const *commands, const struct command *command)
{
	const char *section = "";

	fprintf(stream, "Usage: kvmstat-bpf %s\n\n%s\n", command->usage, command->summary);
	for (const struct option_spec *const *spec = command->options; spec && *spec; spec++) {
		if (strcmp(section, (*spec)->section) != 0)
			fprintf(stream, "\n%s:\n", (*spec)->section);
		section = (*spec)->section;
		print_option(stream, *spec);
	}
	if (command == commands[0] && commands[1]) {
		fputs("\nOther commands:\n", stream);
		for (const struct command *const *other = commands + 1; *other; other++)
			fprintf(stream, "  %-7s %s\n", (*other)->name, (*other)->summary);
	}
	fprintf(stream, "\nExamples:\n%s", command->examples);
}
