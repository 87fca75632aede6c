/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The two sources of "top". Each fills the zeroed @state, which the caller frees, and runs to the
 * end. */
#pragma once

#include "src/commands/top/state.h"

int top_run_live(const struct options *options, struct state *state, const struct log_buffer *log);
int top_run_recorded(const struct options *options, struct state *state,
		     const struct log_buffer *log);
