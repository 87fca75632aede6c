// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/session/targets.h"

#include "src/base/cgroup_path.h"
#include "src/base/log.h"
#include "src/base/macros.h"
#include "src/base/text.h"
#include "src/host/process.h"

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

static int add_running(struct targets *targets, const struct selection *selection,
		       const struct vm_process *found)
{
	struct vm *vm = vm_new_labelled(0, found->pid, &found->names);
	struct process process;

	if (!vm)
		return fail_no_memory();
	targets->at_start[targets->nr_at_start++] = vm;
	if (selection_has_vm(selection, vm) || process_read(vm->pid, &process))
		return 0;
	return list_process(targets, &process);
}

/* BPF knows no names or cgroups. It can spare the other VMs of now; the view hides the rest. */
static int list_unwanted(struct targets *targets, const struct selection *selection)
{
	struct vm_list running;
	int err = vm_scan_host(&running);

	targets->at_start = calloc(running.nr_processes + 1, sizeof(struct vm *));
	if (!err && !targets->at_start)
		err = fail_no_memory();
	for (size_t i = 0; i < running.nr_processes && !err; i++)
		err = add_running(targets, selection, &running.processes[i]);
	free(running.processes);
	return err;
}

int targets_resolve(struct targets *targets, const struct selection *selection, bool has_child)
{
	*targets = (struct targets){ .scope = SCOPE_ALL_BUT_LISTED };
	if (selection->pids.nr_ranges) {
		targets->scope = SCOPE_LISTED;
		return list_pids(targets, &selection->pids);
	}
	if (has_child && !selection->wants_all_vms) {
		targets->scope = SCOPE_DESCENDANTS;
		return 0;
	}
	if (selection->vm_names.nr_names || selection->cgroups.nr_names)
		return list_unwanted(targets, selection);
	return 0;
}

void targets_free(struct targets *targets)
{
	free(targets->listed);
	for (size_t i = 0; i < targets->nr_at_start; i++)
		vm_put(targets->at_start[i]);
	free(targets->at_start);
	*targets = (struct targets){};
}

const char *targets_describe(const struct targets *targets, const struct selection *selection)
{
	static const char *const whose[] = {
		[SCOPE_ALL_BUT_LISTED] = "all VMs",
		[SCOPE_LISTED] = "the given processes",
		[SCOPE_DESCENDANTS] = "the command's VMs",
	};

	if (selection->vm_names.nr_names)
		return "the named VMs";
	return selection->cgroups.nr_names ? "the VMs in the given cgroups" : whose[targets->scope];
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

static bool any_matches(const struct targets *targets, const char *text,
			bool (*matches)(const struct vm *vm, const char *text))
{
	for (size_t i = 0; i < targets->nr_at_start; i++)
		if (matches(targets->at_start[i], text))
			return true;
	return false;
}

static void warn_if_no_such_name(const struct targets *targets, const char *name)
{
	if (targets->scope == SCOPE_ALL_BUT_LISTED && !any_matches(targets, name, vm_matches_name))
		warning("no VM named '%s' was found; waiting for one ('kvmstat-bpf list' shows the names)",
			name);
}

static void warn_if_empty_cgroup(const struct targets *targets, const char *path)
{
	if (any_matches(targets, path, vm_is_in_cgroup))
		return;
	if (cgroup_path_is_absent(path))
		warning("there is no cgroup '%s'; waiting for it (a path with a backslash needs quotes)",
			path);
	else if (targets->scope == SCOPE_ALL_BUT_LISTED)
		warning("no VM was found in cgroup '%s'; waiting for one ('kvmstat-bpf list' shows the cgroups)",
			path);
}

void targets_warn_of_absent(const struct targets *targets, const struct selection *selection)
{
	for (size_t i = 0; targets->scope == SCOPE_LISTED && !selection->follows_children &&
			   i < targets->nr_listed;
	     i++)
		warn_if_no_vm((pid_t)targets->listed[i].pid);
	for (size_t i = 0; i < selection->vm_names.nr_names; i++)
		warn_if_no_such_name(targets, selection->vm_names.names[i]);
	for (size_t i = 0; i < selection->cgroups.nr_names; i++)
		warn_if_empty_cgroup(targets, selection->cgroups.names[i]);
}
