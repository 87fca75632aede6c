// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Stands in for "perf kvm": translates its command line, and runs our own commands. */
#include <inttypes.h>

#include "src/base/clock.h"
#include "src/base/file.h"
#include "src/base/log.h"
#include "src/commands/commands.h"
#include "src/commands/kvm/dialect.h"

static int run_record(const struct translation *translation)
{
	return command_run("record", &translation->options);
}

static int run_stat_report(const struct translation *translation)
{
	return command_run("report", &translation->options);
}

static int run_verb(const struct translation *translation)
{
	static int (*const runners[BEFORE_VERB])(const struct translation *) = {
		[VERB_RECORD] = run_record,
		[VERB_REPORT] = run_report,
		[VERB_TOP] = run_top,
		[VERB_DIFF] = run_diff,
		[VERB_BUILDID_LIST] = run_buildid_list,
		[VERB_STAT] = run_stat,
		[VERB_STAT_RECORD] = run_record,
		[VERB_STAT_REPORT] = run_stat_report,
		[VERB_STAT_LIVE] = run_stat_live,
	};
	const bool samples = translation->verb == VERB_RECORD || translation->verb == VERB_TOP;

	if (samples && (!translation->asks_for_timer || translation->sets_rate) &&
	    !translation->options.source.is_quiet)
		notice("sampling by a timer, %" PRIu64 " times a second%s",
		       NSEC_PER_SEC / SAMPLE_PERIOD_NS,
		       translation->asks_for_timer ?
			       " whatever -F or -c says" :
			       ", where perf would count cycles with the PMU");
	return runners[translation->verb](translation);
}

static int run_words(char *const *words)
{
	struct translation translation;
	int result = dialect_translate(&translation, words);

	if (!result && translation.options.wants_help)
		help_print(stdout, commands, &command_kvm);
	else if (!result)
		result = run_verb(&translation);
	options_free(&translation.options);
	return result ?: stream_flush(stdout);
}

const struct command command_kvm = {
	.name = "kvm",
	.usage = "kvm [OPTIONS] top|record|report|diff|buildid-list|stat ...",
	.summary = "Take the place of 'perf kvm', with its flags and its habits.",
	.examples = "  sudo kvmstat-bpf kvm --guestkallsyms web.kallsyms record -p 4711 sleep 10\n"
		    "  kvmstat-bpf kvm report --stdio --sort dso,symbol\n"
		    "  sudo kvmstat-bpf kvm --host --guest top -d 5\n"
		    "  sudo kvmstat-bpf kvm stat -e 'kvm:*' -a sleep 1\n"
		    "  sudo kvmstat-bpf kvm -o web.data stat record -p 4711\n"
		    "  kvmstat-bpf kvm -i web.data stat report --event mmio --vcpu 0 -k time\n"
		    "  sudo kvmstat-bpf kvm stat live -p 4711 -d 5 --duration 1000\n",
	.claims = dialect_claims,
	.run_words = run_words,
};
