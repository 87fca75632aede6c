/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What a trace prints, in each of its formats. */
#pragma once

#include "src/commands/trace/frames.h"
#include "src/commands/trace/particulars.h"
#include "src/model/slow_exit.h"
#include "src/output/output.h"

struct printer {
	const struct trace_format *format;
	const struct output *output;
	const struct symbols *symbols; /* NULL without --stacks */
	bool has_only_notes;
	bool has_breakdown; /* the classic path has none */
};

/* Since the start. */
struct trace_totals {
	uint64_t nr_shown;
	uint64_t nr_left_out;
	uint64_t nr_dropped;
};

struct trace_format {
	void (*begin)(const struct printer *printer); /* optional */
	int (*exit)(const struct printer *printer, const struct slow_exit *exit);

	int (*single)(const struct printer *printer, const struct single_note *note,
		      const struct particulars *particulars);
	/* These tell of the time that a snapshot covers, and only if there is something to tell. */
	int (*left_out)(const struct printer *printer, const struct snapshot *snapshot,
			uint64_t count);
	int (*dropped)(const struct printer *printer, const struct snapshot *snapshot);
	int (*stuck)(const struct printer *printer, const struct snapshot *snapshot,
		     const struct standing *standing);

	int (*end)(const struct printer *printer, const struct snapshot *last,
		   const struct trace_totals *totals);
};

extern const struct trace_format trace_text;
extern const struct trace_format trace_json;
