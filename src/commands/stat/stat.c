// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Stands in for "perf kvm stat": translates its command line, and runs our own commands. */
#include <inttypes.h>
#include <termios.h>
#include <unistd.h>

#include "src/base/clock.h"
#include "src/base/file.h"
#include "src/base/log.h"
#include "src/commands/commands.h"
#include "src/commands/stat/dialect.h"
#include "src/session/live_report.h"

/* The limit for each vCPU on the slow exits that --duration lists. */
enum { MAX_LINES_PER_SECOND = 10000 };

/* "stat live" is the live report, which also lists slow exits and ends on the key q. */
struct stat_live {
	struct live_report report;
	uint64_t nr_left_out;
	struct termios terminal;
	bool has_keyboard;
};

static int print_slow_exit(struct trace_handler *handler, const struct slow_exit *exit)
{
	fprintf(stderr, "%" PRIu64 " VM %d, vcpu %" PRIu32 ": %s event took %" PRIu64 "usec\n",
		exit->end_realtime_ns, exit->vm->pid, exit->vcpu, reason_label(&exit->key).text,
		exit->ns / NSEC_PER_USEC);
	return 0;
}

static int take_keyboard(struct session_ops *ops, struct session *session)
{
	struct stat_live *live = container_of(ops, struct stat_live, report.ops);
	struct termios single_keys;

	/* In a background job, changing the terminal's modes would stop us with SIGTTOU. */
	live->has_keyboard = tcgetpgrp(STDIN_FILENO) == getpgrp() &&
			     !tcgetattr(STDIN_FILENO, &live->terminal);
	if (!live->has_keyboard)
		return 0;
	single_keys = live->terminal;
	single_keys.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
	single_keys.c_cc[VMIN] = single_keys.c_cc[VTIME] = 0;
	tcsetattr(STDIN_FILENO, TCSANOW, &single_keys);
	session->loop.input_fd = STDIN_FILENO;
	return 0;
}

static int read_keyboard(struct session_ops *ops, struct session *session)
{
	struct stat_live *live = container_of(ops, struct stat_live, report.ops);
	char key;

	while (live->has_keyboard && !session->is_done && read(STDIN_FILENO, &key, 1) == 1)
		session->is_done = key == 'q';
	return 0;
}

static int count_and_print(struct session_ops *ops, struct session *session,
			   struct interval *interval, bool is_last)
{
	struct stat_live *live = container_of(ops, struct stat_live, report.ops);

	live->nr_left_out = collector_left_out(session->collector);
	return live_report_add(ops, session, interval, is_last);
}

static int run_live(const struct options *options, uint64_t slower_than_ns)
{
	struct stat_live live = { .report = live_report_new(&options->output, &options->view) };
	struct trace_handler handler = { .slow_exit = print_slow_exit };
	struct selection without_halts = options->view.selection;
	struct session_spec session = session_spec_of(options);
	int result;

	without_halts.omits_idle = true;
	if (slower_than_ns)
		session.trace = (struct trace_spec){
			.is_on = true,
			.counts_too = true,
			.per_second = MAX_LINES_PER_SECOND,
			.min_ns = slower_than_ns + 1,
			.selection = &without_halts,
			.handler = &handler,
		};
	live.report.ops.attached = take_keyboard;
	live.report.ops.interval = count_and_print;
	live.report.ops.poll = read_keyboard;
	result = command_measure(options, session, &live.report.ops);

	if (live.has_keyboard)
		tcsetattr(STDIN_FILENO, TCSAFLUSH, &live.terminal);
	if (live.nr_left_out)
		warning("%" PRIu64 " slow exits came too fast to be listed; raise --duration",
			live.nr_left_out);
	live_report_free(&live.report);
	return result;
}

static int run_verb(const struct translation *translation)
{
	if (translation->verb == VERB_LIVE)
		return run_live(&translation->options, translation->slower_than_ns);
	return command_run(translation->verb == VERB_RECORD ? "record" : "report",
			   &translation->options);
}

static int run_words(char *const *words)
{
	struct translation translation;
	int result = dialect_translate(&translation, words);

	if (!result && translation.options.wants_help)
		help_print(stdout, commands, &command_stat);
	else if (!result)
		result = run_verb(&translation);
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
	.claims = dialect_claims,
	.run_words = run_words,
};
