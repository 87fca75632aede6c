/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* An exit's code is its trap vector. */
#pragma once

#include "arch/hooks.h"
#include "bpf/compiler.h"

/* KVM had dealt with the exit before it traced it. */
#define PPC64_NO_TRAP 0U
/* A halt has no vector of its own: it is 0 from POWER9 on, and what ended the nap on POWER8. */
#define PPC64_CEDED 0x10000U
#define PPC64_NESTED 0x40000000U

static __always_inline __u32 arch_code(enum hook hook, __u64 trap, __u64 ceded)
{
	return ceded ? PPC64_CEDED : (__u32)trap;
}
