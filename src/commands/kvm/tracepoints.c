// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* "stat -e 'kvm:*'": the counts of "counters --tracepoints", in the form of "perf stat". */
#include <inttypes.h>
#include <string.h>

#include "src/base/clock.h"
#include "src/base/log.h"
#include "src/base/text.h"
#include "src/commands/commands.h"
#include "src/commands/kvm/dialect.h"
#include "src/counters/kernel/source.h"
#include "src/model/filter_text.h"

struct tracepoint_counts {
	struct session_ops ops;
	const struct translation *translation;
	struct kernel_counters counters;
	uint64_t elapsed_ns;
};

/* Copies the pattern at *@rest, and moves that to the next. Returns false after the last. */
static bool next_pattern(const char **rest, char pattern[2 * COUNTER_NAME_SIZE])
{
	const size_t length = strcspn(*rest, ",");

	snprintf(pattern, 2 * (size_t)COUNTER_NAME_SIZE, "%.*s", (int)length, *rest);
	*rest += length + ((*rest)[length] == ',');
	return length;
}

static int check_patterns(struct session_ops *ops, struct session *session)
{
	const struct tracepoint_counts *counts = container_of(ops, struct tracepoint_counts, ops);
	const char *rest = counts->translation->tracepoints;
	char pattern[2 * COUNTER_NAME_SIZE];

	while (next_pattern(&rest, pattern)) {
		const char *name;
		size_t place = 0;

		while ((name = tracepoints_name(&counts->counters, place)) &&
		       !pattern_matches(pattern, name))
			place++;
		if (!name)
			return fail_usage("-e: KVM has no tracepoint %s; 'kvm:*' lists them",
					  pattern);
	}
	return 0;
}

static void print_title(const struct options *options)
{
	const struct selection *selection = &options->view.selection;

	fputs("\n Performance counter stats for ", stderr);
	if (selection->pids.nr_ranges) {
		fputs("process id '", stderr);
		id_list_print(stderr, &selection->pids);
	} else if (selection->wants_all_vms || !options->child_argv) {
		fputs("'system wide", stderr);
	} else {
		for (char *const *word = options->child_argv; *word; word++)
			fprintf(stderr, word == options->child_argv ? "'%s" : " %s", *word);
	}
	fputs("':\n\n", stderr);
}

static void print_count(const struct tracepoint_counts *counts, const struct interval *interval,
			const char *name)
{
	const char *separator = counts->translation->table.separator;
	uint64_t count = 0;

	for (size_t i = 0; i < interval->counters.nr_items; i++)
		if (!strcmp(interval->counters.items[i].name, strchr(name, ':') + 1))
			count += interval->counters.items[i].value;
	if (counts->translation->options.schedule.interval_ns)
		fprintf(stderr, "%6" PRIu64 ".%09" PRIu64 "%s", counts->elapsed_ns / NSEC_PER_SEC,
			counts->elapsed_ns % NSEC_PER_SEC, separator ?: " ");
	/* The fields that stay empty are the unit, and a metric with its unit. */
	if (separator)
		fprintf(stderr, "%" PRIu64 "%s%s%s%s%" PRIu64 "%s100.00%s%s\n", count, separator,
			separator, name, separator, interval->duration_ns, separator, separator,
			separator);
	else
		fprintf(stderr, "%18" PRIu64 "      %s\n", count, name);
}

static int print_counts(struct session_ops *ops, struct session *session, struct interval *interval,
			bool is_last)
{
	struct tracepoint_counts *counts = container_of(ops, struct tracepoint_counts, ops);
	const struct options *options = &counts->translation->options;
	const bool is_text = !counts->translation->table.separator;
	const bool is_whole_run = is_text && !options->schedule.interval_ns;
	const char *rest = counts->translation->tracepoints;
	char pattern[2 * COUNTER_NAME_SIZE];
	const char *name;

	if (is_whole_run)
		print_title(options);
	else if (is_text && !counts->elapsed_ns)
		fputs("#           time             counts unit events\n", stderr);
	counts->elapsed_ns += interval->duration_ns;
	while (next_pattern(&rest, pattern))
		for (size_t place = 0; (name = tracepoints_name(&counts->counters, place)); place++)
			if (pattern_matches(pattern, name))
				print_count(counts, interval, name);
	if (is_whole_run)
		fprintf(stderr, "\n%18.9f seconds time elapsed\n\n",
			(double)counts->elapsed_ns / NSEC_PER_SEC);
	if (interval->counters.nr_dropped)
		warning("%" PRIu64 " firings were lost; count fewer tracepoints",
			interval->counters.nr_dropped);
	return 0;
}

int run_stat(const struct translation *translation)
{
	struct tracepoint_counts counts = {
		.ops = { .attached = check_patterns, .interval = print_counts },
		.translation = translation,
		.counters = kernel_counters_new(),
	};
	struct session_spec session = session_spec_of(&translation->options);
	int result;

	counts.counters.source.is_alone = true;
	counts.counters.tracepoint_pattern = translation->tracepoints;
	session.counters = &counts.counters.source;
	session.source.max_rows = 1;
	session.source.is_quiet = true;
	session.output = NULL;
	result = session_run(&session, &counts.ops);
	kernel_counters_free(&counts.counters);
	return result;
}
