/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Constants shared by the writer and the reader. See docs/reference/recording-format.md. */
#pragma once

#include <stdint.h>

#include "src/model/time_budget.h"

#define RECORDING_FORMAT "kvmstat-bpf"

enum {
	RECORDING_VERSION = 1,

	MAX_WINDOW_LOG = 23, /* the reader accepts zstd windows of up to 8 MiB */
	MAX_LINE_SIZE = 64 * 1024,
	MAX_INTERVAL_LINES = 1 << 23,
	MAX_INTERVAL_VMS = 1 << 17,
	MAX_INTERVAL_COUNTERS = 1 << 21,
};

#define MAX_INTERVAL_SIZE (UINT64_C(4) << 30)

/* Larger numbers are written as strings, as most readers of JSON would round them. */
#define MAX_PLAIN_NUMBER (UINT64_C(1) << 53)

/* The name of one of the NR_BUDGET_SUMS in the member "budget". */
static inline const char *recorded_budget_field(size_t part)
{
	return part == BUDGET_MEMORY_IN_HALT ? "memory_in_halt_ns" : budget_names[part].field;
}
