// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <stdlib.h>

#include "src/base/file.h"
#include "src/base/log.h"
#include "src/commands/commands.h"
#include "src/host/process.h"

static int list_run(const struct options *options)
{
	const struct output *output = &options->output;
	struct vm_list list;
	int err = vm_scan_host(&list);

	err = err ?: output->format->list(output, &list);
	err = err ?: stream_flush(output->stream);
	if (!err && list.nr_unreadable)
		warning("may not look into %zu processes, so VMs may be missing; run with sudo",
			list.nr_unreadable);
	free(list.processes);
	return err;
}

const struct command command_list = {
	.name = "list",
	.usage = "list [OPTIONS]",
	.summary = "List the processes that hold KVM VMs.",
	.examples = "  sudo kvmstat-bpf list --format json\n",
	.options = OPTIONS(&option_table_format),
	.run = list_run,
};
