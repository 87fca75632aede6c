// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/playback/coverage.h"

#include <sys/param.h>

#include "src/base/log.h"
#include "src/base/macros.h"

void coverage_free(struct coverage *coverage)
{
	free(coverage->spans);
	*coverage = (struct coverage){};
}

int coverage_add(struct coverage *coverage, struct covered_span span, uint64_t *overlap_ns)
{
	struct covered_span joined = span;
	struct covered_span *added;

	*overlap_ns = 0;
	while (coverage->nr_spans &&
	       coverage->spans[coverage->nr_spans - 1].end_ns > span.start_ns) {
		const struct covered_span last = coverage->spans[--coverage->nr_spans];
		const uint64_t start_ns = MAX(last.start_ns, span.start_ns);
		const uint64_t end_ns = MIN(last.end_ns, span.end_ns);

		if (last.has_many_runs || last.run != span.run) {
			*overlap_ns += end_ns - MIN(start_ns, end_ns);
			joined.has_many_runs = true;
		}
		joined.start_ns = MIN(joined.start_ns, last.start_ns);
		joined.end_ns = MAX(joined.end_ns, last.end_ns);
	}
	added = array_push(coverage->spans, coverage->nr_spans);
	if (!added)
		return fail_no_memory();
	*added = joined;
	return 0;
}
