/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What every command that measures this host needs: its targets, a collector, and a way to wait. */
#pragma once

#include "src/collector/collector.h"
#include "src/inside/decoder.h"
#include "src/session/child.h"
#include "src/session/targets.h"
#include "src/session/waiter.h"

struct session {
	const struct options *options;
	struct targets targets;
	struct waiter waiter;
	/* The caller may set these before attaching. */
	struct slow_spec slow;
	bool makes_files; /* even after it has begun */
	bool owns_stdout; /* so the command gets stderr in its place */
	/* These are NULL until it has attached. */
	const struct backend *backend;
	struct event *events[NR_EVENT_KINDS]; /* by kind, with the running kernel's names */
	struct collector *collector;
	struct decoder decoder;
	bool is_silent; /* as of the last session_take() */
	/* For "-- COMMAND". */
	struct child child;
	uint64_t orphan_check_ns;
	bool is_command_done;
};

/* Borrows @options. @output_fd may be -1. The caller frees @session even if it fails. */
int session_init(struct session *session, const struct options *options, int output_fd);
void session_free(struct session *session);

/* Starts counting, and says so on stderr. */
int session_attach(struct session *session);

/* Call once attached: starts the options' command, if any, and drops our capabilities. */
int session_begin(struct session *session);

/* collector_take(), noting whether the tracepoints are silent. */
int session_take(struct session *session, struct snapshot *snapshots);

/*
 * Detaches, sees the command out and frees @session. Returns the command's status if that is not
 * 0, or else @err, or else a failure if the tracepoints were silent.
 */
int session_end(struct session *session, int err);

/* Takes everything out of the kernel. The waiter still works. */
void session_detach(struct session *session);

/* Sleeps until something happens, the collector wants tending, or the monotonic @until_ns. */
int session_wait(struct session *session, uint64_t until_ns);

/* Whether a signal has ended it, or the command, or the last of the processes that -p named. */
bool session_is_over(const struct session *session);
