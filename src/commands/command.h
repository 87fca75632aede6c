/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#pragma once

#include "src/cli/options.h"

struct command {
	const char *name;
	const char *usage;
	const char *summary;
	const char *examples;
	uint32_t sections; /* of enum option_section */
	/* Returns 0, a negative errno, or the exit status of a program that it ran. */
	int (*run)(const struct options *options);
};

/* What runs when no command is named. */
extern const struct command command_live;

extern const struct command command_list;
extern const struct command command_check;

/* NULL ends them. */
extern const struct command *const named_commands[];
