/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Sums a collector's intervals in a registry, and renders that and its own state as metrics. */
#pragma once

#include "src/collector/collector.h"
#include "src/commands/serve/registry.h"

/* Must not be moved after exporter_init(), as the registry points to "spec". */
struct exporter {
	struct view_spec spec;
	const struct output *output;
	struct registry registry;
	uint32_t nr_bounds;
	/* With --record, each interval is also added here, and has rows and counters for each vCPU.
	 */
	struct interval *unrecorded;
	/* exporter_start() sets the rest. The collector is borrowed. */
	struct collector *collector;
	enum source_state state;
	bool has_blind_spot;
};

struct health {
	const char *state;
	const char *text;
	bool is_well;
};

/* Borrows @output and what @view points to. @nr_bounds must be a valid value of --buckets. */
void exporter_init(struct exporter *exporter, const struct view_spec *view,
		   const struct output *output, uint32_t nr_bounds);
void exporter_free(struct exporter *exporter);

/* The collector's plan needs this bucket_step, and the exporter's spec as its view. */
uint32_t exporter_bucket_step(const struct exporter *exporter);
int exporter_start(struct exporter *exporter, struct collector *collector);

/* Adds an interval that the session has read from the collector. It may change @interval. */
int exporter_add(struct exporter *exporter, struct interval *interval);

/* These two read the collector as needed, and also work without one. Always free @text. */
int exporter_render(struct exporter *exporter, char **text, size_t *size);
int exporter_health(struct exporter *exporter, const struct health **health);
