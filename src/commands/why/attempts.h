/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What "why" asks the kernel for. Only attaching shows what works, so it asks for less each time. */
#pragma once

#include "src/session/session.h"

struct attempt {
	const char *attach_mode;
	bool has_kprobe;
};

/* The best first. A NULL mode ends them. */
extern const struct attempt attempts[];

/* Gives @spec each event, the breakdown and @counters, as far as the host and @attempt allow. */
void attempt_apply(const struct attempt *attempt, struct session_spec *spec,
		   struct counter_source *counters);
