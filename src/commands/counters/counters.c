// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* "counters": KVM's own statistics as rates, or counts of its tracepoints. It times no exit. */
#include "src/base/log.h"
#include "src/commands/commands.h"
#include "src/counters/kernel/source.h"
#include "src/counters/print.h"

struct counters_options {
	struct options shared;
	const char *name_pattern;
	const char *tracepoint_pattern;
};

#define SECTION_COUNTERS "Which counters"

static const struct option_spec option_match = {
	"match", 0, SECTION_COUNTERS, "only those of these names, such as 'halt_*,pf_*'",
	OPTION_TEXT("PATTERN", struct counters_options, name_pattern)
};

static const struct option_spec option_tracepoints = {
	"tracepoints", 0, SECTION_COUNTERS, "count these of KVM's tracepoints, such as 'kvm_apic*'",
	OPTION_TEXT("PATTERN", struct counters_options, tracepoint_pattern)
};

struct counters_report {
	struct session_ops ops;
	const struct options *options;
	struct interval sum; /* what the next report covers */
};

static int on_begin(struct session_ops *ops, struct session *session)
{
	counters_begin(&container_of(ops, struct counters_report, ops)->options->output);
	return 0;
}

static int on_interval(struct session_ops *ops, struct session *session, struct interval *interval,
		       bool is_last)
{
	struct counters_report *report = container_of(ops, struct counters_report, ops);
	const struct options *options = report->options;
	int err = interval_merge(&report->sum, interval);

	if (err || session->loop.output_closed)
		return err;
	err = counters_report(&options->output, &report->sum, &options->view);
	if (!options->schedule.is_cumulative)
		interval_free(&report->sum);
	return err;
}

static int counters_run(const struct options *options)
{
	const struct counters_options *own = container_of(options, const struct counters_options,
							  shared);
	struct counters_report report = { .ops = { .begin = on_begin, .interval = on_interval },
					  .options = options };
	struct kernel_counters counters = kernel_counters_new();
	struct session_spec session = session_spec_of(options);
	int result;

	counters.source.is_alone = true;
	counters.name_pattern = own->name_pattern;
	counters.tracepoint_pattern = own->tracepoint_pattern;
	counters.keeps_zeros = true;
	session.counters = &counters.source;
	session.source.max_rows = 1;
	result = counters_check_format(&options->output) ?: session_run(&session, &report.ops);
	interval_free(&report.sum);
	kernel_counters_free(&counters);
	return result;
}

const struct command command_counters = {
	.name = "counters",
	.usage = "counters [OPTIONS] [-- COMMAND...]",
	.summary = "Show KVM's own statistics as rates, at no cost to an exit.",
	.examples =
		"  sudo kvmstat-bpf counters -i 1                  as kvm_stat -l does\n"
		"  sudo kvmstat-bpf counters --for 10 --by vm      page sizes, and why APICv is off\n"
		"  sudo kvmstat-bpf counters -i 5 --match 'halt_*' does halt polling pay?\n"
		"  sudo kvmstat-bpf counters --for 10 --tracepoints 'kvm_apic*'\n",
	.options = OPTIONS(&option_all, &option_pid, &option_vm, &option_cgroup, &option_vcpu,
			   &option_match, &option_tracepoints, SCHEDULE_OPTIONS, &option_by,
			   &option_top, &option_table_format, &option_verbose),
	.operands = OPERANDS_PROGRAM,
	.run = counters_run,
};
