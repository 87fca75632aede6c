// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The live report, with each interval also written to a file. */
#include "src/base/log.h"
#include "src/commands/commands.h"
#include "src/counters/kernel/source.h"
#include "src/record/recorder.h"

static int run(const struct options *options)
{
	struct session_spec session = session_spec_of(options);
	struct kernel_counters counters = kernel_counters_new();
	struct recorder recorder;
	int result;

	if (!options->record.path)
		return fail_usage("'record' needs a file; name it with -o FILE");
	session.counters = options->output.shows_counters ? &counters.source : NULL;
	result = recorder_init(&recorder, &options->record, &options->output, &options->view,
			       &session);
	result = result ?: command_measure(options, session, &recorder.ops);
	if (result >= 0 && !options->source.is_quiet)
		recorder_print_summary(&recorder);
	recorder_free(&recorder);
	kernel_counters_free(&counters);
	return result;
}

const struct command command_record = {
	.name = "record",
	.usage = "record -o FILE [OPTIONS] [-- COMMAND...]",
	.summary = "Store each interval of the live report, for 'report' and 'diff'.",
	.examples = "  sudo kvmstat-bpf record -o before.kvmstat --for 1m\n"
		    "  sudo kvmstat-bpf record -o boot.kvmstat --event vmexit,mmio -- ./start-vm\n"
		    "  sudo kvmstat-bpf record -q -o /var/log/exits --rotate 10M --keep 20\n",
	.options = OPTIONS(SELECTION_OPTIONS, SCHEDULE_OPTIONS, REPORT_OPTIONS, &option_counters,
			   RECORD_OPTIONS, GUEST_OPTIONS, KERNEL_OPTIONS),
	.operands = OPERANDS_PROGRAM,
	.run = run,
};
