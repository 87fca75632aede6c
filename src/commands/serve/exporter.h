/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Keeps a ledger of what a collector counts, and tells it and its own state as metrics. */
#pragma once

#include "src/cli/options.h"
#include "src/collector/collector.h"
#include "src/commands/serve/ledger.h"

/* It must not move once it is set up. */
struct exporter {
	struct view_spec spec;
	const struct output *output;
	struct ledger ledger;
	uint32_t nr_bounds;
	/* The rest is set when it gets a collector, which it borrows. */
	struct collector *collector;
	const struct backend *backend;
	enum source_state state;
	uint64_t due_ns;
};

struct health {
	const char *state;
	const char *text;
	bool is_well;
};

/* Borrows @options. */
void exporter_init(struct exporter *exporter, const struct options *options);
void exporter_free(struct exporter *exporter);

int exporter_start(struct exporter *exporter, struct collector *collector,
		   const struct backend *backend);

/* In place of collector_tend(). Call it also when the monotonic clock reaches due_ns. */
int exporter_tend(struct exporter *exporter);

/* These two are up to date, and work without a collector. The caller frees @text in any case. */
int exporter_render(struct exporter *exporter, char **text, size_t *size);
int exporter_examine(struct exporter *exporter, const struct health **health);
