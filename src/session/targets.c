// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/session/targets.h"

#include <string.h>

#include "src/base/array.h"
#include "src/base/log.h"
#include "src/base/printable.h"
#include "src/host/process.h"
#include "src/host/vm_scan.h"

static int list_process(struct targets *targets, const struct process *process)
{
	struct process_id *added = array_push(targets->listed, targets->nr_listed);

	if (!added)
		return fail_no_memory();
	*added = process->id;
	return 0;
}

static int list_pids(struct targets *targets, const struct id_list *pids)
{
	struct process process;
	int err = 0;

	for (size_t i = 0; i < pids->nr_ranges && !err; i++) {
		err = process_find((pid_t)pids->ranges[i].first, &process);
		err = err ?: list_process(targets, &process);
	}
	return err;
}

/* BPF knows no names. It can spare the VMs that have another one now; the view hides the rest. */
static int list_other_names(struct targets *targets, const struct selection *selection)
{
	int err = vm_scan_host(&targets->at_start);

	for (size_t i = 0; i < targets->at_start.nr_processes && !err; i++) {
		const struct vm_process *found = &targets->at_start.processes[i];
		struct process process;

		if (!selection_has_vm(selection, found->pid, found->name) &&
		    !process_read(found->pid, &process))
			err = list_process(targets, &process);
	}
	return err;
}

int targets_resolve(struct targets *targets, const struct options *options)
{
	const struct selection *selection = &options->view.selection;

	*targets = (struct targets){ .scope = SCOPE_ALL_BUT_LISTED };
	if (selection->pids.nr_ranges) {
		targets->scope = SCOPE_LISTED;
		return list_pids(targets, &selection->pids);
	}
	if (options->command && !options->wants_all) {
		targets->scope = SCOPE_DESCENDANTS;
		return 0;
	}
	return selection->vm_names.nr_names ? list_other_names(targets, selection) : 0;
}

void targets_free(struct targets *targets)
{
	free(targets->listed);
	free(targets->at_start.processes);
	*targets = (struct targets){};
}

const char *targets_describe(const struct targets *targets, const struct options *options)
{
	static const char *const whose[] = {
		[SCOPE_ALL_BUT_LISTED] = "all VMs",
		[SCOPE_LISTED] = "the given processes",
		[SCOPE_DESCENDANTS] = "the command's VMs",
	};

	return options->view.selection.vm_names.nr_names ? "the named VMs" : whose[targets->scope];
}

static void warn_if_no_vm(pid_t pid)
{
	char comm[VM_NAME_SIZE];
	struct vm_process found;
	struct process process;

	if (vm_scan_process(pid, &found) || process_read(pid, &process))
		return;
	printable_copy(comm, sizeof(comm), process.comm);
	warning("process %d (%s) has no KVM VM yet; waiting for one (a QEMU uses KVM only with -accel kvm)",
		pid, comm);
}

static void warn_if_no_such_name(const struct vm_list *list, const char *name)
{
	for (size_t i = 0; i < list->nr_processes; i++)
		if (!strcmp(list->processes[i].name, name))
			return;
	warning("no VM named '%s' was found; waiting for one ('kvmstat-bpf list' shows the names)",
		name);
}

void targets_warn_of_absent(const struct targets *targets, const struct options *options)
{
	const struct name_list *names = &options->view.selection.vm_names;

	for (size_t i = 0; targets->scope == SCOPE_LISTED && i < targets->nr_listed; i++)
		warn_if_no_vm((pid_t)targets->listed[i].pid);
	for (size_t i = 0; targets->scope == SCOPE_ALL_BUT_LISTED && i < names->nr_names; i++)
		warn_if_no_such_name(&targets->at_start, names->names[i]);
}
