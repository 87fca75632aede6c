/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What a command is, and how its command line is parsed and explained. */
#pragma once

#include "src/cli/options.h"

enum operands {
	OPERANDS_NONE,
	OPERANDS_FILES,
	OPERANDS_PROGRAM, /* after "--" */
};

struct command {
	const char *name;
	const char *usage;
	const char *summary;
	const char *examples;
	const struct option_spec *const *options; /* made by OPTIONS(), in the order of the help */
	enum operands operands;
	/* Returns 0, a negative errno, or the exit status of a program that it ran. */
	int (*run)(const struct options *options);

	/* A dialect of another tool has these in place of the last three, and parses for itself. */
	bool (*claims)(char *const *words);
	int (*run_words)(char *const *words);
};

/* Below, a table of @commands begins with the one that runs if none is named, and ends with NULL. */

/* Returns NULL for an unknown name. */
const struct command *command_find(const struct command *const *commands, const char *name);

bool command_takes(const struct command *command, const struct option_spec *spec);

/*
 * Allocates the command's struct of options, with a shallow copy of @shared and zeros for its own.
 * Returns NULL if memory is out.
 */
struct options *command_new_options(const struct command *command, const struct options *shared);

/*
 * Finds the command, and sets *@options as command_new_options() does. Unless that is NULL, the
 * caller passes it to options_free() and free(), even if this fails.
 */
int command_line_parse(const struct command *const *commands, int argc, char *const *argv,
		       const struct command **command, struct options **options);

void help_print(FILE *stream, const struct command *const *commands, const struct command *command);
