// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/command.h"

#define COMMAND(name) &command_##name,

const struct command *const named_commands[] = {
	NAMED_COMMANDS NULL,
};
