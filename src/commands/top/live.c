// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* "top" on this host. Each pass of the session's loop reads the keys and redraws. */
#include "src/base/clock.h"
#include "src/commands/commands.h"
#include "src/commands/top/screen.h"
#include "src/commands/top/terminal.h"
#include "src/commands/top/top.h"
#include "src/host/host.h"

#define DEFAULT_INTERVAL_NS NSEC_PER_SEC

struct live {
	struct session_ops ops;
	const struct options *options;
	const struct log_buffer *log;
	struct state *state;
	struct view_spec view_of_all_keys; /* --reason is not for the events that a key adds */
};

static struct measured measured_by(const struct session *session)
{
	const struct plan *plan = collector_plan(session->collector);
	struct measured measured = { .metadata = session_metadata(session),
				     .nr_events = plan->nr_events };

	host_facts_read(&measured.metadata.host);
	memcpy(measured.events, plan->events, sizeof(measured.events));
	return measured;
}

static int on_attached(struct session_ops *ops, struct session *session)
{
	struct live *live = container_of(ops, struct live, ops);
	const struct measured measured = measured_by(session);

	live->view_of_all_keys = session->spec->view;
	live->view_of_all_keys.selection.reasons = (struct name_list){};
	return state_init(live->state, live->options, &measured, live->log);
}

static int on_interval(struct session_ops *ops, struct session *session, struct interval *interval,
		       bool is_last)
{
	struct live *live = container_of(ops, struct live, ops);

	if (!is_last)
		return state_add_interval(live->state, interval, session->schedule.nr_intervals);
	terminal_close();
	if (!session->is_done && !session->loop.stop_signal && !session->loop.output_closed)
		notice("the last of the given processes has ended");
	return 0;
}

static int measure_more(struct live *live, struct session *session)
{
	const struct request *request = &live->state->request;
	struct plan plan = *collector_plan(session->collector);
	struct measured measured;
	int result;

	if (request->kind == REQUEST_BREAKDOWN) {
		plan.needs_breakdown = true;
	} else {
		/* So that keys add up to their reason, unless others are timed as in perf. */
		plan.times_whole_exits |= plan_event_set(&plan) == EVENT_BIT(EVENT_VMEXIT);
		plan.events[plan.nr_events++] = request->event;
		plan.view = &live->view_of_all_keys;
	}
	result = session_replace_plan(session, plan);
	if (result < 0)
		return result;
	measured = measured_by(session);
	return state_end_measuring_request(live->state, result == PLAN_REFUSED ? NULL : &measured);
}

static int on_poll(struct session_ops *ops, struct session *session)
{
	struct live *live = container_of(ops, struct live, ops);
	int err = screen_update(live->state, &session->loop, &session->wake_ns);

	while (!err && live->state->request.kind)
		err = measure_more(live, session) ?:
			      screen_update(live->state, &session->loop, &session->wake_ns);
	session->is_done = live->state->wants_quitting;
	return err;
}

int top_run_live(const struct options *options, struct state *state, const struct log_buffer *log)
{
	struct session_spec session = session_spec_of(options);
	struct live live = {
		.ops = { .attached = on_attached, .interval = on_interval, .poll = on_poll },
		.options = options,
		.log = log,
		.state = state,
	};

	session.view.grouping = BY_VCPU;
	session.schedule.interval_ns = options->schedule.interval_ns ?: DEFAULT_INTERVAL_NS;
	session.owns_terminal = true;
	session.may_replace_plan = true;
	return command_measure(options, session, &live.ops);
}
