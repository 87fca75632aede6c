/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Reads the kernel's names for exit reasons and other codes from the __print_symbolic() tables in
 * tracepoint format files. They cover codes that are newer than the tables in arch/.
 */
#pragma once

#include "src/host/tracefs.h"
#include "src/model/reason.h"

/* Twice as many as any kernel has. */
enum { MAX_KERNEL_NAMES = 512 };

struct kernel_name {
	uint32_t code;
	char text[REASON_NAME_SIZE]; /* printable */
};

struct kernel_names {
	struct kernel_name items[MAX_KERNEL_NAMES];
	size_t nr_items;
};

/* Appends the names in the __print_symbolic() table of @event that @wanted selects. */
void kernel_names_add(struct kernel_names *names, const struct tep_event *event,
		      struct symbol_source wanted);

/*
 * Returns a copy of @event with the kernel's names added for the codes that its table lacks, or
 * NULL if out of memory. @events is tracefs's events folder, or NULL; unreadable files are skipped.
 * A copy of "irq" also gets each IRQ's current handlers, and a copy of an IS_DECODED event gets an
 * empty name cache.
 */
struct event *named_event_new(const struct event *event, const char *events);
void named_event_free(struct event *event);
