/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Translates the command line of "perf kvm" into our options, and runs each of its verbs. */
#pragma once

#include "src/cli/options.h"
#include "src/commands/kvm/flags.h"
#include "src/commands/kvm/overhead.h"

enum { MAX_TRACEPOINT_PATTERNS_SIZE = 4096 };

struct translation {
	enum verb verb;
	struct options options;
	const char *file;
	struct overhead_spec table; /* also has --guest and --host */
	const char *host_kallsyms;
	uint64_t slower_than_ns; /* from --duration; 0 if it is not given */
	bool asks_for_timer;	 /* -e has named one, so it needs no saying that there is no PMU */
	bool sets_rate;
	char tracepoints[MAX_TRACEPOINT_PATTERNS_SIZE]; /* of "stat -e", with commas between */
};

/*
 * Whether the command line is perf's: it starts with "kvm", or has "stat", --guest or --host where
 * "perf kvm" does. It also takes "-i FILE report", to say what that lacks.
 */
bool dialect_claims(char *const *words);

/* The caller frees the options even if it fails. */
int dialect_translate(struct translation *translation, char *const *words);

/* In live.c, files.c and tracepoints.c. They return as struct command's run() does. */
int run_top(const struct translation *translation);
int run_stat_live(const struct translation *translation);
int run_report(const struct translation *translation);
int run_diff(const struct translation *translation);
int run_buildid_list(const struct translation *translation);
int run_stat(const struct translation *translation);
