/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#pragma once

#include "src/cli/options.h"

/* Runs the live report and records it. Returns what a command does. */
int record_run(const struct options *options);
