// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/kvm/flags.h"

#include <string.h>

#include "src/base/macros.h"
#include "src/cli/options.h"

const char *const verb_names[BEFORE_VERB + 1] = {
	"record", "report",	 "top",		"diff",	     "buildid-list",
	"stat",	  "stat record", "stat report", "stat live", "kvm",
};

enum {
	RECORD = 1 << VERB_RECORD,
	REPORT = 1 << VERB_REPORT,
	TOP = 1 << VERB_TOP,
	DIFF = 1 << VERB_DIFF,
	BUILDID_LIST = 1 << VERB_BUILDID_LIST,
	STAT = 1 << VERB_STAT,
	STAT_RECORD = 1 << VERB_STAT_RECORD,
	STAT_REPORT = 1 << VERB_STAT_REPORT,
	STAT_LIVE = 1 << VERB_STAT_LIVE,
	FRONT = 1 << BEFORE_VERB,

	RECORDING = RECORD | STAT_RECORD,
	SAMPLING = RECORD | TOP,
	MEASURING = RECORDING | TOP | STAT | STAT_LIVE,
	TABLES = REPORT | TOP | DIFF,
	ANYWHERE = 2 * FRONT - 1,
};

#define FLAG(where, short_name, long_name) \
	.places = (where), .letter = (short_name), .name = (long_name)
#define VALUED(...) FLAG(__VA_ARGS__), .has_value = required_argument
#define MAYBE_VALUED(...) FLAG(__VA_ARGS__), .has_value = optional_argument
#define MEANS(what) .meaning = MEANS_##what
#define OURS(name) .meaning = MEANS_OPTION, .option = &option_##name
#define REFUSED(text) .meaning = MEANS_REFUSED, .cure = (text)

#define WHOLE_VMS REFUSED("choose whole VMs with -p, and vCPUs in the report")
#define NO_STACKS \
	REFUSED("there are no guest call stacks, but 'kvmstat-bpf profile --format folded' gives a flame graph")
#define NO_FILTER REFUSED("use grep, or 'kvmstat-bpf report --vm NAME --reason FUNCTION'")
#define NO_BROWSER REFUSED("use --stdio, or 'kvmstat-bpf top FILE'")

static const struct perf_flag flags[] = {
	{ FLAG(ANYWHERE, 'h', "help"), OURS(help) },
	{ FLAG(ANYWHERE, 'v', "verbose"), OURS(verbose) },
	{ VALUED(FRONT | REPORT | BUILDID_LIST | STAT_REPORT, 'i', "input"), MEANS(FILE) },
	{ VALUED(FRONT | RECORDING, 'o', "output"), MEANS(FILE) },
	{ FLAG(FRONT, 0, "host"), MEANS(HOST) },
	{ FLAG(FRONT, 0, "no-host"), MEANS(NO_HOST) },
	{ FLAG(FRONT, 0, "guest"), MEANS(GUEST) },
	{ FLAG(FRONT, 0, "no-guest"), MEANS(NO_GUEST) },
	{ FLAG(FRONT, 0, "guest-code") },
	{ VALUED(FRONT, 0, "guestmount"), OURS(guestmount) },
	{ VALUED(FRONT, 0, "guestvmlinux"), OURS(guestvmlinux) },
	{ VALUED(FRONT, 0, "guestkallsyms"), OURS(guestkallsyms) },
	{ VALUED(FRONT, 0, "guestmodules"), OURS(guestmodules) },

	{ VALUED(MEASURING | STAT_REPORT, 'p', "pid"), OURS(pid) },
	{ FLAG(MEASURING, 'a', "all-cpus"), OURS(all) },
	{ VALUED(RECORDING | TOP | STAT_LIVE, 'm', "mmap-pages") },
	{ VALUED(RECORDING | TOP | STAT_LIVE, 0, "proc-map-timeout") },
	{ VALUED(RECORDING | TOP | STAT, 'C', "cpu"), WHOLE_VMS },
	{ VALUED(RECORDING | TOP | STAT, 't', "tid"), WHOLE_VMS },
	{ VALUED(RECORDING | TOP, 'u', "uid"), WHOLE_VMS },
	{ VALUED(RECORDING | STAT, 'G', "cgroup"), REFUSED("use 'kvmstat-bpf record --cgroup'") },
	{ FLAG(REPORT | DIFF | BUILDID_LIST | STAT_REPORT, 'f', "force") },
	{ FLAG(REPORT | TOP | STAT_REPORT, 0, "stdio") },
	{ FLAG(RECORDING | REPORT | DIFF, 'q', "quiet"), MEANS(QUIET) },

	{ FLAG(RECORDING, 'R', "raw-samples") },
	{ FLAG(RECORDING, 'T', "timestamp") },
	{ FLAG(RECORDING, 'P', "period") },
	{ FLAG(RECORDING, 'B', "no-buildid") },
	{ FLAG(RECORDING, 'N', "no-buildid-cache") },
	{ FLAG(RECORDING | TOP, 0, "no-bpf-event") },
	{ FLAG(RECORDING, 0, "no-buffering") },
	{ FLAG(RECORDING, 0, "sample-cpu") },
	{ VALUED(RECORDING, 0, "affinity") },
	{ VALUED(RECORDING, 0, "mmap-flush") },
	{ VALUED(RECORDING, 0, "synth") },
	{ VALUED(RECORDING, 'k', "clockid") },
	{ VALUED(RECORDING | TOP, 'r', "realtime") },
	{ MAYBE_VALUED(RECORDING, 'z', "compression-level") },
	{ MAYBE_VALUED(RECORDING, 0, "aio") },
	{ MAYBE_VALUED(RECORDING, 0, "threads") },
	{ FLAG(RECORDING | TOP | STAT, 'i', "no-inherit"),
	  REFUSED("use 'kvmstat-bpf record -p PID', which takes no children") },
	{ VALUED(RECORDING | STAT, 'D', "delay"), REFUSED("use 'kvmstat-bpf report --from'") },
	{ MAYBE_VALUED(RECORDING, 0, "switch-output"),
	  REFUSED("use 'kvmstat-bpf record --rotate'") },

	{ VALUED(SAMPLING, 'e', "event"), MEANS(SAMPLED_EVENT) },
	{ VALUED(SAMPLING, 'F', "freq"), MEANS(SAMPLING_RATE) },
	{ VALUED(SAMPLING, 'c', "count"), MEANS(SAMPLING_RATE) },
	{ FLAG(SAMPLING | REPORT, 'g', "callchains"), NO_STACKS },
	{ VALUED(SAMPLING | REPORT, 0, "call-graph"), NO_STACKS },
	{ FLAG(SAMPLING, 'b', "branch-any"),
	  REFUSED("a timer sees no branches; 'kvmstat-bpf profile' has the code that exits") },

	{ VALUED(TABLES, 's', "sort"), MEANS(SORT) },
	{ FLAG(REPORT | TOP, 'n', "show-nr-samples"), MEANS(SAMPLES_COLUMN) },
	{ VALUED(REPORT | DIFF, 't', "field-separator"), MEANS(SEPARATOR) },
	{ VALUED(REPORT | TOP, 0, "percent-limit"), MEANS(PERCENT_LIMIT) },
	{ VALUED(REPORT | DIFF, 0, "kallsyms"), MEANS(HOST_KALLSYMS) },
	{ VALUED(REPORT, 0, "pid"), OURS(pid) },
	{ FLAG(REPORT | TOP, 0, "no-children") },
	{ FLAG(REPORT | TOP, 0, "children"), NO_STACKS },
	{ FLAG(REPORT | TOP, 0, "tui"), NO_BROWSER },
	{ FLAG(REPORT, 0, "gtk"), NO_BROWSER },
	{ FLAG(REPORT, 0, "header"), REFUSED("-v shows the host and its settings") },
	{ FLAG(REPORT, 'D', "dump-raw-trace"), REFUSED("read a recording with zstdcat") },
	{ VALUED(REPORT, 'F', "fields"), REFUSED("use --sort and -n") },
	{ VALUED(REPORT | DIFF, 0, "time"),
	  REFUSED("use 'kvmstat-bpf report --from WHEN --to WHEN'") },
	{ VALUED(TABLES, 'k', "vmlinux"),
	  REFUSED("give --guestvmlinux before the verb, or for the host --kallsyms") },
	{ VALUED(REPORT, 'c', "comms"), NO_FILTER },
	{ VALUED(REPORT | DIFF, 'd', "dsos"), NO_FILTER },
	{ VALUED(REPORT | DIFF, 'S', "symbols"), NO_FILTER },
	{ VALUED(DIFF, 'c', "compute"), REFUSED("'kvmstat-bpf diff' gives changes in percent") },
	{ VALUED(TOP, 'd', "delay"), MEANS(SECONDS) },
	{ VALUED(TOP, 'E', "entries"), OURS(top) },
	{ FLAG(TOP, 'z', "zero") },
	{ FLAG(BUILDID_LIST, 'H', "with-hits") },
	{ FLAG(BUILDID_LIST, 'k', "kernel"),
	  REFUSED("'kvmstat-bpf profile --build-ids' lists the guests' kernels") },

	{ VALUED(STAT, 'e', "event"), MEANS(TRACEPOINTS) },
	{ VALUED(STAT, 'x', "field-separator"), MEANS(SEPARATOR) },
	{ VALUED(STAT, 'I', "interval-print"), MEANS(MILLISECONDS) },
	{ VALUED(STAT, 0, "interval-count"), OURS(count) },
	{ VALUED(STAT, 'o', "output"), REFUSED("send stderr to the file with '2>'") },
	{ VALUED(STAT, 'r', "repeat"), REFUSED("use -I") },
	{ FLAG(STAT, 'A', "no-aggr"),
	  REFUSED("use 'kvmstat-bpf counters --tracepoints PATTERN --by vcpu'") },
	{ FLAG(STAT, 0, "per-thread"),
	  REFUSED("use 'kvmstat-bpf counters --tracepoints PATTERN --by vcpu'") },
	{ FLAG(STAT, 'j', "json-output"),
	  REFUSED("use 'kvmstat-bpf counters --tracepoints PATTERN --format json'") },

	/* Every exit is recorded, with no stack, whatever the first three say. */
	{ FLAG(STAT_RECORD, 'g', "callchains") },
	{ VALUED(STAT_RECORD, 0, "call-graph") },
	{ VALUED(STAT_RECORD, 'c', "count") },
	{ VALUED(STAT_RECORD, 'e', "event"), REFUSED("use 'kvmstat-bpf record --event'") },
	{ VALUED(STAT_REPORT | STAT_LIVE, 0, "event"), MEANS(EVENT) },
	{ VALUED(STAT_REPORT | STAT_LIVE, 0, "vcpu"), MEANS(VCPU) },
	{ VALUED(STAT_REPORT | STAT_LIVE, 'k', "key"), MEANS(KEY) },
	{ VALUED(STAT_LIVE, 'd', "display"), MEANS(SECONDS) },
	{ VALUED(STAT_LIVE, 0, "duration"), MEANS(DURATION) },
};

_Static_assert(ARRAY_SIZE(flags) <= MAX_PERF_FLAGS, "raise MAX_PERF_FLAGS");

/* getopt_long() returns this plus the index for an option with no letter. */
enum { FIRST_LONG_ONLY = 256 };

static int code_of(const struct perf_flag *flag)
{
	return flag->letter ?: FIRST_LONG_ONLY + (int)(flag - flags);
}

void flag_scanner_begin(struct flag_scanner *scanner, enum verb verb, char *const *words)
{
	struct option *next = scanner->longs;
	char *letter;

	*scanner = (struct flag_scanner){ .verb = verb, .words = words };
	letter = stpcpy(scanner->letters, "+:");
	for (const struct perf_flag *flag = flags; flag < flags + ARRAY_SIZE(flags); flag++) {
		if (!(flag->places >> verb & 1))
			continue;
		*next++ = (struct option){ flag->name, flag->has_value, NULL, code_of(flag) };
		if (flag->letter)
			letter += sprintf(letter, "%c%.*s", flag->letter, flag->has_value, "::");
	}
	while (words[scanner->nr_words])
		scanner->nr_words++;
	optind = 0;
}

const struct perf_flag *flag_scanner_next(struct flag_scanner *scanner, int *code)
{
	scanner->word = scanner->words[optind ?: 1];
	*code = getopt_long(scanner->nr_words, scanner->words, scanner->letters, scanner->longs,
			    NULL);
	for (const struct perf_flag *flag = flags; flag < flags + ARRAY_SIZE(flags); flag++)
		if (flag->places >> scanner->verb & 1 && code_of(flag) == *code)
			return flag;
	return NULL;
}
