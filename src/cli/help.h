/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#pragma once

#include "src/commands/command.h"

void help_print(FILE *stream, const struct command *command);
