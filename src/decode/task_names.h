/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Names the tasks that are the keys of the events "preempt" and "unmap". */
#pragma once

#include <string.h>

#include "bpf/shared/extended_layout.h"
#include "src/model/reason.h"
#include "src/model/vm_facts.h"

/* The descriptions of tasks. Recordings have them too. */
#define TASK_HOST_TASK "host task"
#define TASK_VM "VM"
#define TASK_OWN_VCPU "own vCPU"
#define TASK_OWN_THREAD "own thread"
#define TASK_IDLE_CPU "idle CPU"
#define TASK_CPU_QUOTA "CPU quota"

/*
 * Reads /proc. @victim is the pid of the VM that the task held up. The code is the task's id, and
 * the description says what it is to that VM.
 */
struct reason task_name(const struct task_key *key, pid_t victim);

static inline bool task_is(const struct reason *task, const char *description)
{
	return task->description && !strcmp(task->description, description);
}

/* Whether @task is the kvmstat-bpf that measured @facts. A plain recording has only its name. */
static inline bool task_is_measuring(const struct reason *task, const struct vm_facts *facts)
{
	if (facts->numbers[FACT_OWN_PID])
		return task_is(task, TASK_HOST_TASK) && task->code == facts->numbers[FACT_OWN_PID];
	return !strncmp(task->name, "kvmstat-bpf [host ", strlen("kvmstat-bpf [host "));
}
