/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The standings, in sentences. They follow the last event's table, and are left out after others. */
#pragma once

#include <stdio.h>

#include "src/model/view.h"

void guest_times_print(FILE *stream, const struct view *view);
void stuck_print(FILE *stream, const struct standing *standing);

/* A line for each vCPU that is stuck and each VM that was paused. Returns how many. */
size_t stalls_print(FILE *stream, const struct view *view);
