/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What every command that measures this host needs: its targets, a collector, and a way to wait. */
#pragma once

#include "src/collector/collector.h"
#include "src/session/targets.h"
#include "src/session/waiter.h"

struct session {
	const struct options *options;
	struct targets targets;
	struct waiter waiter;
	struct slow_spec slow; /* the caller may set it before attaching */
	/* These are NULL until it has attached. */
	const struct backend *backend;
	struct event *events[NR_EVENT_KINDS]; /* by kind, with the running kernel's names */
	struct collector *collector;
};

/* Borrows @options. @output_fd may be -1. The caller frees @session even if it fails. */
int session_init(struct session *session, const struct options *options, int output_fd);
void session_free(struct session *session);

/* Starts counting, and says so on stderr. */
int session_attach(struct session *session);

/* Takes everything out of the kernel. The waiter still works. */
void session_detach(struct session *session);

/* Sleeps until something happens, the collector wants tending, or the monotonic @until_ns. */
int session_wait(struct session *session, uint64_t until_ns);

/* Whether a signal has ended it, or the last of the processes that -p named. */
bool session_is_over(const struct session *session);
