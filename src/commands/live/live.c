// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The live report, which runs when no command is named. */
#include "src/commands/commands.h"
#include "src/session/live_report.h"

static int live_run(const struct options *options)
{
	struct live_report report = live_report_new(&options->output, &options->view);
	const int result = command_measure(options, session_spec_of(options), &report.ops);

	live_report_free(&report);
	return result;
}

const struct command command_live = {
	.name = "kvmstat-bpf",
	.usage = "[OPTIONS] [-- COMMAND...]",
	.summary =
		"Report why KVM guests exit, and how long each exit takes. With COMMAND, measure\n"
		"the VMs that it starts; with -a or -p as well, it only sets the duration.",
	.examples =
		"  sudo kvmstat-bpf -p 4711 -i 5                    one VM, every 5 seconds\n"
		"  sudo kvmstat-bpf --for 10 --by vm --no-idle      which VM is the busy one?\n"
		"  sudo kvmstat-bpf --vm web-1 --for 1m --histogram how slow is the tail?\n"
		"  sudo kvmstat-bpf -p 4711 --for 10 --breakdown    where does the time go?\n"
		"  sudo kvmstat-bpf --event mmio,ioport --names     which devices?\n"
		"  sudo kvmstat-bpf -i 1 --format json | jq .rows   for scripts\n"
		"  sudo kvmstat-bpf -- qemu-system-x86_64 ...       a boot, from its first exit\n",
	.options = OPTIONS(SELECTION_OPTIONS, SCHEDULE_OPTIONS, REPORT_OPTIONS, GUEST_OPTIONS,
			   KERNEL_OPTIONS),
	.operands = OPERANDS_PROGRAM,
	.run = live_run,
};
