/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Loads and attaches the BPF programs. Nothing is pinned, so nothing outlives the process. */
#pragma once

#include "arch/arch.h"
#include "bpf/layout.h"
#include "src/collector/finding.h"

struct programs_config {
	const struct backend *backend;
	const struct event *event;
	const struct attach_path *path; /* NULL for the first that works */
	enum scope scope;
	const struct process_id *listed;
	size_t nr_listed;
	uint32_t max_rows; /* 0 for enough for 4 busy vCPUs on each CPU */
	bool is_verbose;   /* shows libbpf's log */
};

struct programs {
	const struct attach_path *path;
	struct finding passed_over; /* why the path before it was not taken, if that was tried */
	struct control *control;
	struct bpf_map *rows, *vcpus, *doorbell, *drops;

	/* The rest is the paths' own. */
	struct raw_bpf *raw;
	struct classic_bpf *classic;
	struct bpf_object_skeleton *skeleton;
	struct config *config;
	struct bpf_program *hooks[NR_HOOKS]; /* NULL for those that are not loaded */
	struct bpf_link *links[NR_HOOKS];
	uint32_t tracepoint_ids[NR_HOOKS];
};

/* On success they are attached, and count from the moment that their epoch is set. */
int programs_start(struct programs *programs, const struct programs_config *config);

/* Nothing is counted after this. The maps stay. */
void programs_stop(struct programs *programs);

/* Takes programs that are zeroed, or that did not start. */
void programs_free(struct programs *programs);

/* How often the kernel has skipped the exit program, as far as it keeps count. */
uint64_t programs_missed_exits(const struct programs *programs);
