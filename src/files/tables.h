/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#pragma once

#include "src/cli/options.h"

/* Prints the reports of the options' files. Returns what a command does. */
int tables_print(const struct options *options);
