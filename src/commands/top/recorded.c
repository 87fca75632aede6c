// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* "top FILE...": shows one recorded interval at a time, and follows a recording that grows. */
#include <limits.h>
#include <unistd.h>

#include "src/base/clock.h"
#include "src/base/number.h"
#include "src/commands/commands.h"
#include "src/commands/top/screen.h"
#include "src/commands/top/top.h"

#define FOLLOW_PERIOD_NS (500 * NSEC_PER_MSEC)

/* A single file is scanned whole for each new interval, which may take only this part of our time. */
enum { FOLLOW_TIME_DIVISOR = 10 };

struct recorded {
	struct browser browser;
	struct state *state;
	struct poll_loop loop;
	uint64_t follow_due_ns;
};

/* A file that cannot be read leaves a warning on the screen, and the browser where it was. */
static int unless_fatal(int err)
{
	return err == -ENOMEM ? err : 0;
}

static bool holds_nothing_later(const struct browser *browser)
{
	return browser->shown + 1 == browser->held.nr_items;
}

static int move(struct recorded *recorded)
{
	struct browser *browser = &recorded->browser;
	struct state *state = recorded->state;
	const struct request request = state->request;
	const uint64_t before_ns = browser_shown(browser)->end_ns;
	int err = request.kind == REQUEST_STEP ? browser_step(browser, request.nr_steps) :
						 browser_go_to(browser, request.time);
	const uint64_t shown_ns = browser_shown(browser)->end_ns;

	/* After a move that ended just on the last interval held, only a further step tells. */
	if (!err && !browser->has_hit_end && holds_nothing_later(browser)) {
		err = browser_step(browser, 1);
		if (!err && !browser->has_hit_end)
			err = browser_step(browser, -1);
	}
	state->is_at_newest = browser->has_hit_end;
	return unless_fatal(err) ?: state_end_moving_request(state, shown_ns != before_ns);
}

static int follow(struct recorded *recorded)
{
	const uint64_t began_ns = monotonic_ns();
	struct state *state = recorded->state;
	int err = 0;

	if (began_ns < recorded->follow_due_ns)
		return 0;
	if (state->is_at_newest && !state->is_paused && browser_has_news(&recorded->browser))
		err = unless_fatal(browser_step(&recorded->browser, INT_MAX)) ?:
			      state_show_recorded(state);
	recorded->follow_due_ns = began_ns + MAX(FOLLOW_PERIOD_NS,
						 FOLLOW_TIME_DIVISOR * (monotonic_ns() - began_ns));
	return err;
}

static int run_loop(struct recorded *recorded)
{
	struct poll_loop *loop = &recorded->loop;
	struct state *state = recorded->state;
	uint64_t wake_ns = NEVER;
	int err = 0;

	while (!err && !state->wants_quitting && !loop->stop_signal && !loop->output_closed) {
		err = state->request.kind ? move(recorded) : follow(recorded);
		err = err ?: screen_update(state, loop, &wake_ns);
		if (!err && !state->request.kind && !state->wants_quitting)
			err = poll_loop_wait(loop, -1, MIN(wake_ns, recorded->follow_due_ns));
	}
	return err;
}

int top_run_recorded(const struct options *options, struct state *state,
		     const struct log_buffer *log)
{
	struct recorded *recorded = calloc(1, sizeof(*recorded));
	int err;

	if (!recorded)
		return fail_no_memory();
	recorded->state = state;
	err = browser_open(&recorded->browser, playback_spec_of(options), options->files,
			   options->nr_files);
	err = err ?: state_init_recorded(state, options, &recorded->browser, log);
	err = err ?: poll_loop_init(&recorded->loop, STDOUT_FILENO, true);
	state->request = (struct request){ .kind = REQUEST_STEP };
	err = err ?: run_loop(recorded);
	err = err ?: playback_damage_error(&recorded->browser.playback);
	poll_loop_free(&recorded->loop);
	browser_free(&recorded->browser);
	free(recorded);
	return err;
}
