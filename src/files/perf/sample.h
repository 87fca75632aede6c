/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The fixed-size form of a perf record, which is what gets sorted and paired. */
#pragma once

#include <stdint.h>

#include "bpf/shared/hooks.h"

enum sample_kind {
	SAMPLE_HOOK,   /* a tracepoint fired; "first" and "second" are two of its fields */
	SAMPLE_LOSS,   /* perf lost "first" samples */
	SAMPLE_CYCLES, /* "first" is the address, "second" the period, and "hook" the CPU's mode */
	/* These three are about processes, and in a file with cycle samples about threads too. */
	SAMPLE_NAME,
	SAMPLE_FORK, /* "first" is the parent's pid */
	SAMPLE_DEATH,
};

enum { COMM_SIZE = 16 };

#define NO_VCPU_ID UINT32_MAX
#define MAX_SAMPLE_NS (UINT64_MAX >> 2)

struct perf_sample {
	uint64_t ns;
	union {
		struct {
			uint64_t first;
			uint64_t second;
		};
		char name[COMM_SIZE]; /* need not end with a NUL */
	};
	uint32_t pid;
	uint32_t thread;
	uint32_t vcpu_id;
	uint16_t kind; /* enum sample_kind */
	uint16_t hook; /* enum hook */
};

/* Returns 0 to go on. Any other value stops the reading. */
typedef int sample_handler(void *context, const struct perf_sample *sample);
