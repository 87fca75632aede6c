// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The live report, which runs when no command is named. */
#include <sys/param.h>

#include "src/base/file.h"
#include "src/base/number.h"
#include "src/commands/commands.h"
#include "src/session/live_report.h"

/* On a terminal, a report points to "why" if exits take this much of a VM's time, halts aside. */
enum { POINTER_PERCENT = 20 };

static int find_busiest_vm(const struct interval *interval, pid_t *pid, double *share)
{
	const struct view_spec spec = { .selection.omits_idle = true,
					.grouping = BY_VM,
					.sort_key = sort_keys };
	struct view view;
	const int err = view_build(&view, interval, 0, &spec);

	for (size_t i = 0; !err && view.snapshot->event->kind == EVENT_VMEXIT && i < view.nr_groups;
	     i++) {
		const struct vm *vm = view.groups[i].vm;
		const double own = percent(view.groups[i].total_ns, interval->duration_ns) /
				   MAX(vm->nr_vcpus, 1);

		if (own > *share && !vm->has_ended) {
			*share = own;
			*pid = vm->pid;
		}
	}
	view_free(&view);
	return err;
}

static int report_with_pointer(struct session_ops *ops, struct session *session,
			       struct interval *interval, bool is_last)
{
	const struct live_report *report = container_of(ops, struct live_report, ops);
	double share = 0;
	pid_t pid = 0;
	const int err = find_busiest_vm(interval, &pid, &share) ?:
				live_report_add(ops, session, interval, is_last);

	if (err || share < POINTER_PERCENT)
		return err;
	fprintf(report->output->stream,
		"Exits take %.0f%% of a VM's time. For the cause, run: kvmstat-bpf why -p %d\n%s",
		MIN(share, 100), pid, is_last ? "" : "\n");
	return stream_flush(report->output->stream);
}

static int live_run(const struct options *options)
{
	struct live_report report = live_report_new(&options->output, &options->view);
	struct session_spec session = session_spec_of(options);
	int result;

	session.view = output_source_view(&options->output, &options->view);
	if (options->output.format == &format_text && options->output.is_terminal &&
	    command_find(commands, "why"))
		report.ops.interval = report_with_pointer;
	result = command_measure(options, session, &report.ops);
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
		"  sudo kvmstat-bpf -i 5 --summary                  which VM is the busy one?\n"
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
