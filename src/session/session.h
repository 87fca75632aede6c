/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The one run loop of every command that measures this host. It attaches, starts the child (the
 * program after "--") if there is one, and hands intervals to the command's struct session_ops
 * until it is time to stop.
 *
 * Signals: SIGINT, SIGTERM and SIGHUP end the run in good order, with a last interval.
 * Capabilities: once attached, it keeps only what it takes to read the maps, and what the spec asks
 * for. No program that it runs afterwards could gain any.
 */
#pragma once

#include "src/collector/collector.h"
#include "src/model/file_metadata.h"
#include "src/session/child.h"
#include "src/session/poll_loop.h"
#include "src/session/schedule.h"
#include "src/session/targets.h"

struct session_spec {
	struct view_spec view; /* what to measure, and which rows to keep apart */
	struct schedule_spec schedule;
	struct source_spec source;
	char *const *child_argv; /* what follows "--", or NULL */
	FILE *output;		 /* the run ends when this loses its reader; may be NULL */

	/* As in struct plan. */
	uint32_t bucket_step;
	bool needs_breakdown;
	bool wishes_breakdown;
	bool can_do_without_counters;
	struct trace_spec trace;
	struct key_namer *namer;
	struct counter_source *counters;

	const char *ignored_caveat; /* the name of one that gets no warning, or NULL */
	bool is_service; /* waits for KVM to be loaded, and does not fail on silent tracepoints */
	bool may_replace_plan;	 /* keeps what it takes to attach; see session_replace_plan() */
	bool owns_terminal;	 /* the poll loop also takes SIGTSTP, SIGCONT and SIGWINCH */
	bool owns_stdout;	 /* the child's output goes to stderr */
	bool creates_any_files;	 /* keeps CAP_DAC_OVERRIDE */
	bool inspects_processes; /* keeps CAP_SYS_PTRACE */
	bool reads_any_files;	 /* keeps CAP_DAC_READ_SEARCH */
};

struct session {
	const struct session_spec *spec;
	struct collector *collector; /* NULL while a service waits for KVM */
	struct poll_loop loop;
	struct schedule schedule;

	/* The ops may set these, and loop.input_fd. */
	uint64_t wake_ns; /* poll() is to be called at this monotonic time at the latest */
	bool is_done;

	/* The rest is private. */
	struct session_ops *ops;
	struct targets targets;
	struct event *events[NR_EVENT_KINDS]; /* by kind, with the running kernel's names */
	bool is_silent;			      /* as of the last interval */
	struct child child;
	uint64_t orphan_check_ns;
	bool is_child_done;
};

/* A command embeds this in its own state. All but interval() are optional. An error ends the run. */
struct session_ops {
	/* Once the BPF programs are attached, and before the capabilities are dropped. */
	int (*attached)(struct session_ops *ops, struct session *session);
	/* Once any child has been started, just before the loop. */
	int (*begin)(struct session_ops *ops, struct session *session);
	/* At each step of the schedule, and once more at the end. It may empty @interval. */
	int (*interval)(struct session_ops *ops, struct session *session, struct interval *interval,
			bool is_last);
	/* Each time before the loop sleeps. */
	int (*poll)(struct session_ops *ops, struct session *session);
	/* Just before attaching: for slow work that needs the capabilities. */
	int (*prepare)(struct session_ops *ops, struct session *session);
};

/* How an attached session measures, as a recording states it. The host is left blank. */
struct file_metadata session_metadata(const struct session *session);

/*
 * For poll(), in a session with an interval: measures by @plan from now on, after one interval out
 * of turn. If this host cannot, it logs why, goes on as before and returns PLAN_REFUSED.
 */
enum { PLAN_REFUSED = 1 };
int session_replace_plan(struct session *session, struct plan plan);

/*
 * Returns the exit status of the child if that is not 0, or else a negative errno or 0. The
 * events that the intervals refer to are freed by then.
 */
int session_run(const struct session_spec *spec, struct session_ops *ops);
