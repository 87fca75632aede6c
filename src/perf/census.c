// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/perf/census.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

#include "src/base/array.h"
#include "src/base/clock.h"
#include "src/base/log.h"

#define AFTERLIFE_NS NSEC_PER_SEC

/* The names of further ones are not kept. */
enum { MAX_PROCESSES = 1 << 18 };

struct process {
	uint32_t pid; /* first, so that a bare pid can stand for one */
	char name[COMM_SIZE + 1];
	bool is_dead;
	uint64_t death_ns;
	struct process *next_dead;
	struct vm *vm;
	struct vcpu *vcpus;
};

static int compare_pids(const void *left, const void *right)
{
	return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

static void process_free(void *node)
{
	struct process *process = node;

	for (struct vcpu *vcpu = process->vcpus, *next; vcpu; vcpu = next) {
		next = vcpu->sibling;
		free(vcpu);
	}
	vm_put(process->vm);
	free(process);
}

void census_free(struct census *census)
{
	tdestroy(census->processes, process_free);
}

static struct process *find_process(const struct census *census, uint32_t pid)
{
	struct process *const *found = tfind(&pid, &census->processes, compare_pids);

	return found ? *found : NULL;
}

static struct process *add_process(struct census *census, uint32_t pid)
{
	struct process *process = calloc(1, sizeof(*process));
	struct process **node;

	if (!process)
		return NULL;
	process->pid = pid;
	node = tsearch(process, &census->processes, compare_pids);
	if (!node) {
		free(process);
		return NULL;
	}
	census->nr_processes++;
	/* It is there already, but gcc's analyzer cannot tell. */
	return *node = process;
}

static void forget(struct census *census, struct process *process)
{
	struct process **link = &census->dead;

	while (process->is_dead && *link != process)
		link = &(*link)->next_dead;
	if (process->is_dead)
		*link = process->next_dead;
	for (const struct vcpu *vcpu = process->vcpus; vcpu; vcpu = vcpu->sibling)
		census->nr_vcpus--;
	if (process->vcpus)
		memset(census->recent, 0, sizeof(census->recent));
	tdelete(process, &census->processes, compare_pids);
	census->nr_processes--;
	process_free(process);
}

static bool is_at_rest(const struct process *process, uint64_t now_ns)
{
	for (const struct vcpu *vcpu = process->vcpus; vcpu; vcpu = vcpu->sibling)
		if (vcpu->last_ns + AFTERLIFE_NS > now_ns)
			return false;
	return process->death_ns + AFTERLIFE_NS <= now_ns;
}

static void note_death(struct census *census, struct process *process, uint64_t now_ns)
{
	if (!process->vcpus) {
		forget(census, process);
		return;
	}
	for (struct process *each = census->dead, *next; each; each = next) {
		next = each->next_dead;
		if (each != process && is_at_rest(each, now_ns))
			forget(census, each);
	}
	if (!process->is_dead) {
		process->is_dead = true;
		process->death_ns = now_ns;
		process->next_dead = census->dead;
		census->dead = process;
	}
}

int census_note(struct census *census, const struct sample *sample)
{
	struct process *process = find_process(census, sample->pid);
	const struct process *parent;

	if (sample->kind == SAMPLE_DEATH) {
		if (process)
			note_death(census, process, sample->ns);
		return 0;
	}
	if (sample->kind == SAMPLE_FORK && process) {
		forget(census, process);
		process = NULL;
	}
	if (!process && census->nr_processes >= MAX_PROCESSES)
		return 0;
	parent = sample->kind == SAMPLE_FORK ? find_process(census, (uint32_t)sample->first) : NULL;
	process = process ?: add_process(census, sample->pid);
	if (!process)
		return fail_no_memory();
	if (parent || sample->kind == SAMPLE_NAME)
		memcpy(process->name, parent ? parent->name : sample->name, COMM_SIZE);
	return 0;
}

static bool is_its(const struct vcpu *vcpu, const struct sample *sample)
{
	return vcpu->slot.thread == sample->thread &&
	       (sample->vcpu_id == NO_VCPU_ID || !vcpu->has_id || vcpu->id == sample->vcpu_id);
}

/*
 * A thread with no vCPU of this id has taken one over, or runs that of another VM in the process.
 * It gets the vCPU if that waits for this very hook.
 */
static struct vcpu *search(const struct process *process, const struct sample *sample)
{
	struct vcpu *latest = NULL;

	for (struct vcpu *vcpu = process->vcpus; vcpu; vcpu = vcpu->sibling)
		if (is_its(vcpu, sample) && (!latest || vcpu->last_ns > latest->last_ns))
			latest = vcpu;
	for (struct vcpu *vcpu = process->vcpus; vcpu && !latest; vcpu = vcpu->sibling)
		if (vcpu->has_id && vcpu->id == sample->vcpu_id &&
		    slot_is_in_guest(&vcpu->slot) == (sample->hook == HOOK_EXIT))
			latest = vcpu;
	return latest;
}

static struct vcpu *add_vcpu(struct census *census, struct process *process, uint32_t *last_vm_id)
{
	const char *name = *process->name ? process->name : "unknown";
	struct vcpu *vcpu;

	process->vm = process->vm ?: vm_new(++*last_vm_id, (pid_t)process->pid, name);
	vcpu = process->vm ? aligned_alloc(_Alignof(struct vcpu), sizeof(*vcpu)) : NULL;
	if (!vcpu)
		return NULL;
	*vcpu = (struct vcpu){
		.slot.serial = ++census->last_serial,
		.process = process,
		.sibling = process->vcpus,
		.vm = process->vm,
	};
	process->vcpus = vcpu;
	census->nr_vcpus++;
	return vcpu;
}

static int find_or_add(struct census *census, const struct sample *sample, uint32_t *last_vm_id,
		       struct vcpu **vcpu)
{
	struct process *process = find_process(census, sample->pid);

	*vcpu = process ? search(process, sample) : NULL;
	if (*vcpu || (sample->hook != HOOK_EXIT && sample->hook != HOOK_ENTRY &&
		      sample->hook != HOOK_REENTRY))
		return 0;
	if (census->nr_vcpus == MAX_VCPUS)
		return -ENOSPC;
	process = process ?: add_process(census, sample->pid);
	*vcpu = process ? add_vcpu(census, process, last_vm_id) : NULL;
	return *vcpu ? 0 : fail_no_memory();
}

int census_find(struct census *census, const struct sample *sample, uint32_t *last_vm_id,
		struct vcpu **vcpu)
{
	struct vcpu **recent = &census->recent[sample->thread % NR_RECENT_VCPUS];
	int err = 0;

	*vcpu = *recent;
	if (!*vcpu || (*vcpu)->process->pid != sample->pid || !is_its(*vcpu, sample))
		err = find_or_add(census, sample, last_vm_id, vcpu);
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
