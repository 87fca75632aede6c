/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The options of "perf kvm" and of its verbs, and a scanner for them. */
#pragma once

#include <getopt.h>
#include <stddef.h>
#include <stdint.h>

enum verb {
	VERB_RECORD,
	VERB_REPORT,
	VERB_TOP,
	VERB_DIFF,
	VERB_BUILDID_LIST,
	VERB_STAT, /* with no further verb, it counts tracepoints */
	VERB_STAT_RECORD,
	VERB_STAT_REPORT,
	VERB_STAT_LIVE,
	BEFORE_VERB,
};

/* Such as "stat record". */
extern const char *const verb_names[BEFORE_VERB + 1];

enum meaning {
	/* Accepted and ignored: it tunes how perf copies events, or asks for what is so anyway. */
	MEANS_NOTHING,
	MEANS_OPTION,  /* "option" is ours for it */
	MEANS_REFUSED, /* "cure" says what to do in its place */
	MEANS_FILE,
	MEANS_HOST,
	MEANS_NO_HOST,
	MEANS_GUEST,
	MEANS_NO_GUEST,
	MEANS_QUIET,
	MEANS_EVENT,
	MEANS_VCPU,
	MEANS_KEY,
	MEANS_SECONDS,
	MEANS_MILLISECONDS,
	MEANS_DURATION,
	MEANS_SAMPLED_EVENT,
	MEANS_SAMPLING_RATE,
	MEANS_TRACEPOINTS,
	MEANS_SORT,
	MEANS_SAMPLES_COLUMN,
	MEANS_SEPARATOR,
	MEANS_PERCENT_LIMIT,
	MEANS_HOST_KALLSYMS,
};

struct perf_flag {
	uint32_t places; /* a bit for each enum verb that takes it */
	char letter;
	const char *name;
	int has_value; /* as has_arg in struct option */
	enum meaning meaning;
	const struct option_spec *option;
	const char *cure;
};

enum { MAX_PERF_FLAGS = 160 };

struct flag_scanner {
	struct option longs[MAX_PERF_FLAGS + 1];
	char letters[sizeof("+:") + 3 * (size_t)MAX_PERF_FLAGS];
	enum verb verb;
	char *const *words; /* as argv: words[0] is not scanned */
	int nr_words;
	const char *word; /* the word that was last scanned */
};

void flag_scanner_begin(struct flag_scanner *scanner, enum verb verb, char *const *words);

/*
 * Leaves optarg and optind as getopt_long() does. Returns NULL at the end of the options, with
 * @code -1, or for a bad option, with '?' or ':'.
 */
const struct perf_flag *flag_scanner_next(struct flag_scanner *scanner, int *code);
