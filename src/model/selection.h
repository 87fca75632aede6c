/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The events, VMs, vCPUs and reasons that the user asked for. An empty list means all. */
#pragma once

#include "src/model/reason.h"
#include "src/model/vm.h"

struct id_range {
	uint32_t first;
	uint32_t last;
};

struct id_list {
	struct id_range *ranges;
	size_t nr_ranges;
};

struct name_list {
	char (*names)[VM_LABEL_SIZE];
	size_t nr_names;
};

struct selection {
	const char *event_names[NR_EVENT_KINDS]; /* each event once; none means "vmexit" */
	size_t nr_event_names;
	bool times_whole_exits;
	bool wants_all_vms;  /* even with "-- COMMAND", which otherwise selects the command's VMs */
	struct id_list pids; /* each range is a single pid */
	bool follows_children; /* of those; only the BPF programs can tell, so every pid passes */
	struct name_list vm_names;
	struct name_list cgroups; /* as /proc shows them */
	struct id_list vcpus;
	struct name_list reasons; /* codes, or names or descriptions that ignore case */
	bool omits_idle;
};

void selection_free(struct selection *selection);

int id_list_add(struct id_list *list, struct id_range range);

/* Stores a printable copy of @name, truncated in the same way as a VM's name. */
int name_list_add(struct name_list *list, const char *name);

/* Fails with -EUSAGE if @path cannot be a cgroup's. */
int selection_add_cgroup(struct selection *selection, const char *path);

/* Ignores an event that is there already. Fails with -EUSAGE if no architecture has it. */
int selection_add_event(struct selection *selection, const char *name);

/* Fails with -EUSAGE if @backend lacks a selected event. @whose names @backend in the message. */
int selection_check_events(const struct selection *selection, const struct backend *backend,
			   const char *whose);

/* At least one event is selected. selection_event() returns NULL for one that @backend lacks. */
size_t selection_nr_events(const struct selection *selection);
const struct event *selection_event(const struct selection *selection,
				    const struct backend *backend, size_t index);

/* Whether @vm matches a value of --vm (its name, manager's id or UUID), or a value of --cgroup. */
bool vm_matches_name(const struct vm *vm, const char *name);
bool vm_is_in_cgroup(const struct vm *vm, const char *path);

bool selection_has_vm(const struct selection *selection, const struct vm *vm);
bool selection_has_vcpu(const struct selection *selection, uint32_t vcpu);

/* Checks VM and vCPU. NULL and ALL_VCPUS pass: such a row was filtered before it was summed. */
bool selection_has(const struct selection *selection, const struct vm *vm, uint32_t vcpu);

/* Selecting a reason also selects its refinements. */
bool selection_has_reason(const struct selection *selection, const struct event *event,
			  uint64_t raw);

/* Fails with -EUSAGE if a selected reason cannot belong to any of @events. */
int selection_check_reasons(const struct selection *selection, const struct event *const *events,
			    size_t nr_events, const char *backend_name);

/* The first word of --reason that none of @events has, or NULL. */
const char *selection_unknown_reason(const struct selection *selection,
				     const struct event *const *events, size_t nr_events);
