/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The processes in a perf.data file and their vCPUs, which are identified by thread and vCPU id. */
#pragma once

#include "bpf/shared/pending_event.h"
#include "bpf/shared/slot.h"
#include "src/files/perf/sample.h"
#include "src/model/vm.h"

struct perf_vcpu {
	struct slot slot;
	struct pending_event pending_events[NR_EVENT_KINDS];
	struct perf_process *process;
	struct perf_vcpu *sibling;
	struct vm *vm;
	uint64_t last_ns;   /* the time of its latest sample */
	uint64_t nr_losses; /* pairing->nr_losses at that sample */
	uint32_t id;	    /* the vCPU id, or the tid until a record gives one */
	bool has_id;
	bool is_selected;
	bool is_known; /* whether we know if it is in the guest */
	struct pairing *pairing;
};

enum { NR_RECENT_VCPUS = 4096 };

/* Zeroed, it is empty. */
struct perf_tasks {
	void *processes; /* a tree, by pid */
	size_t nr_processes;
	size_t nr_vcpus;
	uint32_t last_serial;
	/* Exited processes that have vCPUs, kept as those threads may outlive the main thread. */
	struct perf_process *first_dead; /* the longest dead */
	struct perf_process *last_dead;
	const char *host;			   /* for struct vm */
	struct perf_vcpu *recent[NR_RECENT_VCPUS]; /* a cache, by tid */
};

void perf_tasks_free(struct perf_tasks *perf_tasks);

/* Applies a SAMPLE_NAME, SAMPLE_FORK or SAMPLE_DEATH. */
int perf_tasks_update(struct perf_tasks *perf_tasks, const struct perf_sample *sample);

/*
 * Sets @vcpu to the vCPU of a SAMPLE_HOOK, or to NULL. Only an exit or an entry creates a vCPU, and
 * a new VM gets the id after @last_vm_id. Past MAX_VCPUS, returns -ENOSPC with no message.
 */
int perf_tasks_find(struct perf_tasks *perf_tasks, const struct perf_sample *sample,
		    uint32_t *last_vm_id, struct perf_vcpu **vcpu);

/* The next three are for cycle samples. This gives NULL if memory is out. */
struct vm *perf_tasks_vm(struct perf_tasks *perf_tasks, uint32_t pid, uint32_t *last_vm_id);

/* Not printable, and empty if the file never announced the thread. */
const char *perf_tasks_name(const struct perf_tasks *perf_tasks, uint32_t thread);

/* Returns whether @thread has been in a guest by now. */
bool perf_tasks_note_vcpu_thread(struct perf_tasks *perf_tasks, uint32_t thread, bool is_in_guest);
