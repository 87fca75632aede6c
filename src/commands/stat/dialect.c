// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/stat/dialect.h"

#include <getopt.h>
#include <string.h>

#include "src/base/clock.h"
#include "src/base/log.h"
#include "src/base/macros.h"
#include "src/base/number.h"

enum meaning {
	/* Accepted and ignored: it tunes how perf copies events, or how it names a guest's code. */
	MEANS_NOTHING,
	MEANS_PID,
	MEANS_FILE,
	MEANS_HOST,
	MEANS_NO_HOST,
	MEANS_GUEST,
	MEANS_NO_GUEST,
	MEANS_ALL,
	MEANS_VERBOSE,
	MEANS_HELP,
	MEANS_EVENT,
	MEANS_VCPU,
	MEANS_KEY,
	MEANS_SECONDS,
	MEANS_DURATION,
	MEANS_REFUSED, /* "cure" says what to do in its place */
};

/* Where an option may appear: after one of the verbs, or in front of "stat". */
enum {
	IN_RECORD = 1 << VERB_RECORD,
	IN_REPORT = 1 << VERB_REPORT,
	IN_LIVE = 1 << VERB_LIVE,
	IN_FRONT = 1 << NR_VERBS,
	ANYWHERE = IN_RECORD | IN_REPORT | IN_LIVE | IN_FRONT,
};

struct perf_option {
	uint32_t places;
	char letter;
	const char *name;
	int has_value; /* as has_arg in struct option */
	enum meaning meaning;
	const char *cure;
};

#define FLAG(where, short_name, long_name) \
	.places = (where), .letter = (short_name), .name = (long_name)
#define VALUED(...) FLAG(__VA_ARGS__), .has_value = required_argument
#define MAYBE_VALUED(...) FLAG(__VA_ARGS__), .has_value = optional_argument
#define WHOLE_VMS MEANS_REFUSED, .cure = "choose whole VMs with -p, and vCPUs in the report"

static const struct perf_option perf_options[] = {
	{ FLAG(ANYWHERE, 'h', "help"), .meaning = MEANS_HELP },
	{ FLAG(ANYWHERE, 'v', "verbose"), .meaning = MEANS_VERBOSE },
	{ VALUED(IN_FRONT | IN_REPORT, 'i', "input"), .meaning = MEANS_FILE },
	{ VALUED(IN_FRONT | IN_RECORD, 'o', "output"), .meaning = MEANS_FILE },
	{ FLAG(IN_FRONT, 0, "host"), .meaning = MEANS_HOST },
	{ FLAG(IN_FRONT, 0, "no-host"), .meaning = MEANS_NO_HOST },
	{ FLAG(IN_FRONT, 0, "guest"), .meaning = MEANS_GUEST },
	{ FLAG(IN_FRONT, 0, "no-guest"), .meaning = MEANS_NO_GUEST },
	{ FLAG(IN_FRONT, 0, "guest-code") },
	{ VALUED(IN_FRONT, 0, "guestmount") },
	{ VALUED(IN_FRONT, 0, "guestvmlinux") },
	{ VALUED(IN_FRONT, 0, "guestkallsyms") },
	{ VALUED(IN_FRONT, 0, "guestmodules") },

	{ VALUED(IN_RECORD | IN_REPORT | IN_LIVE, 'p', "pid"), .meaning = MEANS_PID },
	{ FLAG(IN_RECORD | IN_LIVE, 'a', "all-cpus"), .meaning = MEANS_ALL },
	{ VALUED(IN_RECORD | IN_LIVE, 'm', "mmap-pages") },
	{ VALUED(IN_RECORD | IN_LIVE, 0, "proc-map-timeout") },
	{ VALUED(IN_REPORT | IN_LIVE, 0, "event"), .meaning = MEANS_EVENT },
	{ VALUED(IN_REPORT | IN_LIVE, 0, "vcpu"), .meaning = MEANS_VCPU },
	{ VALUED(IN_REPORT | IN_LIVE, 'k', "key"), .meaning = MEANS_KEY },
	{ FLAG(IN_REPORT, 'f', "force") },
	{ FLAG(IN_REPORT, 0, "stdio") },
	{ VALUED(IN_LIVE, 'd', "display"), .meaning = MEANS_SECONDS },
	{ VALUED(IN_LIVE, 0, "duration"), .meaning = MEANS_DURATION },

	{ FLAG(IN_RECORD, 'q', "quiet") },
	{ FLAG(IN_RECORD, 'R', "raw-samples") },
	{ FLAG(IN_RECORD, 'T', "timestamp") },
	{ FLAG(IN_RECORD, 'P', "period") },
	{ FLAG(IN_RECORD, 'B', "no-buildid") },
	{ FLAG(IN_RECORD, 'N', "no-buildid-cache") },
	{ FLAG(IN_RECORD, 'g', "callchains") },
	{ FLAG(IN_RECORD, 0, "no-bpf-event") },
	{ FLAG(IN_RECORD, 0, "no-buffering") },
	{ FLAG(IN_RECORD, 0, "sample-cpu") },
	{ VALUED(IN_RECORD, 0, "call-graph") },
	{ VALUED(IN_RECORD, 0, "affinity") },
	{ VALUED(IN_RECORD, 0, "mmap-flush") },
	{ VALUED(IN_RECORD, 0, "synth") },
	{ VALUED(IN_RECORD, 'c', "count") },
	{ VALUED(IN_RECORD, 'k', "clockid") },
	{ VALUED(IN_RECORD, 'r', "realtime") },
	{ MAYBE_VALUED(IN_RECORD, 'z', "compression-level") },
	{ MAYBE_VALUED(IN_RECORD, 0, "aio") },
	{ MAYBE_VALUED(IN_RECORD, 0, "threads") },
	{ VALUED(IN_RECORD, 'C', "cpu"), .meaning = WHOLE_VMS },
	{ VALUED(IN_RECORD, 't', "tid"), .meaning = WHOLE_VMS },
	{ VALUED(IN_RECORD, 'u', "uid"), .meaning = WHOLE_VMS },
	{ VALUED(IN_RECORD, 'G', "cgroup"), .meaning = MEANS_REFUSED,
	  .cure = "use 'kvmstat-bpf record --cgroup'" },
	{ VALUED(IN_RECORD, 'e', "event"), .meaning = MEANS_REFUSED,
	  .cure = "use 'kvmstat-bpf record --event'" },
};

/* getopt_long() returns this plus the index for an option with no letter. */
enum { FIRST_LONG_ONLY = 256 };

struct scanner {
	struct option longs[ARRAY_SIZE(perf_options) + 1];
	char letters[sizeof("+:") + 3 * ARRAY_SIZE(perf_options)];
	uint32_t place;
	char *const *words; /* as argv: words[0] is not scanned */
	int nr_words;
	const char *word; /* the word that was last scanned */
};

static int code_of(const struct perf_option *option)
{
	return option->letter ?: FIRST_LONG_ONLY + (int)(option - perf_options);
}

static void scanner_begin(struct scanner *scanner, uint32_t place, char *const *words)
{
	struct option *next = scanner->longs;
	char *letter;

	*scanner = (struct scanner){ .place = place, .words = words };
	letter = stpcpy(scanner->letters, "+:");
	for (size_t i = 0; i < ARRAY_SIZE(perf_options); i++) {
		const struct perf_option *option = &perf_options[i];

		if (!(option->places & place))
			continue;
		*next++ = (struct option){ option->name, option->has_value, NULL, code_of(option) };
		if (option->letter)
			letter += sprintf(letter, "%c%.*s", option->letter, option->has_value,
					  "::");
	}
	while (words[scanner->nr_words])
		scanner->nr_words++;
	optind = 0;
}

/* Returns NULL at the end of the options, or for a bad option, with @code set to '?' or ':'. */
static const struct perf_option *scanner_next(struct scanner *scanner, int *code)
{
	scanner->word = scanner->words[optind ?: 1];
	*code = getopt_long(scanner->nr_words, scanner->words, scanner->letters, scanner->longs,
			    NULL);
	for (size_t i = 0; i < ARRAY_SIZE(perf_options); i++)
		if (perf_options[i].places & scanner->place && code_of(&perf_options[i]) == *code)
			return &perf_options[i];
	return NULL;
}

bool dialect_claims(char *const *words)
{
	struct scanner scanner;
	int code;

	scanner_begin(&scanner, IN_FRONT, words);
	while (scanner_next(&scanner, &code))
		;
	/* After "--", "stat" would be the name of a program to run. */
	return code == -1 && scanner.word && !strcmp(scanner.word, "stat");
}

static int set_key(struct options *options, const char *key)
{
	static const struct sort_key by_name = { .name = "ev_name" };
	static const char *const our_keys[][2] = {
		{ "sample", "sample" },		{ "time", "total" }, { "mean_t", "time" },
		{ "percent_sample", "sample" }, { "max_t", "max" },  { "min_t", "min" },
		{ "percent_time", "total" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(our_keys); i++)
		if (!strcmp(key, our_keys[i][0]))
			return option_apply(&option_key, options, our_keys[i][1]);
	options->view.sort_key = &by_name;
	if (strcmp(key, by_name.name) != 0)
		return fail_usage(
			"-k: there is no key '%s'; use sample, time, mean_t, max_t, min_t or ev_name",
			key);
	return 0;
}

static int set_whole(const char *flag, const char *value, uint64_t unit_ns, uint64_t *ns)
{
	uint64_t number;

	if (!number_parse(value, &number) || number > UINT32_MAX)
		return fail_usage("%s: '%s' is not a whole number of %s; give one such as 5", flag,
				  value, unit_ns == NSEC_PER_SEC ? "seconds" : "microseconds");
	*ns = number * unit_ns;
	return 0;
}

static int apply(struct translation *translation, const struct perf_option *option,
		 const char *value)
{
	struct options *options = &translation->options;

	switch (option->meaning) {
	case MEANS_PID:
		return option_apply(&option_pid, options, value);
	case MEANS_FILE:
		translation->file = value;
		break;
	case MEANS_HOST:
	case MEANS_NO_HOST:
		translation->is_for_host = option->meaning == MEANS_HOST;
		break;
	case MEANS_GUEST:
	case MEANS_NO_GUEST:
		translation->is_not_for_guests = option->meaning == MEANS_NO_GUEST;
		break;
	case MEANS_ALL:
		options->view.selection.wants_all_vms = true;
		break;
	case MEANS_VERBOSE:
		options->source.is_verbose = true;
		break;
	case MEANS_HELP:
		options->wants_help = true;
		break;
	/* As in perf, a repeated --event or --vcpu replaces the earlier one. */
	case MEANS_EVENT:
		options->view.selection.nr_event_names = 0;
		return option_apply(&option_event, options, value);
	case MEANS_VCPU:
		options->view.selection.vcpus.nr_ranges = 0;
		return strcmp(value, "-1") ? option_apply(&option_vcpu, options, value) : 0;
	case MEANS_KEY:
		return set_key(options, value);
	case MEANS_SECONDS:
		return set_whole("-d", value, NSEC_PER_SEC, &options->schedule.interval_ns);
	case MEANS_DURATION:
		return set_whole("--duration", value, NSEC_PER_USEC, &translation->slower_than_ns);
	case MEANS_REFUSED:
		return fail_usage("'stat record' cannot do perf's --%s; %s", option->name,
				  option->cure);
	case MEANS_NOTHING:
		break;
	}
	return 0;
}

/* Applies the options, and advances @words to the first word that is not an option. */
static int take_options(struct translation *translation, uint32_t place, char *const **words)
{
	const struct perf_option *option;
	struct scanner scanner;
	int err = 0;
	int code;

	scanner_begin(&scanner, place, *words);
	while (!err && (option = scanner_next(&scanner, &code)))
		err = apply(translation, option, optarg);
	*words += optind;
	if (err || code == -1)
		return err;
	if (code == ':')
		return fail_usage("%s needs a value; see 'kvmstat-bpf stat --help'", scanner.word);
	return fail_usage("'stat' has no option %s here; see 'kvmstat-bpf stat --help'",
			  scanner.word);
}

/* A verb may be shortened to three letters, as perf allows for "record" and "report". */
static int take_verb(struct translation *translation, const char *word)
{
	static const char *const verbs[NR_VERBS] = { "record", "report", "live" };

	if (!word)
		return fail_usage("'stat' needs a word more; add record, report or live");
	for (translation->verb = 0; translation->verb < NR_VERBS; translation->verb++)
		if (strlen(word) >= 3 && !strncmp(word, verbs[translation->verb], strlen(word)))
			return 0;
	translation->options.wants_help = !strcmp(word, "--help") || !strcmp(word, "-h");
	if (translation->options.wants_help)
		return 0;
	return fail_usage(
		"there is no 'stat %s'; use record, report or live, or for counters, 'perf stat'",
		word);
}

static const char *default_file(const struct translation *translation)
{
	if (!translation->is_for_host)
		return "perf.data.guest";
	return translation->is_not_for_guests ? "perf.data.host" : "perf.data.kvm";
}

/* The events that "perf kvm stat record" records on this architecture. */
static const char *recorded_events(void)
{
	if (!strcmp(ARCH_NAME, "x86"))
		return "vmexit,mmio,ioport,msr";
	return strcmp(ARCH_NAME, "ppc64le") ? "vmexit" : "vmexit,hcall";
}

static int complete(struct translation *translation, char *const *operands)
{
	struct options *options = &translation->options;
	const char *file = translation->file ?: default_file(translation);

	/* As in perf, -p overrules -a. */
	options->view.selection.wants_all_vms &= !options->view.selection.pids.nr_ranges;
	if (translation->verb == VERB_RECORD) {
		options->child_argv = *operands ? operands : NULL;
		options->record.is_quiet = options->record.may_overwrite =
			options->record.keeps_old = true;
		return option_apply(&option_output, options, file) ?:
			       option_apply(&option_event, options, recorded_events());
	}
	if (*operands)
		return fail_usage(
			"'%s' is no option; a file is named with 'kvmstat-bpf -i FILE stat report'",
			*operands);
	if (translation->verb == VERB_LIVE) {
		options->schedule.interval_ns = options->schedule.interval_ns ?: NSEC_PER_SEC;
		options->output.is_periodic = true;
		return selection_check_events(&options->view.selection, arch_native()->backends[0],
					      ARCH_NAME);
	}
	return options_add_file(options, file) ?:
		       options->view.selection.nr_event_names ?
		       0 :
		       option_apply(&option_event, options, "vmexit");
}

int dialect_translate(struct translation *translation, char *const *words)
{
	struct options *options = &translation->options;
	int err;

	*translation = (struct translation){ .options = options_default() };
	options->output.stream = stderr;
	options->output.mimics_perf = true;

	err = take_options(translation, IN_FRONT, &words);
	if (err || options->wants_help)
		return err;
	err = take_verb(translation, *++words);
	if (err || options->wants_help)
		return err;
	return take_options(translation, 1 << translation->verb, &words) ?:
		       complete(translation, words);
}
