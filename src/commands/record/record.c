// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The live report, with each interval also written to a file. */
#include "src/base/log.h"
#include "src/commands/commands.h"
#include "src/record/recorder.h"

static int run(const struct options *options)
{
	struct session_spec session = session_spec_of(options);
	struct recorder recorder;
	int result;

	if (!options->record.path)
		return fail_usage("'record' needs a file; name it with -o FILE");
	result = recorder_init(&recorder, &options->record, &options->output, &options->view,
			       &session);
	result = result ?: command_measure(options, session, &recorder.ops);
	if (result >= 0)
		recorder_print_summary(&recorder);
	recorder_free(&recorder);
	return result;
}

const struct command command_record = {
	.name = "record",
	.usage = "record -o FILE [OPTIONS] [-- COMMAND...]",
	.summary = "Store each interval of the live report, for 'report' and 'diff'.",
	.examples = "  sudo kvmstat-bpf record -o before.kvmstat --for 1m\n"
		    "  sudo kvmstat-bpf record -o boot.kvmstat --event vmexit,mmio -- ./start-vm\n"
		    "  sudo kvmstat-bpf record -q -o /var/log/exits --rotate 10M --keep 20\n",
	.options = OPTIONS(SELECTION_OPTIONS, SCHEDULE_OPTIONS, REPORT_OPTIONS, RECORD_OPTIONS,
			   GUEST_OPTIONS, KERNEL_OPTIONS),
	.operands = OPERANDS_PROGRAM,
	.run = run,
};
