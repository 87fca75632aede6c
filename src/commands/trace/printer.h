/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What "trace" prints, in each of its formats. */
#pragma once

#include "bpf/shared/extended_layout.h"
#include "src/commands/trace/record_fields.h"
#include "src/decode/symbols/kallsyms.h"
#include "src/model/traced.h"
#include "src/output/output.h"

struct frame {
	uint64_t address;
	const struct symbol *symbol; /* borrowed; NULL if unknown */
};

/* The innermost first. */
struct frames {
	struct frame items[MAX_FRAMES];
	size_t nr_items;
};

/* Symbolizes @stack, which may be NULL, and drops the tracing frames inside the scheduler. */
struct frames frames_of(const struct stack *stack, const struct symbols *symbols);

struct printer {
	const struct trace_output *format;
	const struct output *output;
	const struct symbols *symbols; /* NULL without --stacks */
	bool has_only_records;	       /* every event has the trait SENDS_RECORDS */
	bool has_breakdown;	       /* never in the classic attach mode */
};

/* Counts since the start of the trace. */
struct trace_totals {
	uint64_t nr_shown;
	uint64_t nr_left_out;
	uint64_t nr_dropped;
};

struct trace_output {
	void (*begin)(const struct printer *printer); /* optional */
	int (*exit)(const struct printer *printer, const struct slow_exit *exit);

	int (*event)(const struct printer *printer, const struct traced_event *traced,
		     const struct record_fields *record_fields);
	/* These four are called after an interval, only if there is something to report. */
	int (*left_out)(const struct printer *printer, const struct interval *interval,
			uint64_t count);
	int (*dropped)(const struct printer *printer, const struct interval *interval,
		       const struct snapshot *snapshot);
	int (*stuck)(const struct printer *printer, const struct interval *interval,
		     const struct vcpu_status *status);
	int (*throttled)(const struct printer *printer, const struct interval *interval,
			 const struct vcpu_status *status);

	int (*end)(const struct printer *printer, const struct interval *last,
		   const struct trace_totals *totals);
};

extern const struct trace_output trace_text;
extern const struct trace_output trace_json;
