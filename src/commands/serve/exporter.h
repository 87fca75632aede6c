/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Keeps a ledger of what a collector counts, and tells it and its own state as metrics. */
#pragma once

#include "src/collector/collector.h"
#include "src/commands/serve/registry.h"

/* It must not move once it is set up. */
struct exporter {
	struct view_spec spec;
	const struct output *output;
	struct registry registry;
	uint32_t nr_bounds;
	/* The rest is set when it gets a collector, which it borrows. */
	struct collector *collector;
	enum source_state state;
};

struct health {
	const char *state;
	const char *text;
	bool is_well;
};

/* Borrows @output and what @view points to. @nr_bounds is one that --buckets takes. */
void exporter_init(struct exporter *exporter, const struct view_spec *view,
		   const struct output *output, uint32_t nr_bounds);
void exporter_free(struct exporter *exporter);

/* The collector's plan needs this bucket_step, and the exporter's spec as its view. */
uint32_t exporter_bucket_step(const struct exporter *exporter);
int exporter_start(struct exporter *exporter, struct collector *collector);

/* For an interval that someone else has read from the collector. */
int exporter_add(struct exporter *exporter, const struct interval *interval);

/* These two are up to date, and work without a collector. The caller frees @text in any case. */
int exporter_render(struct exporter *exporter, char **text, size_t *size);
int exporter_health(struct exporter *exporter, const struct health **health);
