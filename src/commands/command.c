// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/command.h"

const struct command *const named_commands[] = {
	&command_list,
	&command_check,
	NULL,
};
