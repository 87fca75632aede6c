// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* "stat live" and "top", which print a report for each interval until the key q is pressed. */
#include <inttypes.h>
#include <sys/param.h>
#include <termios.h>
#include <unistd.h>

#include "src/base/clock.h"
#include "src/base/file.h"
#include "src/base/log.h"
#include "src/commands/commands.h"
#include "src/commands/kvm/dialect.h"
#include "src/session/live_report.h"

/* The limit for each vCPU on the slow exits that --duration lists. */
enum { MAX_LINES_PER_SECOND = 10000 };

enum { DEFAULT_TOP_LINES = 20 };

struct live {
	struct live_report report;
	const struct translation *translation;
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
	struct live *live = container_of(ops, struct live, report.ops);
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
	struct live *live = container_of(ops, struct live, report.ops);
	char key;

	while (live->has_keyboard && !session->is_done && read(STDIN_FILENO, &key, 1) == 1)
		session->is_done = key == 'q';
	return 0;
}

static int count_and_print(struct session_ops *ops, struct session *session,
			   struct interval *interval, bool is_last)
{
	struct live *live = container_of(ops, struct live, report.ops);

	live->nr_left_out = collector_left_out(session->collector);
	return live_report_add(ops, session, interval, is_last);
}

static int run_until_q(struct live *live, struct session_spec session)
{
	int result;

	live->report.ops.attached = take_keyboard;
	live->report.ops.poll = read_keyboard;
	result = command_measure(&live->translation->options, session, &live->report.ops);
	if (live->has_keyboard)
		tcsetattr(STDIN_FILENO, TCSAFLUSH, &live->terminal);
	live_report_free(&live->report);
	return result;
}

/* It is the live report, which can also list slow exits. */
int run_stat_live(const struct translation *translation)
{
	const struct options *options = &translation->options;
	struct live live = { .report = live_report_new(&options->output, &options->view),
			     .translation = translation };
	struct trace_handler handler = { .slow_exit = print_slow_exit };
	struct selection without_halts = options->view.selection;
	struct session_spec session = session_spec_of(options);
	int result;

	without_halts.omits_idle = true;
	if (translation->slower_than_ns)
		session.trace = (struct trace_spec){
			.is_on = true,
			.counts_too = true,
			.per_second = MAX_LINES_PER_SECOND,
			.min_ns = translation->slower_than_ns + 1,
			.selection = &without_halts,
			.handler = &handler,
		};
	live.report.ops.interval = count_and_print;
	result = run_until_q(&live, session);
	if (live.nr_left_out)
		warning("%" PRIu64 " slow exits came too fast to be listed; raise --duration",
			live.nr_left_out);
	return result;
}

static int print_overhead(struct session_ops *ops, struct session *session,
			  struct interval *interval, bool is_last)
{
	const struct translation *translation =
		container_of(ops, struct live, report.ops)->translation;
	struct overhead table = { .spec = translation->table };
	int err;

	if (is_last)
		return 0;
	table.spec.max_lines = translation->options.output.max_lines ?: DEFAULT_TOP_LINES;
	overhead_default_keys(&table.spec, "dso,symbol");
	err = overhead_add(&table, 0, interval);
	if (!err) {
		fputs(isatty(STDOUT_FILENO) ? "\033[H\033[2J\n" : "\n", stdout);
		printf("   PerfTop: %7.0f irqs/sec  lost: %" PRIu64 " [%" PRIu64
		       "Hz cpu-clock]\n%s\n\n",
		       (double)table.sides[0].samples * NSEC_PER_SEC /
			       (double)MAX(interval->duration_ns, 1),
		       table.sides[0].lost, NSEC_PER_SEC / SAMPLE_PERIOD_NS,
		       "-------------------------------------------------------------------------------");
		table.spec.omits_comments = true;
		overhead_print_report(stdout, &table, NULL);
	}
	overhead_free(&table);
	return err ?: stream_flush(stdout);
}

int run_top(const struct translation *translation)
{
	struct live live = { .report.ops.interval = print_overhead, .translation = translation };
	struct session_spec session = session_spec_of(&translation->options);

	session.view.grouping = BY_VM;
	return run_until_q(&live, session);
}
