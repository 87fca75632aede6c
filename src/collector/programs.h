/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Loads and attaches the BPF programs. Nothing is pinned, so nothing outlives the process. */
#pragma once

#include "bpf/slot.h"
#include "src/collector/plan.h"
#include "src/collector/ticker.h"

struct programs {
	const struct attach_path *path;
	struct finding passed_over; /* why the path before it was not taken, if that was tried */
	struct config *config;
	struct control *control;
	const struct slot *slots;
	uint32_t nr_slots;
	struct row_counters *counters;
	uint32_t nr_counters;
	struct bpf_map *rows, *vcpus, *doorbell, *losses;
	/* NULL unless the plan needs them. */
	struct bpf_map *free_rows[NR_ROW_POOLS], *shares, *muted, *left_out, *slow_ring;

	/* The rest is the paths' own. */
	struct raw_bpf *raw;
	struct classic_bpf *classic;
	struct bpf_object_skeleton *skeleton;
	struct bpf_program *hooks[NR_HOOKS]; /* NULL for those that are not loaded */
	struct bpf_program *examiner;	     /* is run, not attached; may be NULL */
	struct bpf_link *links[NR_HOOKS];
	struct ticker ticker;
	uint32_t tracepoint_ids[NR_HOOKS];
};

/* On success they are attached, and count from the moment that control.has_started is set. */
int programs_start(struct programs *programs, const struct plan *plan);

/* Nothing is counted after this. The maps stay. */
void programs_stop(struct programs *programs);

/* Takes programs that are zeroed, or that did not start. */
void programs_free(struct programs *programs);

/* How much of this process's resident memory is the kernel's counters and slots. */
size_t programs_mapped_bytes(const struct programs *programs);

/* How often the kernel has skipped a hook's program, as far as it keeps count. */
uint64_t programs_misses(const struct programs *programs, enum hook hook);
