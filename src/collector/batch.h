/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reads a BPF hash map a few hundred entries to a system call. */
#pragma once

#include <bpf/libbpf.h>

struct batch {
	const struct bpf_map *map;
	void *keys;
	void *values;
	uint32_t capacity;
	uint32_t position; /* the kernel's cursor; starts at 0 */
	bool is_last;
};

/* Returns how many entries it read, 0 at the end, or a negative errno. */
int batch_next(struct batch *batch);
