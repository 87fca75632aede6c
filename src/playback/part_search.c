// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * A recorder numbers its intervals, and writes them at a fixed rate. So if the first intervals of
 * two parts are as far apart in time as their numbers say, the recorder neither restarted nor saw
 * the clock step between them, and all the parts from one up to the other lie within those two
 * times. Such parts are a "stretch", in which a binary search finds the window. A part that is in
 * no stretch, such as the newest, is scanned whatever the window is.
 */
#include "src/playback/part_search.h"

#include <sys/param.h>

#include "src/base/log.h"

/* The files from first up to, but without, end. */
struct stretch {
	size_t first;
	size_t end;
	uint64_t start_ns;
	uint64_t end_ns;
};

struct part_search {
	struct catalog *catalog;
	const struct window *window; /* NULL until it is resolved */
	struct stretch *stretches;
	size_t nr_stretches;
};

/* Sets the times of @stretch, or leaves end_ns 0 if its files are no stretch. */
static int measure(struct catalog *catalog, struct stretch *stretch)
{
	const struct first_interval *a = &catalog->files[stretch->first].first;
	const struct first_interval *b = &catalog->files[stretch->end].first;
	const int err = catalog_read_first(catalog, stretch->first) ?:
				catalog_read_first(catalog, stretch->end);
	const uint64_t slack_ns = a->interval_ns;
	unsigned __int128 expected_ns;

	if (err || !a->interval_ns || !b->interval_ns || a->segment.run != b->segment.run ||
	    a->segment.sequence >= b->segment.sequence)
		return err;
	expected_ns = a->segment.start_ns +
		      (unsigned __int128)(b->segment.sequence - a->segment.sequence) *
			      a->interval_ns;
	if (b->segment.start_ns + slack_ns > expected_ns &&
	    b->segment.start_ns < expected_ns + slack_ns) {
		stretch->start_ns = a->segment.start_ns;
		stretch->end_ns = b->segment.start_ns;
	}
	return 0;
}

static int keep_for_later(struct part_search *search, struct stretch stretch)
{
	struct stretch *kept = array_push(search->stretches, search->nr_stretches);

	if (!kept)
		return fail_no_memory();
	*kept = stretch;
	return 0;
}

/* NOLINTNEXTLINE(misc-no-recursion): each call has half the files. */
static int search_files(struct part_search *search, size_t first, size_t end)
{
	const struct window *window = search->window;
	const size_t middle = first + (end - first) / 2;
	struct stretch stretch = { first, end, 0, 0 };
	const int err = first < end ? measure(search->catalog, &stretch) : 0;

	if (err || first == end)
		return err;
	if (stretch.end_ns && !window)
		return keep_for_later(search, stretch);
	if (stretch.end_ns &&
	    (stretch.end_ns <= window->from_ns || stretch.start_ns >= window->to_ns))
		return 0;
	if (middle == first)
		return catalog_scan_part(search->catalog, first);
	return search_files(search, first, middle) ?: search_files(search, middle, end);
}

static int compare_due(const void *left, const void *right)
{
	return COMPARE(segment_due_ns(left), segment_due_ns(right));
}

/* A stretch counts as a file of perf's does: as having samples all the way through. */
static int resolve_window(const struct part_search *search, const struct playback_spec *spec,
			  struct window *window)
{
	const struct segments *scanned = &search->catalog->segments;
	const size_t count = scanned->nr_items + search->nr_stretches;
	struct segment *all = calloc(count + 1, sizeof(*all));

	if (!all)
		return fail_no_memory();
	for (size_t i = 0; i < scanned->nr_items; i++)
		all[i] = scanned->items[i];
	for (size_t i = 0; i < search->nr_stretches; i++)
		all[scanned->nr_items + i] = (struct segment){
			.start_ns = search->stretches[i].start_ns,
			.end_ns = search->stretches[i].end_ns,
			.is_perf = true,
		};
	array_sort(all, count, compare_due);
	*window = window_over(spec, all, count);
	free(all);
	return 0;
}

int parts_scan_window(struct catalog *catalog, const struct playback_spec *spec,
		      struct window *window)
{
	struct part_search search = { .catalog = catalog };
	int err = 0;

	for (size_t first = 0, count; first < catalog->nr_files && !err; first += MAX(count, 1)) {
		count = found_files_count_parts(&catalog->found, first);
		if (count)
			err = search_files(&search, first, first + count - 1) ?:
				      catalog_scan_part(catalog, first + count - 1);
	}
	err = err ?: resolve_window(&search, spec, window);
	search.window = window;
	for (size_t i = 0; i < search.nr_stretches && !err; i++)
		err = search_files(&search, search.stretches[i].first, search.stretches[i].end);
	free(search.stretches);
	return err;
}
