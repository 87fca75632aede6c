// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/decode/task_names.h"

#include <inttypes.h>

#include "src/base/macros.h"
#include "src/base/text.h"
#include "src/host/vm_names.h"

/* Leaves room for what follows a name. */
enum { MAX_NAME_SIZE = REASON_NAME_SIZE - 24 };

/* KVM's and vhost's kernel threads have the VM's pid in their names, as in "kvm-pit/4711". */
static bool works_for(const struct process *task, pid_t victim)
{
	static const char *const prefixes[] = { "kvm-pit/", "vhost-" };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		const char *digits = after_prefix(task->comm, prefixes[i]);

		if (digits && strtol(digits, NULL, 10) == victim)
			return true;
	}
	return false;
}

static struct reason named(const char *description, uint32_t id, const char *text, const char *kind,
			   bool shows_id)
{
	struct reason reason = { .code = id, .description = description };
	char name[MAX_NAME_SIZE];

	printable_copy(name, sizeof(name), text);
	if (shows_id)
		snprintf(reason.name, sizeof(reason.name), "%s [%.8s %" PRIu32 "]", name, kind, id);
	else
		snprintf(reason.name, sizeof(reason.name), "%s%s[%.16s]", name, *name ? " " : "",
			 kind);
	return reason;
}

static struct reason name_process(const struct task_key *key, pid_t victim)
{
	const pid_t pid = (pid_t)key->id;
	struct process task;
	struct vm_names names;
	char folder[32];
	const bool is_alive = !process_read(pid, &task) &&
			      !strncmp(task.comm, key->comm, sizeof(key->comm) - 1);

	if (!is_alive)
		snprintf(task.comm, sizeof(task.comm), "%.*s", (int)sizeof(key->comm), key->comm);
	if (key->relation == TASK_IS_OWN || works_for(&task, victim))
		return named(TASK_OWN_THREAD, key->id, task.comm, "own thread", false);
	if (key->relation == TASK_OF_HOST && !(is_alive && process_has_guest_time(pid)))
		return named(TASK_HOST_TASK, key->id, task.comm, "host", true);
	if (!is_alive)
		return named(TASK_VM, key->id, task.comm, "VM", true);
	snprintf(folder, sizeof(folder), "/proc/%d", pid);
	vm_names_read(&names, folder, &task);
	return named(TASK_VM, key->id, names.name, "VM", true);
}

struct reason task_name(const struct task_key *key, pid_t victim)
{
	char vcpu[24];

	if (key->relation == TASK_IS_IDLE)
		return named(TASK_IDLE_CPU, 0, "", "idle CPU", false);
	if (key->relation == TASK_IS_QUOTA)
		return named(TASK_CPU_QUOTA, 0, "", "CPU quota", false);
	if (key->relation != TASK_IS_SIBLING)
		return name_process(key, victim);
	snprintf(vcpu, sizeof(vcpu), "vCPU %" PRIu32, (uint32_t)key->id);
	return named(TASK_OWN_VCPU, key->id, vcpu, "same VM", false);
}
