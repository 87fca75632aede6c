/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What a host needs on either path, each with its cure. */
#pragma once

#include "arch/arch.h"
#include "src/collector/finding.h"

struct requirement {
	const char *name;
	struct finding (*examine)(const struct backend *backend); /* from host_backend() */
};

/* KVM is the first, and a NULL name ends them. */
extern const struct requirement requirements[];

/* These report the first that is not met. */
int requirements_enforce(const struct backend *backend);
int requirements_enforce_without_kvm(void);

struct finding requirements_examine_kvm(const struct backend *backend);

/* Whether the kernel takes any program at all. */
struct finding requirements_examine_bpf(void);

/* Why programs did not load although every requirement seemed met. */
struct finding requirements_explain(int load_error);
