/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The collector's callbacks: to hand single exits and events to "trace", and to decode keys. */
#pragma once

#include "bpf/shared/extended_layout.h"
#include "src/model/reason.h"
#include "src/model/stats.h"
#include "src/model/vm.h"

/* One slow exit, or one slow event within an exit. All that it points to is borrowed. */
struct slow_exit {
	uint64_t end_realtime_ns;
	const struct vm *vm;
	uint32_t vcpu;
	const struct event *event;
	struct reason key;    /* the event's; for "vmexit", the same as the reason */
	struct reason reason; /* the exit's */
	uint64_t ns;
	struct breakdown_sums breakdown;
	uint64_t throttled_ns; /* by its VMM; "ns" lacks that if it was long enough for a pause */
	struct exit_info exit_info;
	bool has_qualification;	   /* not every architecture has one */
	const struct stack *stack; /* of its longest sleep; NULL if there is none */
};

/* One event with the trait SENDS_RECORDS. "trace" shows such events however short they are. */
struct traced_event {
	uint64_t realtime_ns;
	const struct vm *vm;
	uint32_t vcpu; /* or NO_VCPU */
	const struct event *event;
	struct reason key;
	const struct event_record *raw;
};

/* Each function returns 0 or a negative errno. "event" may be NULL. */
struct trace_handler {
	int (*slow_exit)(struct trace_handler *handler, const struct slow_exit *exit);
	int (*event)(struct trace_handler *handler, const struct traced_event *event);
};

/* Names the keys of the events with the trait IS_DECODED. src/decode/decoder.h implements it. */
struct key_namer {
	/* Called once, before attaching, with "vmexit" and the events that will be measured. */
	int (*start)(struct key_namer *namer, const struct event *exits,
		     const struct event *const *events, size_t nr_events);
	/* Adds the name of row @id to the event's name cache, and returns its key in the cache. */
	uint64_t (*name_key)(struct key_namer *namer, const struct event *event, struct vm *vm,
			     const struct row_id *id);
};
