/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#pragma once

#include "src/cli/options.h"

struct command {
	const char *name;
	const char *usage;
	const char *summary;
	const char *examples;
	uint32_t sections;  /* of enum option_section */
	bool runs_programs; /* it takes "-- COMMAND" */
	/* Returns 0, a negative errno, or the exit status of a program that it ran. */
	int (*run)(const struct options *options);
	/* For one that parses the whole command line itself, if that is meant for it. */
	bool (*claims)(char *const *words);
	int (*run_words)(char *const *words);
};

/* What runs when no command is named. */
extern const struct command command_live;

/* The Makefile lists the folders beside this file, less those that the build leaves out. */
#define COMMAND(name) extern const struct command command_##name;
NAMED_COMMANDS
#undef COMMAND

/* NULL ends them. */
extern const struct command *const named_commands[];

/* Whether @name is a command that this build leaves out. */
bool command_is_omitted(const char *name);
