/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Connects the state to the terminal: reads the keys, and draws. */
#pragma once

#include "src/commands/top/state.h"
#include "src/session/poll_loop.h"

/*
 * Call it each time before @loop sleeps, and at *@wake_ns at the latest. It leaves further keys
 * unread once one has made a request, so call it again when that is done.
 */
int screen_update(struct state *state, struct poll_loop *loop, uint64_t *wake_ns);
