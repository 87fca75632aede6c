/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Checks what the host needs in either attach mode. A failed check says how to fix the host. */
#pragma once

#include "arch/arch.h"

/* The result of one check. A failure is not an error yet, as another attach mode may work. */
struct check_result {
	bool is_met;
	char text[240]; /* what was found; after a failure, also what to change */
};

struct check_result check_result(bool is_met, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

#define unmet(...) check_result(false, __VA_ARGS__)
#define MET ((struct check_result){ .is_met = true })

struct requirement {
	const char *name;
	struct check_result (*check)(const struct backend *backend); /* from host_backend() */
};

/* KVM is the first. An entry with a NULL name ends the array. */
extern const struct requirement requirements[];

/* These log the first requirement that is not met, and then return -EOPNOTSUPP. */
int requirements_enforce(const struct backend *backend);
int requirements_enforce_without_kvm(void);

struct check_result requirements_check_kvm(const struct backend *backend);

/* Whether the kernel loads even a trivial BPF program. */
struct check_result requirements_check_bpf(void);

/* Why programs did not load although every requirement seemed met. */
struct check_result requirements_explain(int load_error);

/* Whether this process can open a dozen more files. */
struct check_result requirements_check_files(void);
