/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A stack as the user sees it. */
#pragma once

#include "bpf/deep/layout.h"
#include "src/host/symbols.h"

struct frame {
	uint64_t address;
	const struct symbol *symbol; /* borrowed; NULL if unknown */
};

/* The innermost first. */
struct frames {
	struct frame items[MAX_FRAMES];
	size_t nr_items;
};

/* Starts at the scheduler, if @symbols show where that is. @stack may be NULL. */
struct frames frames_of(const struct stack *stack, const struct symbols *symbols);
