/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#pragma once

#include "src/commands/diff/changes.h"
#include "src/output/output.h"

/* @is_first among the events. */
int comparison_print(const struct output *output, const struct comparison *comparison,
		     bool is_first);
