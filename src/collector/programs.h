/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Loads and attaches the BPF programs. Nothing is pinned, so nothing outlives the process. */
#pragma once

#include "arch/arch.h"
#include "bpf/layout.h"

struct exits_bpf;

struct programs_config {
	const struct arch *arch;
	const struct backend *backend;
	enum scope scope;
	const struct process_id *listed;
	size_t nr_listed;
	uint32_t max_rows;
	bool is_verbose; /* shows libbpf's log */
};

/*
 * On success they are attached, and count from the moment that their epoch is set. Either way,
 * the caller destroys @programs.
 */
int programs_start(const struct programs_config *config, struct exits_bpf **programs);

/* Nothing is counted after this. The maps stay. */
void programs_stop(struct exits_bpf *programs);

/* Enough for 4 busy vCPUs on each CPU, and for a small host's worth at least. */
uint32_t programs_default_rows(void);
