/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* One exit, or one event within it, as "trace" shows it. All that it points to is borrowed. */
#pragma once

#include "arch/arch.h"
#include "bpf/inside/layout.h"
#include "src/model/stats.h"
#include "src/model/vm.h"

struct slow_exit {
	uint64_t end_realtime_ns;
	const struct vm *vm;
	uint32_t vcpu;
	const struct event *event;
	struct reason key;    /* the event's; for "vmexit", the same as the next */
	struct reason reason; /* the exit's */
	uint64_t ns;
	struct breakdown breakdown;
	struct site site;
	bool has_qualification;	   /* not every architecture has one */
	const struct stack *stack; /* of its longest sleep; NULL if there is none */
};

/* Returns 0 or a negative errno. */
typedef int slow_exit_handler(void *context, const struct slow_exit *exit);

/* One event that "trace" shows as it happens, whatever its time. */
struct single_note {
	uint64_t realtime_ns;
	const struct vm *vm;
	uint32_t vcpu; /* or NO_VCPU */
	const struct event *event;
	struct reason key;
	const struct note *raw;
};

typedef int single_note_handler(void *context, const struct single_note *note);
