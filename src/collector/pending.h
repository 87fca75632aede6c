/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reads the exits that are pending in the slots, for the standings. */
#pragma once

#include "src/collector/programs.h"
#include "src/collector/roster.h"
#include "src/model/standing.h"

struct pending_reader {
	const struct programs *programs;
	const struct event *exits;
	struct roster *roster;
	uint64_t now_ns;      /* on the programs' clock */
	uint64_t duration_ns; /* since the last read */
};

/* Call after roster_mark_ended(). It marks more: the vCPUs that it finds to be gone. */
int pending_read(const struct pending_reader *reader, struct standings *standings);
