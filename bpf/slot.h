/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Where a vCPU keeps its pending exit: a cache line that no other vCPU writes. */
#pragma once

#include "bpf/layout.h"

/* What exit_ns holds when it holds no time. */
enum {
	IN_GUEST,
	JUST_CLAIMED,
};

struct slot {
	struct row_key key; /* first, so that the hot path has its address at hand */
	__u64 owner;
	__u64 exit_ns;
	__u32 thread; /* on the classic path, the last to use it */
} __attribute__((aligned(64)));
