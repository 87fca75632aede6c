// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The live report, from files. */
#include "src/base/log.h"
#include "src/commands/command.h"
#include "src/commands/report/timeline.h"
#include "src/files/tables.h"

static int run(const struct options *options)
{
	if (!options->nr_files)
		return fail_usage("'report' needs a file; name one, or - for standard input");
	return options->wants_heatmap || options->wants_svg ? timeline_print(options) :
							      tables_print(options);
}

const struct command command_report = {
	.name = "report",
	.usage = "report [OPTIONS] FILE...",
	.summary = "Print the report from recordings or perf's files; needs no privilege.",
	.examples = "  kvmstat-bpf report before.kvmstat --by vm --percentiles\n"
		    "  kvmstat-bpf report /var/log/exits.* --from 14:30 --to 14:45 -i 1m\n"
		    "  kvmstat-bpf report perf.data.guest --event mmio --histogram\n"
		    "  kvmstat-bpf report before.kvmstat --no-idle --heatmap --svg >latency.svg\n",
	.sections = SECTION_WHICH | SECTION_INTERVAL | SECTION_WHEN | SECTION_FILES |
		    SECTION_ORDER | SECTION_HOW | SECTION_FORMAT | SECTION_HEATMAP | SECTION_GUEST |
		    SECTION_GENERAL,
	.run = run,
};
