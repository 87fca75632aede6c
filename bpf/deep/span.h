/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What a vCPU keeps of an event with keys that is under way. */
#pragma once

#include <stdbool.h>

#include "bpf/parts.h"

enum { RECENT_KEY_BITS = 4 };

/* It is valid while its event's bit is set in the slot's "marked". */
struct span {
	__u64 key;
	__u64 detail;
	__u64 begin_ns; /* on the unpaused clock */
	struct parts parts_before;
	__u32 serial; /* whose nr_own_rows it has */
	__u16 nr_own_rows;
	bool is_open;
	bool begins_at_exit; /* whose tracepoint may yet be to come, as on AMD's fast path */
	/* The indexes in "counters" of recent keys' rows. They outlast the span. */
	__u32 recent_rows[1 << RECENT_KEY_BITS];
};
