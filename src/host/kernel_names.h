/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Our tables age, but a kernel's format files have its own names for the codes that it knows. */
#pragma once

#include "src/host/tracefs.h"
#include "src/model/reason.h"

/* Twice what any kernel has. */
enum { MAX_KERNEL_NAMES = 512 };

struct kernel_name {
	uint32_t code;
	char text[REASON_NAME_SIZE]; /* printable */
};

struct kernel_names {
	struct kernel_name items[MAX_KERNEL_NAMES];
	size_t nr_items;
};

void kernel_names_add(struct kernel_names *names, const struct tep_event *event,
		      struct symbol_source wanted);

/*
 * Returns a copy of @event whose table also has the kernel's names for the codes that it lacked,
 * or NULL if memory is out. @events is tracefs's folder, or NULL. What cannot be read adds nothing.
 * The copy of "irq" describes each IRQ by the handlers that it has now, and that of a decoded event
 * has an empty glossary.
 */
struct event *named_event_new(const struct event *event, const char *events);
void named_event_free(struct event *event);
