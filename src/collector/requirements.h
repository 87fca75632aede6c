/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What a host needs in either attach mode, each with its cure. */
#pragma once

#include "arch/arch.h"

/* What a look at the host found. It is not an error yet, as another attach mode may work. */
struct check_result {
	bool is_met;
	char text[240]; /* what was found; if it is not enough, also what to change */
};

struct check_result check_result(bool is_met, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

#define unmet(...) check_result(false, __VA_ARGS__)
#define MET ((struct check_result){ .is_met = true })

struct requirement {
	const char *name;
	struct check_result (*check)(const struct backend *backend); /* from host_backend() */
};

/* KVM is the first, and a NULL name ends them. */
extern const struct requirement requirements[];

/* These report the first that is not met. */
int requirements_enforce(const struct backend *backend);
int requirements_enforce_without_kvm(void);

struct check_result requirements_check_kvm(const struct backend *backend);

/* Whether the kernel takes any program at all. */
struct check_result requirements_check_bpf(void);

/* Why programs did not load although every requirement seemed met. */
struct check_result requirements_explain(int load_error);
