// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/kvm/dialect.h"

#include <string.h>

#include "src/base/clock.h"
#include "src/base/log.h"
#include "src/base/macros.h"
#include "src/base/number.h"
#include "src/base/text.h"

#define SEE_HELP "; see 'kvmstat-bpf kvm --help'"

/* A verb may be shortened to three letters. Returns BEFORE_VERB for any other word. */
static enum verb find_verb(const char *word, enum verb first, enum verb last)
{
	for (enum verb verb = first; word && strlen(word) >= 3 && verb <= last; verb++)
		if (after_prefix(after_prefix(verb_names[verb], "stat ") ?: verb_names[verb], word))
			return verb;
	return BEFORE_VERB;
}

enum claim { NOT_PERFS, PERFS, PERFS_BUT_UNMARKED };

static enum claim classify(char *const *words)
{
	const struct perf_flag *flag;
	struct flag_scanner scanner;
	bool names_file = false;
	uint64_t ns;
	int code;

	if (words[0] && words[1] && !strcmp(words[1], "kvm"))
		return PERFS;
	flag_scanner_begin(&scanner, BEFORE_VERB, words);
	while ((flag = flag_scanner_next(&scanner, &code))) {
		if (flag->meaning >= MEANS_HOST && flag->meaning <= MEANS_NO_GUEST)
			return PERFS;
		names_file |= flag->meaning == MEANS_FILE && !duration_parse(optarg, &ns);
	}
	/* After "--", a verb would be the name of a program to run. */
	if (code != -1 || !scanner.word)
		return NOT_PERFS;
	if (!strcmp(scanner.word, "stat"))
		return PERFS;
	return names_file && find_verb(scanner.word, VERB_RECORD, VERB_STAT) != BEFORE_VERB ?
		       PERFS_BUT_UNMARKED :
		       NOT_PERFS;
}

bool dialect_claims(char *const *words)
{
	return classify(words) != NOT_PERFS;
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

static int set_whole(const struct perf_flag *flag, const char *value, const char *unit,
		     uint64_t unit_ns, uint64_t *ns)
{
	uint64_t number;

	if (!number_parse(value, &number) || number > UINT32_MAX)
		return fail_usage("--%s: '%s' is not a whole number of %s; give one such as 5",
				  flag->name, value, unit);
	*ns = number * unit_ns;
	return 0;
}

/* What follows a colon, as in "cycles:G", is left to --guest and --host. */
static int set_sampled_event(struct translation *translation, const char *event)
{
	static const char *const names[] = { "cpu-clock", "task-clock", "cycles", "cpu-cycles" };
	const size_t length = strcspn(event, ":");

	for (size_t i = 0; i < ARRAY_SIZE(names) && !strchr(event, ','); i++) {
		if (strlen(names[i]) != length || !after_prefix(event, names[i]))
			continue;
		translation->asks_for_timer = strstr(names[i], "clock");
		return 0;
	}
	return fail_usage(
		"'%s' cannot do perf's -e %s; %s", verb_names[translation->verb], event,
		after_prefix(event, "kvm") ?
			"use 'kvmstat-bpf kvm stat record', or 'kvmstat-bpf profile' for the code that exits" :
			"it samples by a timer, so use -e cpu-clock");
}

static int fail_plain_perf_stat(void)
{
	return fail_usage(
		"without record, report, live or -e 'kvm:...', that is plain 'perf stat'; for KVM's own statistics, use 'kvmstat-bpf counters'");
}

static int add_tracepoints(struct translation *translation, const char *patterns)
{
	char *all = translation->tracepoints;

	for (const char *next = patterns;; next++) {
		if (!after_prefix(next, "kvm") || next[strcspn(next, ":,")] != ':')
			return fail_plain_perf_stat();
		next += strcspn(next, ",");
		if (!*next)
			break;
	}
	if (strlen(all) + 1 + strlen(patterns) >= sizeof(translation->tracepoints))
		return fail_usage("-e: the list is too long; use a pattern such as 'kvm:*'");
	sprintf(strchr(all, '\0'), "%s%s", *all ? "," : "", patterns);
	return 0;
}

static int apply(struct translation *translation, const struct perf_flag *flag, const char *value)
{
	struct options *options = &translation->options;
	struct overhead_spec *table = &translation->table;

	switch (flag->meaning) {
	case MEANS_OPTION:
		return option_apply(flag->option, options, value);
	case MEANS_REFUSED:
		return fail_usage("'%s' cannot do perf's --%s; %s", verb_names[translation->verb],
				  flag->name, flag->cure);
	case MEANS_FILE:
		translation->file = value;
		break;
	case MEANS_HOST:
	case MEANS_NO_HOST:
		table->shows_host = flag->meaning == MEANS_HOST;
		break;
	case MEANS_GUEST:
	case MEANS_NO_GUEST:
		table->shows_guest = flag->meaning == MEANS_GUEST;
		break;
	case MEANS_QUIET:
		options->source.is_quiet = table->omits_comments = true;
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
		return set_whole(flag, value, "seconds", NSEC_PER_SEC,
				 &options->schedule.interval_ns);
	case MEANS_MILLISECONDS:
		return set_whole(flag, value, "milliseconds", NSEC_PER_MSEC,
				 &options->schedule.interval_ns);
	case MEANS_DURATION:
		return set_whole(flag, value, "microseconds", NSEC_PER_USEC,
				 &translation->slower_than_ns);
	case MEANS_SAMPLED_EVENT:
		return set_sampled_event(translation, value);
	case MEANS_SAMPLING_RATE:
		translation->sets_rate = true;
		break;
	case MEANS_TRACEPOINTS:
		return add_tracepoints(translation, value);
	case MEANS_SORT:
		return overhead_parse_keys(table, value);
	case MEANS_SAMPLES_COLUMN:
		table->shows_samples = true;
		break;
	case MEANS_SEPARATOR:
		table->separator = value;
		break;
	case MEANS_PERCENT_LIMIT:
		return option_parse_percent("--percent-limit", value, &table->min_percent);
	case MEANS_HOST_KALLSYMS:
		translation->host_kallsyms = value;
		break;
	case MEANS_NOTHING:
		break;
	}
	return 0;
}

/* Applies the options of the verb, and advances @words to the first word that is not an option. */
static int take_options(struct translation *translation, char *const **words)
{
	const struct perf_flag *flag;
	struct flag_scanner scanner;
	int err = 0;
	int code;

	flag_scanner_begin(&scanner, translation->verb, *words);
	while (!err && (flag = flag_scanner_next(&scanner, &code)))
		err = apply(translation, flag, optarg);
	*words += optind;
	if (err || code == -1)
		return err;
	if (code == ':')
		return fail_usage("%s needs a value" SEE_HELP, scanner.word);
	if (translation->verb == VERB_STAT)
		return fail_usage(
			"'stat' has no option %s, which may be plain 'perf stat'; see 'kvmstat-bpf counters --help'",
			scanner.word);
	return fail_usage("'%s' has no option %s here" SEE_HELP, verb_names[translation->verb],
			  scanner.word);
}

/* Leaves @words at the last word of the verb. */
static int take_verb(struct translation *translation, char *const **words)
{
	enum verb second;

	if (!**words)
		return fail_usage(
			"'kvm' needs a word more; add top, record, report, diff, buildid-list or stat");
	translation->verb = find_verb(**words, VERB_RECORD, VERB_STAT);
	if (translation->verb == BEFORE_VERB)
		return fail_usage(
			"there is no 'kvm %s'; use top, record, report, diff, buildid-list or stat",
			**words);
	if (translation->verb != VERB_STAT)
		return 0;
	if (!(*words)[1])
		return fail_usage(
			"'stat' needs a word more; add record, report or live, or -e 'kvm:*'");
	second = find_verb((*words)[1], VERB_STAT_RECORD, VERB_STAT_LIVE);
	if (second != BEFORE_VERB) {
		translation->verb = second;
		++*words;
	}
	return 0;
}

static const char *file_of(const struct translation *translation)
{
	if (translation->file || !translation->table.shows_host)
		return translation->file ?: "perf.data.guest";
	return translation->table.shows_guest ? "perf.data.kvm" : "perf.data.host";
}

static const char *measured_events(const struct translation *translation)
{
	const struct overhead_spec *table = &translation->table;

	if (translation->verb != VERB_STAT_RECORD)
		return !table->shows_host ? "cycles" : table->shows_guest ? "cycles,host" : "host";
	/* Those that "perf kvm stat record" records on this architecture. */
	if (!strcmp(ARCH_NAME, "x86"))
		return "vmexit,mmio,ioport,msr";
	return strcmp(ARCH_NAME, "ppc64le") ? "vmexit" : "vmexit,hcall";
}

static int complete_measuring(struct translation *translation, char *const *operands)
{
	struct options *options = &translation->options;
	struct selection *selection = &options->view.selection;
	const enum verb verb = translation->verb;

	/* As in perf, -p overrules -a. */
	selection->wants_all_vms &= !selection->pids.nr_ranges;
	selection->follows_children = true;
	options->schedule.ends_with_command = true;
	options->child_argv = *operands ? operands : NULL;
	if (verb == VERB_STAT)
		return *translation->tracepoints ? 0 : fail_plain_perf_stat();
	if (verb == VERB_RECORD || verb == VERB_STAT_RECORD) {
		options->record.is_quiet = options->record.may_overwrite =
			options->record.keeps_old = true;
		return option_apply(&option_output, options, file_of(translation)) ?:
			       option_apply(&option_event, options, measured_events(translation));
	}
	options->output.is_periodic = true;
	options->schedule.interval_ns = options->schedule.interval_ns ?:
						(verb == VERB_TOP ? 2 : 1) * NSEC_PER_SEC;
	if (verb == VERB_TOP)
		return option_apply(&option_event, options, measured_events(translation));
	return selection_check_events(selection, arch_native()->backends[0], ARCH_NAME);
}

/* perf compares the host's file with the guest's, unless it is given others. */
static int add_files_to_diff(struct translation *translation, char *const *operands)
{
	const bool has_two = operands[0] && operands[1];
	struct options *options = &translation->options;

	if (has_two && operands[2])
		return fail_usage("'diff' compares two files; leave out '%s'", operands[2]);
	return options_add_file(options, has_two ? operands[0] : operands[0] ? "perf.data.old" : "perf.data.host") ?:
		       options_add_file(options, operands[has_two] ?: "perf.data.guest");
}

static int complete(struct translation *translation, char *const *operands)
{
	struct options *options = &translation->options;
	const enum verb verb = translation->verb;
	const bool runs_command = verb == VERB_RECORD || verb == VERB_STAT_RECORD ||
				  verb == VERB_STAT;

	translation->table.shows_guest |= !translation->table.shows_host;
	/* As in perf, exits need no symbols, and the options for those are ignored. */
	if (verb >= VERB_STAT)
		options->guest = (struct guest_files){};
	if (verb == VERB_DIFF)
		return add_files_to_diff(translation, operands);
	if (*operands && !runs_command)
		return fail_usage(
			"'%s' is no option; a file is named with 'kvmstat-bpf kvm -i FILE %s'",
			*operands, verb_names[verb]);
	if (runs_command || verb == VERB_TOP || verb == VERB_STAT_LIVE)
		return complete_measuring(translation, operands);
	if (verb == VERB_STAT_REPORT && !options->view.selection.nr_event_names)
		options->view.selection.event_names[options->view.selection.nr_event_names++] =
			"vmexit";
	return options_add_file(options, file_of(translation));
}

int dialect_translate(struct translation *translation, char *const *words)
{
	const enum claim claim = classify(words);
	struct options *options = &translation->options;
	int err;

	*translation = (struct translation){ .verb = BEFORE_VERB,
					     .options = options_default(),
					     .table.shows_guest = true };
	options->output.stream = stderr;
	options->output.mimics_perf = true;

	words += !strcmp(words[1], "kvm");
	err = take_options(translation, &words);
	if (err || options->wants_help)
		return err;
	if (claim == PERFS_BUT_UNMARKED)
		return fail_usage(
			"a file before '%s' is the way of 'perf kvm'; for that, begin with 'kvmstat-bpf kvm', or see 'kvmstat-bpf --help' for this tool's own commands",
			*words);
	err = take_verb(translation, &words) ?: take_options(translation, &words);
	return err || options->wants_help ? err : complete(translation, words);
}
