// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Keeps a measurement in a file. */
#include "src/recording/record.h"

#include "src/base/log.h"
#include "src/commands/command.h"

static int run(const struct options *options)
{
	if (!options->record.path)
		return fail_usage("'record' needs a file; name it with -o FILE");
	return record_run(options);
}

const struct command command_record = {
	.name = "record",
	.usage = "record -o FILE [OPTIONS] [-- COMMAND...]",
	.summary = "Store each interval of the live report, for 'report' and 'diff'.",
	.examples = "  sudo kvmstat-bpf record -o before.kvmstat --for 1m\n"
		    "  sudo kvmstat-bpf record -o boot.kvmstat --event vmexit,mmio -- ./start-vm\n"
		    "  sudo kvmstat-bpf record -q -o /var/log/exits --rotate 10M --keep 20\n",
	.sections = SECTION_WHICH | SECTION_INTERVAL | SECTION_WHEN | SECTION_ORDER | SECTION_HOW |
		    SECTION_FORMAT | SECTION_RECORD | SECTION_KERNEL | SECTION_GUEST |
		    SECTION_GENERAL,
	.runs_programs = true,
	.run = run,
};
