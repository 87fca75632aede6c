// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/top/browser.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>

#include "src/base/clock.h"
#include "src/base/log.h"
#include "src/base/macros.h"
#include "src/base/number.h"
#include "src/commands/top/intervals.h"

/* How far from --from the first interval is looked for. */
#define FIRST_READ_NS (3600 * NSEC_PER_SEC)

static struct timestamp date(uint64_t ns)
{
	return (struct timestamp){ TIMESTAMP_DATE, ns };
}

static size_t nr_rows_of(const struct interval *interval)
{
	size_t nr_rows = interval->statuses.nr_items;

	for (size_t i = 0; i < interval->nr_events; i++)
		nr_rows += interval->snapshots[i].nr_rows;
	return nr_rows;
}

/* Leaves @interval empty. */
static int list_append(struct interval_list *list, struct interval *interval)
{
	struct interval *added = array_push(list->items, list->nr_items);

	if (!added)
		return fail_no_memory();
	*added = *interval;
	*interval = (struct interval){};
	return 0;
}

static void list_free(struct interval_list *list)
{
	for (size_t i = 0; i < list->nr_items; i++)
		interval_free(&list->items[i]);
	free(list->items);
	*list = (struct interval_list){};
}

/* Moves the intervals of @later to the end of @list. */
static int list_join(struct interval_list *list, struct interval_list *later)
{
	int err = 0;

	for (size_t i = 0; i < later->nr_items && !err; i++)
		err = list_append(list, &later->items[i]);
	list_free(later);
	return err;
}

static int keep_report(struct playback *playback)
{
	struct browser *browser = container_of(playback, struct browser, playback);

	playback->sum.host = NULL;
	return interval_select(&playback->sum, &browser->view.selection, NR_EVENT_KINDS) ?:
		       list_append(&browser->fresh, &playback->sum);
}

/* Fills "fresh" with at most @count intervals, or with all for 0. */
static int read_window(struct browser *browser, struct time_window window, uint64_t count)
{
	struct playback *playback = &browser->playback;
	const bool has_breakdown = !browser->held.nr_items || browser->metadata.has_breakdown;
	int err;

	list_free(&browser->fresh);
	playback_rewind(playback, window, count);
	err = playback_run(playback, browser->paths, browser->nr_paths);
	if (err || !browser->fresh.nr_items)
		return err;
	browser->metadata = playback->contents.common;
	browser->metadata.has_breakdown &= has_breakdown;
	browser->step_ns = MAX(playback->step_ns, browser->metadata.interval_ns);
	return 0;
}

/* As many intervals as half the limits hold, if they are like @sample. */
static uint64_t intervals_per_read(const struct interval *sample)
{
	return CLAMP(BROWSER_MAX_ROWS / 2 / (nr_rows_of(sample) + 1), 1, BROWSER_MAX_INTERVALS / 2);
}

/* Reads the @count intervals from @ns on, or those before it, however long a gap comes first. */
static int read_beside(struct browser *browser, uint64_t ns, bool is_later, uint64_t count)
{
	const uint64_t span_ns = count * browser->step_ns;
	int err = 0;

	for (int attempt = 0; attempt < 2 && ns && !err; attempt++) {
		const uint64_t from_ns = is_later ? ns : ns - MIN(ns, span_ns);
		const uint64_t to_ns = is_later ? ns + span_ns : ns;

		err = read_window(browser, (struct time_window){ date(from_ns), date(to_ns) }, 0);
		if (browser->fresh.nr_items)
			break;
		ns = catalog_nearest_ns(&browser->playback.catalog, ns, is_later);
		ns += ns && !is_later;
	}
	return err;
}

/* Drops the intervals that are farthest from the shown one, but never its neighbours. */
static void keep_within_limits(struct browser *browser)
{
	struct interval_list *held = &browser->held;
	size_t first = 0;
	size_t end = held->nr_items;
	size_t nr_rows = 0;

	for (size_t i = 0; i < end; i++)
		nr_rows += nr_rows_of(&held->items[i]);
	while (end - first > BROWSER_MAX_INTERVALS ||
	       (end - first > 3 && nr_rows > BROWSER_MAX_ROWS)) {
		const bool drops_first = browser->shown - first >= end - 1 - browser->shown;
		struct interval *dropped = &held->items[drops_first ? first++ : --end];

		nr_rows -= nr_rows_of(dropped);
		interval_free(dropped);
	}
	memmove(held->items, held->items + first, (end - first) * sizeof(*held->items));
	held->nr_items = end - first;
	browser->shown -= first;
}

static int read_earlier(struct browser *browser)
{
	struct interval_list *held = &browser->held;
	struct interval_list later = *held;
	int err;

	if (browser->holds_all)
		return 0;
	err = read_beside(browser, held->items->start_ns, false, intervals_per_read(held->items));
	if (err || !browser->fresh.nr_items)
		return err;
	browser->shown += browser->fresh.nr_items;
	*held = browser->fresh;
	browser->fresh = (struct interval_list){};
	err = list_join(held, &later);
	if (!err)
		keep_within_limits(browser);
	return err;
}

/* With -i, the last interval may sum only the first few of its step. Then it is read again. */
static int read_later(struct browser *browser)
{
	struct interval_list *held = &browser->held;
	struct interval *last = &held->items[held->nr_items - 1];
	const bool is_partial = last->end_ns - last->start_ns + browser->metadata.interval_ns / 2 <
					browser->step_ns &&
				browser->step_ns > browser->metadata.interval_ns;
	const uint64_t count = intervals_per_read(last);
	struct interval_list *fresh = &browser->fresh;
	int err = 0;

	if (browser->holds_all)
		return 0;
	if (is_partial)
		err = read_beside(browser, last->start_ns, true, 1);
	if (!err && is_partial && fresh->nr_items && fresh->items->start_ns < last->end_ns) {
		interval_free(last);
		*last = *fresh->items;
		*fresh->items = (struct interval){};
	}
	err = err ?: read_beside(browser, last->end_ns, true, count);
	err = err ?: list_join(held, fresh);
	if (!err)
		keep_within_limits(browser);
	return err;
}

int browser_step(struct browser *browser, int nr_steps)
{
	const struct interval_list *held = &browser->held;
	int err = 0;

	for (; nr_steps > 0 && !err; nr_steps--) {
		err = browser->shown + 1 < held->nr_items ? 0 : read_later(browser);
		browser->has_hit_end = browser->shown + 1 >= held->nr_items;
		if (browser->has_hit_end)
			break;
		browser->shown++;
	}
	for (; nr_steps < 0 && !err; nr_steps++) {
		browser->has_hit_end = false;
		err = browser->shown ? 0 : read_earlier(browser);
		if (!browser->shown)
			break;
		browser->shown--;
	}
	return err;
}

/* Holds what was just read in place of all else, and the intervals before it for the heat map. */
static int hold_fresh(struct browser *browser)
{
	if (!browser->fresh.nr_items)
		return 0;
	list_free(&browser->held);
	browser->held = browser->fresh;
	browser->fresh = (struct interval_list){};
	browser->shown = 0;
	return read_earlier(browser);
}

static uint64_t resolve_time(const struct browser *browser, struct timestamp time)
{
	const uint64_t shown_ns = browser_shown(browser)->end_ns;
	const struct window *files = &browser->playback.window;
	uint64_t ns;

	if (time.kind != TIMESTAMP_TIME_OF_DAY)
		return time.ns + (time.kind == TIMESTAMP_OFFSET ? files->first_ns : 0);
	ns = timestamp_on_day(time.ns, shown_ns - NSEC_PER_DAY / 2, 0);
	if (ns + NSEC_PER_DAY / 2 < shown_ns)
		ns = timestamp_on_day(time.ns, ns, 1);
	/* "23:00" at eleven in the morning means last night, as tonight is not recorded yet. */
	if (ns > files->last_ns && ns > files->first_ns + NSEC_PER_DAY)
		ns = timestamp_on_day(time.ns, ns, -1);
	return ns;
}

int browser_go_to(struct browser *browser, struct timestamp time)
{
	const struct interval_list *held = &browser->held;
	const uint64_t ns = resolve_time(browser, time);
	int err = 0;

	if (!browser->holds_all &&
	    (ns < held->items->start_ns || ns >= held->items[held->nr_items - 1].end_ns)) {
		err = read_beside(browser, MAX(ns, 1), true, 1);
		if (!err && !browser->fresh.nr_items)
			err = read_beside(browser, ns, false, 1);
		err = err ?: hold_fresh(browser);
	}
	for (browser->shown = 0; browser->shown + 1 < held->nr_items; browser->shown++)
		if (browser_shown(browser)->end_ns > ns)
			break;
	browser->has_hit_end = ns >= browser_shown(browser)->end_ns;
	return err;
}

/* The newest file of each operand tells whether anything was added. */
bool browser_has_news(struct browser *browser)
{
	const uint64_t before = browser->files_hash;
	struct found_files files = {};
	struct stat status;

	browser->files_hash = HASH_START;
	for (size_t i = 0; i < browser->nr_paths; i++) {
		if (found_files_add(&files, browser->paths[i]))
			break;
	}
	for (size_t i = 0; i < files.nr_items; i++) {
		const struct found_file *file = &files.items[i];
		const bool is_newest = i + 1 == files.nr_items || file[1].number <= file->number;

		if (is_newest && !stat(file->path, &status))
			browser->files_hash =
				hash_number(hash_text(browser->files_hash, file->path),
					    (uint64_t)status.st_size);
	}
	found_files_free(&files);
	return browser->files_hash != before;
}

static int check_can_reread(const char *path)
{
	struct stat status;

	if (strcmp(path, "-") != 0 && (stat(path, &status) || !S_ISFIFO(status.st_mode)))
		return 0;
	return fail_usage(
		"'top' reads a recording more than once, so it takes no pipe; save it to a file");
}

int browser_open(struct browser *browser, struct playback_spec spec, const char *const *paths,
		 size_t nr_paths)
{
	const struct time_window given = spec.window;
	struct playback *playback = &browser->playback;
	int err = 0;

	*browser = (struct browser){ .view = *spec.view, .paths = paths, .nr_paths = nr_paths };
	browser->view.grouping = BY_VCPU;
	spec.view = &browser->view;
	spec.wants_everything = !browser->view.selection.nr_event_names;
	spec.schedule.duration_ns = FIRST_READ_NS;
	*playback = playback_new(spec);
	playback->show = keep_report;
	playback->step_ns = spec.schedule.interval_ns ?: NSEC_PER_SEC;
	for (size_t i = 0; i < nr_paths && !err; i++)
		err = check_can_reread(paths[i]);
	err = err ?: read_window(browser, given, 1);
	if (err)
		return err;

	playback->spec.schedule.duration_ns = 0;
	playback->spec.is_browsing = true;
	browser->holds_all = !browser->metadata.interval_ns;
	if (browser->holds_all) {
		const uint64_t first_ns = browser->fresh.items->start_ns;

		err = read_window(browser, (struct time_window){}, 0) ?: hold_fresh(browser);
		return err ?: browser_go_to(browser, date(first_ns));
	}
	err = hold_fresh(browser);
	if (!err && !given.from.kind && playback->catalog.files->is_part) {
		err = browser_go_to(browser, date(playback->window.last_ns));
		browser->has_hit_end = true;
	}
	return err;
}

void browser_free(struct browser *browser)
{
	list_free(&browser->held);
	list_free(&browser->fresh);
	playback_free(&browser->playback);
}

int browser_add_total(const struct browser *browser, struct interval *total)
{
	int err = 0;

	for (size_t i = 0; i <= browser->shown && !err; i++)
		if (i == browser->shown || browser->held.items[i].end_ns > browser->total_from_ns)
			err = interval_add(total, &browser->held.items[i]);
	return err;
}

static void snapshot_plot(const struct snapshot *snapshot, const struct focus *focus,
			  bool omits_idle, struct heatmap_range range, struct heatmap *map)
{
	heatmap_mark_known(map, range);
	for (size_t i = 0; i < snapshot->nr_rows; i++) {
		const struct row *row = &snapshot->rows[i];
		const struct histogram *histogram = &row->stats.histogram;

		if (focus_has(focus, row->vm->id, row->vcpu, row->reason) &&
		    !(omits_idle && reason_decode(snapshot->event, row->reason).is_idle))
			heatmap_add(map, range, histogram->bins, histogram->nr_bins);
	}
}

void browser_plot(const struct browser *browser, enum event_kind kind, const struct focus *focus,
		  bool omits_idle, struct heatmap *map)
{
	const uint64_t shown_ns = browser_shown(browser)->start_ns;
	const double step_ns = (double)browser->step_ns;
	const int64_t last_column = (int64_t)map->nr_columns - 1;

	heatmap_mark_unknown(map, (struct heatmap_range){ 0, last_column + 1 });
	for (size_t i = 0; i <= browser->shown; i++) {
		struct interval *interval = &browser->held.items[i];
		const struct snapshot *snapshot = interval_find(interval, kind);
		const struct heatmap_range range = {
			last_column -
				llround((double)(int64_t)(shown_ns - interval->start_ns) / step_ns),
			MAX(llround((double)(interval->end_ns - interval->start_ns) / step_ns), 1),
		};

		if (snapshot && range.first + range.length > 0)
			snapshot_plot(snapshot, focus, omits_idle, range, map);
	}
}
