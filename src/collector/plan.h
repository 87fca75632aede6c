/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* From what the user asked for to the tracepoints, the settings and the maps that it takes. */
#pragma once

#include "arch/arch.h"
#include "bpf/layout.h"
#include "src/collector/finding.h"
#include "src/model/selection.h"
#include "src/model/slow_exit.h"

struct attach_path;

/* For "trace", which sends single exits in place of counting them. */
struct slow_spec {
	bool is_on;
	bool counts_too; /* and leaves them unsplit */
	bool has_stacks;
	uint32_t per_second; /* at most, from each vCPU */
	uint64_t min_ns;
	/* Tending and taking hand each selected exit to the handler, and fail if it does. */
	const struct selection *selection;
	slow_exit_handler *handle;
	single_note_handler *handle_note; /* may be NULL */
	void *context;
};

/* For the decoded events. It returns the key of a name, which it has put in the event's glossary. */
struct key_namer {
	uint64_t (*name_key)(struct key_namer *namer, const struct event *event,
			     const struct vm *vm, const struct row_id *key);
};

struct plan {
	const struct backend *backend;
	const struct event *exits; /* "vmexit", whether or not it is among the events */
	const struct event *events[NR_EVENT_KINDS];
	size_t nr_events;
	const struct attach_path *path; /* NULL for the first that works */
	enum scope scope;
	const struct process_id *listed;
	size_t nr_listed;
	uint32_t max_rows; /* 0 for enough for 4 busy vCPUs on each CPU */
	bool times_whole_exits;
	bool needs_breakdown; /* "trace" has it in any case, if the path does */
	struct slow_spec slow;
	struct key_namer *namer;
	bool is_verbose; /* shows libbpf's log */
};

/* That of a plain report on every VM. */
struct plan plan_for_exits(const struct backend *backend);

/* Where one of its events is in its list. */
size_t plan_place_of(const struct plan *plan, enum event_kind kind);

/* What a row of the kernel's is keyed by in a snapshot. */
uint64_t plan_key_of(const struct plan *plan, const struct vm *vm, const struct row_id *key);

uint32_t plan_max_rows(const struct plan *plan);

/* Says why @path cannot carry it out, if so. */
struct finding plan_examine(const struct plan *plan, const struct attach_path *path);

/* All but the places of the fields. */
struct config plan_config(const struct plan *plan, const struct attach_path *path);

/* Returns NULL for a hook that is not needed. */
const struct tracepoint *plan_tracepoint(const struct plan *plan, const struct attach_path *path,
					 enum hook hook);

/* How many entries a map needs, or 0 if no program that is loaded comes to use it. */
struct map_size {
	const char *name;
	uint32_t nr_entries;
};

enum { NR_SIZED_MAPS = 15 };

struct map_sizes {
	struct map_size maps[NR_SIZED_MAPS];
};

struct map_sizes plan_map_sizes(const struct plan *plan, const struct config *config,
				uint32_t nr_slots);
