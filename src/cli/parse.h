/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#pragma once

#include "src/commands/command.h"

/* Finds the command and its options. The caller frees @options even if it fails. */
int cli_parse(int argc, char *const *argv, const struct command **command, struct options *options);
