/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The values of the options that say which exits to measure. Each adds to what was given before. */
#pragma once

#include "src/cli/options.h"

int choose_pids(struct options *options, const char *value);
int choose_vcpus(struct options *options, const char *value);
int choose_reasons(struct options *options, const char *value);
int choose_vm(struct options *options, const char *value);
int choose_cgroup(struct options *options, const char *value);
int choose_events(struct options *options, const char *value);
