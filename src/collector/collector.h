/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The live source: starts the BPF programs, and turns what they count into intervals. */
#pragma once

#include "src/collector/programs.h"

#define SILENT_TRACEPOINTS \
	"vCPUs are running, but KVM's tracepoints never fire, as on some paravirtual back ends; measure on a host whose KVM runs on the CPU's own virtualization"

struct collector;

/*
 * Loads and attaches the programs, which do not count yet. It copies @plan, and borrows what that
 * points to. The caller frees @result even if it fails.
 */
int collector_load(const struct plan *plan, struct collector **result);
void collector_free(struct collector *collector);

/* Starts counting. A VM keeps the struct vm that it had in @replaced, which may be NULL. */
int collector_start(struct collector *collector, const struct collector *replaced);

/* Both in one, with nothing replaced. */
static inline int collector_new(const struct plan *plan, struct collector **result)
{
	return collector_load(plan, result) ?: collector_start(*result, NULL);
}

/* Fills the empty @interval with all that was counted since the last call. The caller frees it. */
int collector_read(struct collector *collector, struct interval *interval);

/*
 * The collector has work between intervals too, such as naming new VMs. Call collector_poll() when
 * its descriptor is readable, and when the monotonic clock reaches its due time.
 */
int collector_fd(const struct collector *collector);
uint64_t collector_due_ns(const struct collector *collector);
int collector_poll(struct collector *collector);

/* Ends counting, so that the next interval is the last. */
void collector_stop(struct collector *collector);

const struct plan *collector_plan(const struct collector *collector);
const struct programs *collector_programs(const struct collector *collector);

/* When counting began, on the monotonic clock. */
uint64_t collector_started_ns(const struct collector *collector);

/* Whether any vCPU, measured or not, has reached the programs. */
bool collector_has_seen_vcpus(const struct collector *collector);

/* For "trace": how many selected exits were slow enough, but were not sent. */
uint64_t collector_left_out(const struct collector *collector);

/* How full the maps were when they were last read. */
struct collector_fill {
	size_t rows;
	size_t max_rows;
	size_t keyed_rows; /* of the events other than "vmexit" */
	size_t max_keyed_rows;
	size_t vcpus;
	size_t max_vcpus;
};

struct collector_fill collector_fill(const struct collector *collector);

/* caveats.c has what the programs will get wrong on this host, or may, although they work. */
struct caveat {
	const char *name;
	/* Is not met, and then has a text, if the caveat holds here. */
	struct check_result (*check)(const struct programs *programs,
				     const struct backend *backend);
	bool is_warning; /* no report would show it, so every run warns of it */
};

/* A NULL name ends them. */
extern const struct caveat caveats[];

/* Whether the running kernel may be one that leaves some entries untraced. It reads tracefs. */
bool backend_has_blind_spot(const struct backend *backend);
