// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Stands in for "perf kvm stat". */
#include <inttypes.h>
#include <termios.h>
#include <unistd.h>

#include "src/base/clock.h"
#include "src/base/log.h"
#include "src/cli/help.h"
#include "src/commands/command.h"
#include "src/commands/live/live.h"
#include "src/commands/stat/dialect.h"
#include "src/files/tables.h"
#include "src/recording/record.h"

/* For --duration, from each vCPU. */
enum { MAX_LINES_PER_SECOND = 10000 };

struct live_habits {
	struct rider rider; /* first, so that it stands for the whole */
	struct selection slow_ones;
	const struct session *session;
	uint64_t nr_left_out;
	struct termios terminal;
	bool has_keyboard;
};

static int print_slow_exit(void *context, const struct slow_exit *exit)
{
	fprintf(stderr, "%" PRIu64 " VM %d, vcpu %" PRIu32 ": %s event took %" PRIu64 "usec\n",
		exit->end_realtime_ns, exit->vm->pid, exit->vcpu, reason_label(&exit->key).text,
		exit->ns / NSEC_PER_USEC);
	return 0;
}

static int prepare(struct rider *rider, struct session *session)
{
	struct live_habits *habits = (struct live_habits *)rider;
	const struct options *options = session->options;
	struct termios single_keys;

	habits->session = session;
	habits->slow_ones = options->view.selection;
	habits->slow_ones.omits_idle = true;
	if (options->slower_than_ns)
		session->slow = (struct slow_spec){
			.is_on = true,
			.counts_too = true,
			.per_second = MAX_LINES_PER_SECOND,
			.min_ns = options->slower_than_ns + 1,
			.selection = &habits->slow_ones,
			.handle = print_slow_exit,
		};

	/* In the background, touching the terminal would stop us. */
	habits->has_keyboard = tcgetpgrp(STDIN_FILENO) == getpgrp() &&
			       !tcgetattr(STDIN_FILENO, &habits->terminal);
	if (!habits->has_keyboard)
		return 0;
	single_keys = habits->terminal;
	single_keys.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
	single_keys.c_cc[VMIN] = single_keys.c_cc[VTIME] = 0;
	tcsetattr(STDIN_FILENO, TCSANOW, &single_keys);
	session->waiter.input_fd = STDIN_FILENO;
	return 0;
}

static bool has_had_enough(struct rider *rider)
{
	struct live_habits *habits = (struct live_habits *)rider;
	char key;

	habits->nr_left_out = collector_left_out(habits->session->collector);
	while (habits->has_keyboard && read(STDIN_FILENO, &key, 1) == 1)
		if (key == 'q')
			return true;
	return false;
}

static int run_live(const struct options *options)
{
	struct live_habits habits = { .rider = { .prepare = prepare,
						 .has_had_enough = has_had_enough } };
	const int result = live_run_with(options, &habits.rider);

	if (habits.has_keyboard)
		tcsetattr(STDIN_FILENO, TCSAFLUSH, &habits.terminal);
	if (habits.nr_left_out)
		warning("%" PRIu64 " slow exits came too fast to be listed; raise --duration",
			habits.nr_left_out);
	return result;
}

static int run_words(char *const *words)
{
	static int (*const runners[NR_VERBS])(const struct options *options) = {
		[VERB_RECORD] = record_run,
		[VERB_REPORT] = tables_print,
		[VERB_LIVE] = run_live,
	};
	struct translation translation;
	int result = dialect_translate(&translation, words);

	if (!result && translation.options.wants_help)
		help_print(stdout, &command_stat);
	else if (!result)
		result = runners[translation.verb](&translation.options);
	options_free(&translation.options);
	return result ?: stream_flush(stdout);
}

const struct command command_stat = {
	.name = "stat",
	.usage = "[-i FILE] [-o FILE] stat record|report|live [PERF'S OPTIONS]",
	.summary = "Take the place of 'perf kvm stat', with its flags and its habits.",
	.examples = "  sudo kvmstat-bpf stat record -a -- sleep 10\n"
		    "  sudo kvmstat-bpf -o web.data stat record -p 4711\n"
		    "  kvmstat-bpf stat report --event mmio --vcpu 0 -k time\n"
		    "  kvmstat-bpf -i web.data stat report -p 4711 --stdio\n"
		    "  sudo kvmstat-bpf stat live -p 4711 -d 5 --duration 1000\n",
	.claims = dialect_is_spoken,
	.run_words = run_words,
};
