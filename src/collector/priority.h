/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * While a thread is in a system call on a BPF map, the kernel skips every classic program on its
 * CPU, even if the thread has been preempted. So we make those calls at the lowest real-time
 * priority, where no ordinary vCPU can preempt us. The rest of our work stays at the usual
 * priority.
 */
#pragma once

#include <stdbool.h>

/* Turns the next two on, for this process. It takes CAP_SYS_NICE, or priority_keep_right(). */
void priority_enable(void);

/* These nest, and do nothing if we lack the right or have another policy than the usual one. */
void priority_raise(void);
void priority_restore(void);

/* Raises RLIMIT_RTPRIO, which a child would inherit. Call it before dropping the capabilities. */
void priority_keep_right(void);

/* Yields the value of @call. */
#define with_priority(call)                 \
	({                                  \
		priority_raise();           \
		const int result_ = (call); \
		priority_restore();         \
		result_;                    \
	})
