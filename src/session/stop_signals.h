/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Catches SIGINT, SIGTERM and SIGHUP. They have a handler, and no signalfd, because they must also
 * end a write to an output that nobody reads: if we stay blocked for a few seconds after one of
 * them, such an output is replaced by /dev/null, and the run goes on to its end.
 */
#pragma once

#include <stdbool.h>

struct stop_signal {
	int number;
	bool is_from_terminal; /* so our whole process group has it */
};

/* Returns a pipe that gets a struct stop_signal for each signal, or -1 with errno set. */
int stop_signals_catch(void);

bool stop_signals_have_come(void);

/* Treats @fd as it does stdout and stderr. There is room for one; -1 takes it back. */
void stop_signals_watch_output(int fd);

/* Whether that one was replaced. */
bool stop_signals_have_cut_output(void);

void stop_signals_warn_of_cut_output(void);
