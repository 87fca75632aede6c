/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The metrics of a ledger. Their names and labels are a promise to users: see docs/serve.md. */
#pragma once

#include "src/commands/serve/exposition.h"
#include "src/commands/serve/ledger.h"

/* @output says whether to show the breakdown and the names. */
void metrics_expose(struct exposition *out, const struct ledger *ledger,
		    const struct output *output);
