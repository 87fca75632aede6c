// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Counts KVM's tracepoints by thread, and gives the counts to the thread's VM and vCPU. */
#include "src/counters/kernel/source.h"

#include <bpf/bpf.h>
#include <glob.h>

#include "bpf/shared/counters_layout.h"
#include "src/base/log.h"
#include "src/collector/vcpu_table.h"
#include "src/host/tracefs.h"
#include "src/host/vm_names.h"

/* Last, as it uses what the others declare. */
#include "counters.skel.h"

enum { THREADS_PER_BATCH = 64 };

struct traced {
	char name[COUNTER_NAME_SIZE];
	char full_name[2 * COUNTER_NAME_SIZE];
	struct bpf_program *program;
	struct bpf_link *link;
};

/* @path is "kvm/kvm_exit/format". A pattern may have the system too, as in "kvm:kvm_exit". */
static int add_if_wanted(struct kernel_counters *counters, const char *path)
{
	const int system_length = (int)strcspn(path, "/");
	const char *name = path + system_length + 1;
	const int name_length = (int)strcspn(name, "/");
	struct traced traced = {};
	struct traced *added;
	char text[COUNTER_NAME_SIZE];

	snprintf(traced.name, sizeof(traced.name), "%.*s", name_length, name);
	snprintf(traced.full_name, sizeof(traced.full_name), "%.*s:%.*s", system_length, path,
		 name_length, name);
	if (!pattern_matches(counters->tracepoint_pattern, traced.name) &&
	    !pattern_matches(counters->tracepoint_pattern, traced.full_name))
		return 0;
	if (counters->nr_traced == MAX_TRACEPOINTS)
		return fail_usage("--tracepoints: more than %d match; give a narrower pattern",
				  MAX_TRACEPOINTS);
	snprintf(text, sizeof(text), "kvmstat_count_%04zo", counters->nr_traced);
	traced.program = bpf_object__find_program_by_name(counters->object->obj, text);
	bpf_program__set_autoload(traced.program, true);
	added = array_push(counters->traced, counters->nr_traced);
	if (!added)
		return fail_no_memory();
	*added = traced;
	return 0;
}

int tracepoints_prepare(struct kernel_counters *counters)
{
	const char *events = tracefs_events();
	glob_t formats = {};
	char pattern[128];
	int err = 0;

	if (!events)
		return fail(
			-ENOENT,
			"--tracepoints takes their names from tracefs; run 'sudo mount -t tracefs none /sys/kernel/tracing', and this with sudo");
	snprintf(pattern, sizeof(pattern), "%s/kvm*/*/format", events);
	glob(pattern, 0, NULL, &formats);
	for (size_t i = 0; i < formats.gl_pathc && !err; i++)
		err = add_if_wanted(counters, formats.gl_pathv[i] + strlen(events) + 1);
	globfree(&formats);
	if (!err && !counters->nr_traced)
		return fail_usage(
			"--tracepoints: KVM has none that matches; give a pattern such as 'kvm_pio' or 'kvm_apic*', or '*' for all");
	return err;
}

const char *tracepoints_name(const struct kernel_counters *counters, size_t place)
{
	return place < counters->nr_traced ? counters->traced[place].full_name : NULL;
}

int tracepoints_attach(struct kernel_counters *counters)
{
	for (size_t i = 0; i < counters->nr_traced; i++) {
		struct traced *each = &counters->traced[i];

		each->link = bpf_program__attach_raw_tracepoint(each->program, each->name);
		if (!each->link)
			return fail(-errno, "cannot attach to %s (%s)%s", each->name,
				    strerror(errno), limit_cure(errno));
	}
	return 0;
}

/* A process with several VMs is taken for its latest, but for the threads of their vCPUs. */
static struct vm *vm_of_process(const struct kernel_counters *counters, pid_t pid)
{
	const struct baselines *baselines = &counters->baselines;

	for (const struct known_vm *known = counters->vcpus->vms; known; known = known->next)
		if (known->vm->pid == pid)
			return known->vm;
	for (size_t i = 0; i < baselines->nr_items; i++)
		if (baselines->items[i].vm && baselines->items[i].vm->pid == pid)
			return baselines->items[i].vm;
	return NULL;
}

/* A process that has no known VM, such as a kernel thread, is reported as if it were one. */
static int find_owner(const struct kernel_counters *counters, struct baseline *baseline,
		      const struct thread_counts *thread)
{
	struct vcpu_identity identity = { .process = thread->process };
	struct vcpu_table *vcpus = counters->vcpus;
	struct vm *vm = NULL;

	for (size_t i = 0; i < vcpus->nr_vcpus && !vm; i++) {
		const struct known_vcpu *vcpu = &vcpus->vcpus[i];

		if (baseline->number && vcpu->reading.facts.thread == baseline->number) {
			vm = vcpu->known_vm->vm;
			baseline->vcpu = vcpu->vcpu_id;
		}
	}
	memcpy(identity.comm, thread->comm, sizeof(identity.comm));
	vm = vm_get(vm ?: vm_of_process(counters, (pid_t)thread->process.pid)) ?:
		     vm_identify(++vcpus->last_vm_id, &identity);
	vm_put(baseline->vm);
	baseline->vm = vm;
	return vm ? 0 : fail_no_memory();
}

static int read_thread(struct kernel_counters *counters, struct counters *sum,
		       const struct thread_key *key, const struct thread_counts *thread)
{
	struct baseline *baseline = baselines_get(&counters->baselines, key->task, key->thread,
						  counters->nr_traced);
	const bool is_crowded = counters->baselines.nr_items > MAX_TRACED_THREADS / 2;
	bool is_idle;
	int err = 0;

	if (!baseline)
		return fail_no_memory();
	is_idle = !memcmp(baseline->values, thread->counts, counters->nr_traced * sizeof(uint64_t));
	/* No tracepoint of ours tells that a thread has ended, and few idle ones come back. */
	if (is_idle && is_crowded &&
	    !bpf_map_delete_elem(bpf_map__fd(counters->object->maps.threads), key))
		return 0;
	baseline->is_seen = true;
	if (!is_idle && thread->is_measured && baseline->vcpu == NO_VCPU)
		err = find_owner(counters, baseline, thread);
	for (size_t i = 0; i < counters->nr_traced && !err; i++) {
		struct counter counter = { baseline->vm, baseline->vcpu, COUNTER_CUMULATIVE,
					   counter_advance(&baseline->values[i], thread->counts[i]),
					   "" };

		memcpy(counter.name, counters->traced[i].name, sizeof(counter.name));
		if (counter.vm && !is_idle)
			err = kernel_counters_add(counters, sum, &counter);
	}
	return err;
}

/* The kernel skips a program that it interrupts, or preempts, for the same tracepoint. */
static uint64_t count_dropped(const struct kernel_counters *counters)
{
	uint64_t count = counters->object->bss->nr_dropped;

	for (size_t i = 0; i < counters->nr_traced; i++)
		count += program_misses(counters->traced[i].program);
	return count;
}

int tracepoints_read(struct kernel_counters *counters, struct counters *sum)
{
	struct thread_counts threads[THREADS_PER_BATCH];
	struct thread_key keys[THREADS_PER_BATCH];
	struct map_batch batch = { .map = counters->object->maps.threads,
				   .keys = keys,
				   .values = threads,
				   .capacity = THREADS_PER_BATCH };
	int count = 0;
	int err = 0;

	while (!err && (count = map_batch_next(&batch)) > 0)
		for (int i = 0; i < count && !err; i++)
			err = read_thread(counters, sum, &keys[i], &threads[i]);
	sum->nr_dropped = counter_advance(&counters->nr_dropped, count_dropped(counters));
	return err ?: count;
}

void tracepoints_free(struct kernel_counters *counters)
{
	for (size_t i = 0; i < counters->nr_traced; i++)
		bpf_link__destroy(counters->traced[i].link);
	free(counters->traced);
	counters->traced = NULL;
	counters->nr_traced = 0;
	counters->nr_dropped = 0;
}
