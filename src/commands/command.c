// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/command.h"

#include <string.h>

#define COMMAND(name) &command_##name,

const struct command *const named_commands[] = {
	NAMED_COMMANDS NULL,
};

bool command_is_omitted(const char *name)
{
	static const char *const omitted[] = { OMITTED_COMMANDS NULL };

	for (const char *const *other = omitted; *other; other++)
		if (!strcmp(*other, name))
			return true;
	return false;
}
