/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What a host needs before the programs can load, each with its cure. */
#pragma once

#include "arch/arch.h"

struct finding {
	bool is_met;
	char text[240]; /* what was found; if it is not enough, also what to change */
};

struct requirement {
	const char *name;
	struct finding (*examine)(const struct arch *arch);
};

/* A NULL name ends them. */
extern const struct requirement requirements[];

/* Reports the first that is not met. */
int requirements_enforce(const struct arch *arch);

/* Reports why programs did not load although every requirement seemed met. */
int requirements_explain(const struct arch *arch, int load_error);
