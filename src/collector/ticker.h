/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A timer on each CPU, which runs a program. */
#pragma once

#include <bpf/libbpf.h>

/* Zeroed, it is stopped. */
struct ticker {
	struct bpf_link **links;
	size_t nr_links;
};

/* Returns a negative errno in silence. The caller stops @ticker even then. */
int ticker_start(struct ticker *ticker, const struct bpf_program *program, uint64_t period_ns);
void ticker_stop(struct ticker *ticker);
