/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The table of commands, and what they share. Each folder beside this file is a command. */
#pragma once

#include "src/cli/command.h"
#include "src/session/session.h"

/* The Makefile lists the folders, less those that the build leaves out. */
#define COMMAND(name) extern const struct command command_##name;
COMMAND(live)
NAMED_COMMANDS
#undef COMMAND

/* The live report comes first, as it runs when no command is named. NULL ends them. */
extern const struct command *const commands[];

/* Fails with -EUSAGE if @name is a command that this build leaves out. */
int command_check_is_built(const char *name);

/* How one command runs another. That one gets @shared, and the defaults for its own options. */
int command_run(const char *name, const struct options *shared);

/* The session that the shared options ask for. A command may change it before it runs it. */
struct session_spec session_spec_of(const struct options *options);

/* The same for a command that reads files. It borrows from @options. */
struct playback_spec playback_spec_of(const struct options *options);

/* session_run(), with a decoder for the events that need one. */
int command_measure(const struct options *options, struct session_spec spec,
		    struct session_ops *ops);
