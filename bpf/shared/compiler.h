/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What headers that are compiled both for BPF and for the host need from the compiler. */
#pragma once

#include <linux/stddef.h>
#include <linux/types.h>
#include <stdbool.h>

#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif

/* Makes the compiler forget what it knows of a value, so that it keeps the code as written. */
#define opaque(variable) asm volatile("" : "+r"(variable))

/* Keeps the compiler from moving a load or a store across it. */
#define compiler_barrier() asm volatile("" ::: "memory")

#ifndef __noinline
#define __noinline __attribute__((noinline))
#endif
