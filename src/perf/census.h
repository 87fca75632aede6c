/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The processes of a file and their vCPUs, known as the classic programs know them. */
#pragma once

#include "bpf/deep/span.h"
#include "bpf/slot.h"
#include "src/model/vm.h"
#include "src/perf/sample.h"

struct vcpu {
	struct slot slot; /* first, so that it stands for the whole */
	struct span spans[NR_EVENT_KINDS];
	struct process *process;
	struct vcpu *sibling;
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
struct census {
	void *processes; /* a tree, by pid */
	size_t nr_processes;
	size_t nr_vcpus;
	uint32_t last_serial;
	struct process *dead; /* those with vCPUs, whose threads may outlive the first a little */
	struct vcpu *recent[NR_RECENT_VCPUS]; /* by thread */
};

void census_free(struct census *census);

/* Takes a name, a fork or a death. */
int census_note(struct census *census, const struct sample *sample);

/*
 * Sets @vcpu to the one that a hook's sample is about, or NULL if there is none. Only an exit or an
 * entry makes a new one, and its VM gets the id after @last_vm_id. Fails in silence with ENOSPC.
 */
int census_find(struct census *census, const struct sample *sample, uint32_t *last_vm_id,
		struct vcpu **vcpu);
