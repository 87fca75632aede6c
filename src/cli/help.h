/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#pragma once

#include "src/commands/command.h"

void help_print(FILE *stream, const struct command *command);

/* Sections that follow each other may share a title. */
const char *help_section_title(enum option_section section);
