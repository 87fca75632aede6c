/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The processes of a file and their vCPUs, known as the classic programs know them. */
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
	uint64_t last_ns;
	uint64_t nr_losses; /* that the file had had by then */
	uint32_t id;	    /* its thread's, until a record has one */
	bool has_id;
	bool is_selected;
	bool is_known; /* to be in the guest or out of it */
	struct pairing *pairing;
};

enum { NR_RECENT_VCPUS = 4096 };

/* Zeroed, it is empty. */
struct perf_tasks {
	void *processes; /* a tree, by pid */
	size_t nr_processes;
	size_t nr_vcpus;
	uint32_t last_serial;
	struct perf_process
		*dead; /* those with vCPUs, whose threads may outlive the first a little */
	struct perf_vcpu *recent[NR_RECENT_VCPUS]; /* by thread */
};

void perf_tasks_free(struct perf_tasks *perf_tasks);

/* Takes a name, a fork or a death. */
int perf_tasks_update(struct perf_tasks *perf_tasks, const struct perf_sample *sample);

/*
 * Sets @vcpu to the one that a hook's sample is about, or NULL if there is none. Only an exit or an
 * entry makes a new one, and its VM gets the id after @last_vm_id. Fails in silence with ENOSPC.
 */
int perf_tasks_find(struct perf_tasks *perf_tasks, const struct perf_sample *sample,
		    uint32_t *last_vm_id, struct perf_vcpu **vcpu);
