/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Translates the command line of "perf kvm stat" into a struct options. */
#pragma once

#include "src/cli/options.h"

enum verb { VERB_RECORD, VERB_REPORT, VERB_LIVE, NR_VERBS };

struct translation {
	enum verb verb;
	struct options options;
	const char *file;
	uint64_t slower_than_ns; /* from --duration; 0 if it is not given */
	bool is_for_host;
	bool is_not_for_guests;
};

/* Whether the command line has "stat", with only options of "perf kvm" before it. */
bool dialect_claims(char *const *words);

/* The caller frees the options even if it fails. */
int dialect_translate(struct translation *translation, char *const *words);
