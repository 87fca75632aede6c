// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/files/perf/tasks.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "src/base/clock.h"
#include "src/base/log.h"
#include "src/base/macros.h"
#include "src/base/text.h"

#define DEAD_PROCESS_GRACE_NS NSEC_PER_SEC

/* The names of further processes are not kept. */
enum { MAX_PROCESSES = 1 << 18 };

struct perf_process {
	uint32_t pid; /* first, so that a pointer to a pid works as a search key */
	char name[COMM_SIZE + 1];
	bool is_dead;
	bool has_been_in_guest; /* as a thread, by its cycle samples */
	uint64_t death_ns;
	struct perf_process *previous_dead;
	struct perf_process *next_dead;
	struct vm *vm;
	struct perf_vcpu *vcpus;
};

static int compare_pids(const void *left, const void *right)
{
	return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

static void process_free(void *node)
{
	struct perf_process *process = node;

	for (struct perf_vcpu *vcpu = process->vcpus, *next; vcpu; vcpu = next) {
		next = vcpu->sibling;
		free(vcpu);
	}
	vm_put(process->vm);
	free(process);
}

void perf_tasks_free(struct perf_tasks *perf_tasks)
{
	tdestroy(perf_tasks->processes, process_free);
}

static struct perf_process *find_process(const struct perf_tasks *perf_tasks, uint32_t pid)
{
	struct perf_process *const *found = tfind(&pid, &perf_tasks->processes, compare_pids);

	return found ? *found : NULL;
}

static struct perf_process *add_process(struct perf_tasks *perf_tasks, uint32_t pid)
{
	struct perf_process *process = calloc(1, sizeof(*process));
	struct perf_process **node;

	if (!process)
		return NULL;
	process->pid = pid;
	node = tsearch(process, &perf_tasks->processes, compare_pids);
	if (!node) {
		free(process);
		return NULL;
	}
	perf_tasks->nr_processes++;
	/* tsearch() has stored it already, but gcc's analyzer cannot tell. */
	return *node = process;
}

static void unlink_dead(struct perf_tasks *perf_tasks, struct perf_process *process)
{
	struct perf_process *previous = process->previous_dead;
	struct perf_process *next = process->next_dead;

	if (!process->is_dead)
		return;
	*(previous ? &previous->next_dead : &perf_tasks->first_dead) = next;
	*(next ? &next->previous_dead : &perf_tasks->last_dead) = previous;
	process->is_dead = false;
}

static void append_dead(struct perf_tasks *perf_tasks, struct perf_process *process,
			uint64_t now_ns)
{
	struct perf_process *last;

	unlink_dead(perf_tasks, process);
	last = perf_tasks->last_dead;
	process->is_dead = true;
	process->death_ns = now_ns;
	process->previous_dead = last;
	process->next_dead = NULL;
	*(last ? &last->next_dead : &perf_tasks->first_dead) = process;
	perf_tasks->last_dead = process;
}

static void remove_process(struct perf_tasks *perf_tasks, struct perf_process *process)
{
	unlink_dead(perf_tasks, process);
	for (const struct perf_vcpu *vcpu = process->vcpus; vcpu; vcpu = vcpu->sibling)
		perf_tasks->nr_vcpus--;
	if (process->vcpus)
		memset(perf_tasks->recent, 0, sizeof(perf_tasks->recent));
	tdelete(process, &perf_tasks->processes, compare_pids);
	perf_tasks->nr_processes--;
	process_free(process);
}

static bool has_been_silent(const struct perf_process *process, uint64_t now_ns)
{
	for (const struct perf_vcpu *vcpu = process->vcpus; vcpu; vcpu = vcpu->sibling)
		if (vcpu->last_ns + DEAD_PROCESS_GRACE_NS > now_ns)
			return false;
	return true;
}

static void mark_dead(struct perf_tasks *perf_tasks, struct perf_process *process, uint64_t now_ns)
{
	if (!process->vcpus) {
		remove_process(perf_tasks, process);
		return;
	}
	append_dead(perf_tasks, process, now_ns);
	while (perf_tasks->first_dead->death_ns + DEAD_PROCESS_GRACE_NS <= now_ns) {
		if (has_been_silent(perf_tasks->first_dead, now_ns))
			remove_process(perf_tasks, perf_tasks->first_dead);
		else
			append_dead(perf_tasks, perf_tasks->first_dead, now_ns);
	}
}

int perf_tasks_update(struct perf_tasks *perf_tasks, const struct perf_sample *sample)
{
	struct perf_process *process = find_process(perf_tasks, sample->pid);
	const struct perf_process *parent;

	if (sample->kind == SAMPLE_DEATH) {
		if (process)
			mark_dead(perf_tasks, process, sample->ns);
		return 0;
	}
	if (sample->kind == SAMPLE_FORK && process) {
		remove_process(perf_tasks, process);
		process = NULL;
	}
	if (!process && perf_tasks->nr_processes >= MAX_PROCESSES)
		return 0;
	parent = sample->kind == SAMPLE_FORK ? find_process(perf_tasks, (uint32_t)sample->first) :
					       NULL;
	process = process ?: add_process(perf_tasks, sample->pid);
	if (!process)
		return fail_no_memory();
	if (parent || sample->kind == SAMPLE_NAME)
		memcpy(process->name, parent ? parent->name : sample->name, COMM_SIZE);
	return 0;
}

static bool vcpu_matches(const struct perf_vcpu *vcpu, const struct perf_sample *sample)
{
	return vcpu->slot.thread == sample->thread &&
	       (sample->vcpu_id == NO_VCPU_ID || !vcpu->has_id || vcpu->id == sample->vcpu_id);
}

/*
 * Prefers a vCPU that last ran on this thread. Otherwise, a vCPU with the same id has either moved
 * to this thread or belongs to another VM in the process. Take it as moved if its state fits the
 * hook: in the guest for an exit, and out of it for anything else.
 */
static struct perf_vcpu *find_vcpu(const struct perf_process *process,
				   const struct perf_sample *sample)
{
	struct perf_vcpu *latest = NULL;

	for (struct perf_vcpu *vcpu = process->vcpus; vcpu; vcpu = vcpu->sibling)
		if (vcpu_matches(vcpu, sample) && (!latest || vcpu->last_ns > latest->last_ns))
			latest = vcpu;
	for (struct perf_vcpu *vcpu = process->vcpus; vcpu && !latest; vcpu = vcpu->sibling)
		if (vcpu->has_id && vcpu->id == sample->vcpu_id &&
		    slot_is_in_guest(&vcpu->slot) == (sample->hook == HOOK_EXIT))
			latest = vcpu;
	return latest;
}

static struct vm *vm_of(const struct perf_tasks *perf_tasks, struct perf_process *process,
			uint32_t *last_vm_id)
{
	if (!process->vm) {
		struct vm_names names = { .host = perf_tasks->host };

		printable_copy(names.name, sizeof(names.name),
			       *process->name ? process->name : "unknown");
		process->vm = vm_new_labelled(++*last_vm_id, (pid_t)process->pid, &names);
	}
	return process->vm;
}

/* Past MAX_PROCESSES, all that were never announced share the pid 0. */
static struct perf_process *find_or_add_process(struct perf_tasks *perf_tasks, uint32_t pid)
{
	struct perf_process *process = find_process(perf_tasks, pid);

	if (process)
		return process;
	pid = perf_tasks->nr_processes < MAX_PROCESSES ? pid : 0;
	return find_process(perf_tasks, pid) ?: add_process(perf_tasks, pid);
}

struct vm *perf_tasks_vm(struct perf_tasks *perf_tasks, uint32_t pid, uint32_t *last_vm_id)
{
	struct perf_process *process = find_or_add_process(perf_tasks, pid);

	return process ? vm_of(perf_tasks, process, last_vm_id) : NULL;
}

const char *perf_tasks_name(const struct perf_tasks *perf_tasks, uint32_t thread)
{
	const struct perf_process *task = find_process(perf_tasks, thread);

	return task ? task->name : "";
}

bool perf_tasks_note_vcpu_thread(struct perf_tasks *perf_tasks, uint32_t thread, bool is_in_guest)
{
	struct perf_process *task = is_in_guest ? find_or_add_process(perf_tasks, thread) :
						  find_process(perf_tasks, thread);

	if (task)
		task->has_been_in_guest |= is_in_guest;
	return is_in_guest || (task && task->has_been_in_guest);
}

static struct perf_vcpu *add_vcpu(struct perf_tasks *perf_tasks, struct perf_process *process,
				  uint32_t *last_vm_id)
{
	struct perf_vcpu *vcpu;

	vcpu = vm_of(perf_tasks, process, last_vm_id) ?
		       aligned_alloc(_Alignof(struct perf_vcpu), sizeof(*vcpu)) :
		       NULL;
	if (!vcpu)
		return NULL;
	*vcpu = (struct perf_vcpu){
		.slot.serial = ++perf_tasks->last_serial,
		.process = process,
		.sibling = process->vcpus,
		.vm = process->vm,
	};
	process->vcpus = vcpu;
	perf_tasks->nr_vcpus++;
	return vcpu;
}

static int find_or_add(struct perf_tasks *perf_tasks, const struct perf_sample *sample,
		       uint32_t *last_vm_id, struct perf_vcpu **vcpu)
{
	struct perf_process *process = find_process(perf_tasks, sample->pid);

	*vcpu = process ? find_vcpu(process, sample) : NULL;
	if (*vcpu || (sample->hook != HOOK_EXIT && sample->hook != HOOK_ENTRY &&
		      sample->hook != HOOK_REENTRY))
		return 0;
	if (perf_tasks->nr_vcpus == MAX_VCPUS && perf_tasks->first_dead &&
	    perf_tasks->first_dead != process)
		remove_process(perf_tasks, perf_tasks->first_dead);
	if (perf_tasks->nr_vcpus == MAX_VCPUS)
		return -ENOSPC;
	process = process ?: add_process(perf_tasks, sample->pid);
	*vcpu = process ? add_vcpu(perf_tasks, process, last_vm_id) : NULL;
	return *vcpu ? 0 : fail_no_memory();
}

int perf_tasks_find(struct perf_tasks *perf_tasks, const struct perf_sample *sample,
		    uint32_t *last_vm_id, struct perf_vcpu **vcpu)
{
	struct perf_vcpu **recent = &perf_tasks->recent[sample->thread % NR_RECENT_VCPUS];
	int err = 0;

	*vcpu = *recent;
	if (!*vcpu || (*vcpu)->process->pid != sample->pid || !vcpu_matches(*vcpu, sample))
		err = find_or_add(perf_tasks, sample, last_vm_id, vcpu);
	if (!*vcpu)
		return err;
	*recent = *vcpu;
	(*vcpu)->slot.thread = sample->thread;
	if (!(*vcpu)->has_id) {
		(*vcpu)->has_id = sample->vcpu_id != NO_VCPU_ID;
		(*vcpu)->id = (*vcpu)->has_id ? sample->vcpu_id : sample->thread & INT32_MAX;
	}
	return 0;
}
