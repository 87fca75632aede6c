/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reads what "perf kvm stat record" writes. */
#pragma once

#include "src/files/reading.h"

bool is_perfs(struct input *input);

/* Returns 0, READ_ENOUGH or a negative errno. */
int perf_read(struct reading *reading, struct input *input);
