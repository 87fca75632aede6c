/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What a host that can be measured will still get wrong, or may. */
#pragma once

#include "src/collector/programs.h"

struct limit {
	const char *name;
	/* Not met, and then with a text, if the limit holds here. */
	struct finding (*examine)(const struct programs *programs, const struct backend *backend);
	bool is_silent; /* it loses exits without a trace, so every run warns of it */
};

/* A NULL name ends them. */
extern const struct limit limits[];
