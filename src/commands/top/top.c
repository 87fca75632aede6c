// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* "top", the full-screen view of this host or of recordings. */
#include "src/commands/top/top.h"

#include <stdlib.h>
#include <unistd.h>

#include "src/commands/commands.h"
#include "src/commands/top/terminal.h"

struct top {
	struct log_buffer log;
	struct state state;
};

static int top_run(const struct options *options)
{
	struct top *top;
	int err;

	if (options->nr_files && options->source.attach_mode)
		return fail_usage(
			"--attach is for measuring this host; leave it out, or name no file");
	if (!options->nr_files && options->window.from.kind)
		return fail_usage(
			"--from is for recordings; name one, such as /var/lib/kvmstat-bpf");
	err = terminal_check();
	if (err)
		return err;
	top = calloc(1, sizeof(*top));
	if (!top)
		return fail_no_memory();

	top->log.defers_stderr = isatty(STDERR_FILENO);
	log_buffer_open(&top->log);
	err = (options->nr_files ? top_run_recorded : top_run_live)(options, &top->state,
								    &top->log);
	terminal_close();
	log_buffer_close();
	state_free(&top->state);
	free(top);
	return err;
}

const struct command command_top = {
	.name = "top",
	.usage = "top [OPTIONS] [FILE...]",
	.summary = "Watch VMs, vCPUs, reasons and their latencies on a full screen.",
	.examples =
		"  sudo kvmstat-bpf top                    every VM, each second; ? lists keys\n"
		"  sudo kvmstat-bpf top --no-idle -k total which VM costs the host most time?\n"
		"  sudo kvmstat-bpf top --vm web-1 -i 5    a longer memory for the heat map\n"
		"  kvmstat-bpf top /var/lib/kvmstat-bpf    follow what the service records\n"
		"  kvmstat-bpf top /var/lib/kvmstat-bpf --from 'yesterday 23:00'\n",
	.options = OPTIONS(SELECTION_OPTIONS, &option_interval, &option_from, &option_key,
			   &option_breakdown, &option_names, GUEST_OPTIONS, KERNEL_OPTIONS),
	.operands = OPERANDS_FILES,
	.run = top_run,
};
