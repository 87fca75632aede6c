// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/top/screen.h"

#include <unistd.h>

#include "src/base/clock.h"
#include "src/commands/top/draw.h"
#include "src/commands/top/terminal.h"

/* A running job gets no signal when it is brought to the foreground, so we look this often. */
#define BACKGROUND_CHECK_NS (250 * NSEC_PER_MSEC)

static int read_keys_and_draw(struct state *state, struct poll_loop *loop)
{
	int err = terminal_take();

	for (int key;
	     !err && !state->wants_quitting && !state->request.kind && (key = terminal_read_key());)
		err = state_press(state, key);
	if (err || state->wants_quitting)
		return err;

	if (state->wants_repainting || loop->needs_repainting)
		terminal_invalidate();
	state->wants_repainting = false;
	loop->needs_repainting = false;
	err = terminal_take() ?: draw_screen(state);
	if (!err)
		terminal_show();
	return err;
}

int screen_update(struct state *state, struct poll_loop *loop, uint64_t *wake_ns)
{
	bool is_in_foreground;

	if (loop->wants_suspending)
		terminal_suspend();
	loop->wants_suspending = false;

	is_in_foreground = terminal_is_ours();
	loop->input_fd = is_in_foreground ? STDIN_FILENO : -1;
	*wake_ns = is_in_foreground ? NEVER : monotonic_ns() + BACKGROUND_CHECK_NS;
	return is_in_foreground ? read_keys_and_draw(state, loop) : 0;
}
