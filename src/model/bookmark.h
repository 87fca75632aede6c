/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* How far a tally has been read, and what it has gained since. */
#pragma once

#include "bpf/tally.h"
#include "src/model/stats.h"

struct octave {
	uint32_t buckets[BUCKETS_PER_OCTAVE];
};

/*
 * A tally as it was last read, less its extremes and the octaves that it has never used. Each
 * counter is as wide as the tally's, so that subtracting undoes a wrap. Zeroed, it is the start.
 */
struct bookmark {
	uint64_t total_ns;
	uint64_t usual_squares;
	uint64_t squares_low;
	uint64_t squares_high;
	struct parts parts;
	uint32_t used; /* a bit for each of the octaves */
	struct octave *octaves;
};

/* Needs no freeing and cannot be moved: the histogram's bins are those beside it. */
struct news {
	struct stats stats;
	struct bin bins[NR_BUCKETS];
};

void bookmark_free(struct bookmark *seen);

/* Starts to load what catching up will read. */
void bookmark_prefetch(const struct bookmark *seen);

/*
 * Fills @news with what @tally has beyond @seen, and moves @seen up to it. @epoch is the one that
 * was current when it last moved.
 */
int bookmark_catch_up(struct bookmark *seen, const struct tally *tally, uint64_t epoch,
		      struct news *news);
