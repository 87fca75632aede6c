// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/playback/playback.h"

#include <string.h>

#include "src/base/clock.h"
#include "src/base/log.h"
#include "src/base/macros.h"
#include "src/base/number.h"
#include "src/files/perf/perf_file.h"
#include "src/playback/part_search.h"

/* A gap of more steps than this between perf's samples gives one empty report, not many. */
enum { MAX_EMPTY_STEPS = 1000 };

enum { DEFAULT_MAX_ROWS = 1 << 18 };

struct early_interval {
	struct interval interval;
	uint64_t run;
	char host[FACT_SIZE];
};

static struct playback *playback_of(struct file_reader *reader)
{
	return container_of(reader, struct playback, reader);
}

static uint64_t middle_ns_of(const struct interval *interval)
{
	return middle_of(interval->start_ns, interval->end_ns);
}

/* A file that was not scanned tells its start only with its first sample or interval. */
static void resolve_window(struct playback *playback, uint64_t start_ns)
{
	if (!playback->has_window)
		playback->window = window_from(&playback->spec, start_ns);
	playback->has_window = true;
}

static uint64_t first_step_ns(const struct playback *playback)
{
	return MAX(playback->window.first_ns, playback->window.from_ns);
}

static uint64_t next_cut_ns(struct file_reader *reader, uint64_t start_ns, uint64_t sample_ns)
{
	struct playback *playback = playback_of(reader);
	const uint64_t step_ns = playback->step_ns;
	uint64_t grid_ns;

	resolve_window(playback, start_ns);
	if (start_ns >= playback->window.to_ns)
		return NEVER;
	if (start_ns < first_step_ns(playback))
		return first_step_ns(playback);
	if (!step_ns)
		return playback->window.to_ns;
	if ((sample_ns - start_ns) / step_ns > MAX_EMPTY_STEPS)
		start_ns = sample_ns - step_ns;
	grid_ns = start_ns - (start_ns - first_step_ns(playback)) % step_ns;
	return MIN(grid_ns + step_ns, playback->window.to_ns);
}

/* The number of the step that contains @ns. */
static int64_t step_at(const struct playback *playback, uint64_t ns)
{
	const uint64_t first_ns = first_step_ns(playback);

	if (!playback->step_ns)
		return 0;
	if (ns < first_ns)
		return -1 - (int64_t)((first_ns - ns - 1) / playback->step_ns);
	return (int64_t)((ns - first_ns) / playback->step_ns);
}

static int show(struct playback *playback)
{
	const struct playback_spec *spec = &playback->spec;
	int err;

	if (!playback->has_unshown || !playback->show)
		return 0;
	progress_hide();
	err = playback->show(playback);
	playback->has_unshown = false;
	playback->nr_runs = 0;
	if (!spec->schedule.is_cumulative) {
		interval_free(&playback->sum);
		coverage_free(&playback->coverage);
	}
	playback->is_done = ++playback->nr_shown == spec->schedule.count;
	return !err && playback->is_done ? READ_ENOUGH : err;
}

/*
 * Shows the sum if @interval belongs to the next report. With @fills_step, each interval of its run
 * gets a report of its own.
 */
static int begin_step(struct playback *playback, const struct interval *interval, uint64_t run,
		      bool fills_step)
{
	const int64_t step = step_at(playback, middle_ns_of(interval));
	bool is_next = step != playback->step;
	uint64_t *added;
	int err;

	for (size_t i = 0; i < playback->nr_runs; i++)
		is_next |= playback->runs[i] == run;
	err = is_next ? show(playback) : 0;
	playback->step = step;
	if (err || !fills_step)
		return err;
	added = array_push(playback->runs, playback->nr_runs);
	if (!added)
		return fail_no_memory();
	*added = run;
	return 0;
}

static int add_to_sum(struct playback *playback, struct interval *interval, uint64_t run)
{
	const struct covered_span span = { interval->start_ns, interval->end_ns, run, false };
	struct interval *sum = &playback->sum;
	const uint64_t start_ns = sum->nr_events ? MIN(sum->start_ns, span.start_ns) :
						   span.start_ns;
	const uint64_t end_ns = MAX(sum->end_ns, span.end_ns);
	uint64_t overlap_ns = 0;
	int err = playback->observe ? playback->observe(playback, interval) : 0;

	if (!err && catalog_has_one_clock(&playback->catalog))
		err = coverage_add(&playback->coverage, span, &overlap_ns);
	if (overlap_ns && playback->catalog.undated && !playback->has_noted_one_boot) {
		notice("perf's files do not say when they were made; these overlap, and are taken to be from one boot of the host");
		playback->has_noted_one_boot = true;
	}
	if (overlap_ns && interval->state == SOURCE_WAITING)
		interval->state = sum->state;
	interval->duration_ns -= MIN(overlap_ns, interval->duration_ns);
	err = err ?: interval_merge(sum, interval);
	sum->start_ns = start_ns;
	sum->end_ns = end_ns;
	playback->has_unshown |= !err;
	return err;
}

static int compare_early(const void *left, const void *right)
{
	const struct early_interval *a = left;
	const struct early_interval *b = right;

	return COMPARE(middle_ns_of(&a->interval), middle_ns_of(&b->interval)) ?:
		       COMPARE(a->run, b->run);
}

static int keep_early(struct playback *playback, struct interval *interval)
{
	struct early_interval *early = array_push(playback->early, playback->nr_early);

	if (!early)
		return fail_no_memory();
	*early = (struct early_interval){ .interval = *interval,
					  .run = playback->reader.metadata.run };
	snprintf(early->host, sizeof(early->host), "%s", interval->host);
	*interval = (struct interval){};
	return 0;
}

static int add_early_until(struct playback *playback, uint64_t until_ns)
{
	int err = 0;

	while (!err && playback->next_early < playback->nr_early) {
		struct early_interval *early = &playback->early[playback->next_early];

		if (middle_ns_of(&early->interval) > until_ns)
			break;
		early->interval.host = early->host;
		err = begin_step(playback, &early->interval, early->run, false) ?:
			      add_to_sum(playback, &early->interval, early->run);
		interval_free(&early->interval);
		playback->next_early++;
	}
	return err;
}

static void print_metadata(const struct file_state *file, const struct file_metadata *metadata)
{
	const struct host_facts *host = &metadata->host;

	fprintf(stderr, "%s: %s, %s; host %s, Linux %s, CPU %s\n", file->name, metadata->arch->name,
		metadata->backend->name, *host->hostname ? host->hostname : "unknown",
		*host->kernel ? host->kernel : "unknown",
		*host->cpu_vendor ? host->cpu_vendor : "unknown");
	for (size_t i = 0; i < host->nr_settings; i++)
		fprintf(stderr, "  %s = %s\n", host->settings[i].name, host->settings[i].value);
}

/* A recorder whose clock is set back goes on. Anything else that is out of order needs sorting. */
static int check_stream_order(struct playback *playback, const struct interval *interval)
{
	const struct file_metadata *metadata = &playback->reader.metadata;
	const struct segment before = playback->latest;
	const bool continues = metadata->run == before.run && metadata->sequence > before.sequence;

	playback->latest = (struct segment){ .start_ns = interval->start_ns,
					     .end_ns = interval->end_ns,
					     .run = metadata->run,
					     .sequence = metadata->sequence };
	if (continues && middle_ns_of(interval) < segment_due_ns(&before))
		warning("the clock of %s was set back; a pipe that stays open cannot be sorted by time",
			playback->reader.file->name);
	if (continues || interval->start_ns >= before.end_ns)
		return 0;
	return fail(
		-EINVAL,
		"%s goes back in time, and comes too slowly to be sorted first; save it to a file",
		playback->reader.file->name);
}

static int take_selected(struct playback *playback, struct interval *interval)
{
	const struct file_reader *reader = &playback->reader;
	const uint64_t middle_ns = middle_ns_of(interval);
	const uint64_t end_ns = interval->end_ns;
	const bool fills_step = playback->step_ns &&
				playback->step_ns <= reader->metadata.interval_ns;
	int err;

	interval->host = file_reader_host(reader, &reader->metadata.host);
	if (middle_ns > playback->horizon_ns && !playback->shows_each_interval)
		return contents_accept(&playback->contents, &playback->spec, reader, interval) ?:
			       keep_early(playback, interval);

	err = add_early_until(playback, middle_ns);
	err = err ?: begin_step(playback, interval, reader->metadata.run, fills_step);
	err = err ?: contents_accept(&playback->contents, &playback->spec, reader, interval);
	err = err ?: add_to_sum(playback, interval, reader->metadata.run);
	/* With no other file to wait for, a report is shown as soon as it is complete. */
	if (playback->shows_each_interval ||
	    (!playback->catalog.segments.nr_items &&
	     (fills_step || step_at(playback, end_ns) != playback->step)))
		err = err ?: show(playback);
	return err;
}

static int take(struct file_reader *reader, struct interval *interval)
{
	struct playback *playback = playback_of(reader);
	const uint64_t middle_ns = middle_ns_of(interval);
	int err = contents_check_file(&playback->spec, reader);

	if (playback->spec.source.is_verbose && !reader->file->is_described)
		print_metadata(reader->file, &reader->metadata);
	reader->file->is_described = true;
	if (!err && playback->is_stream)
		err = check_stream_order(playback, interval);
	resolve_window(playback, interval->start_ns);
	playback->window.last_ns = MAX(playback->window.last_ns, interval->end_ns);
	if (err || middle_ns < playback->window.from_ns)
		return err;
	return middle_ns < playback->window.to_ns ? take_selected(playback, interval) : READ_ENOUGH;
}

struct playback playback_new(struct playback_spec spec)
{
	return (struct playback){
		.spec = spec,
		.step_ns = spec.schedule.interval_ns,
		.horizon_ns = NEVER,
		.reader = {
			.view = spec.view,
			.wants_counters = spec.needs_counters || spec.wants_everything,
			.wants_everything = spec.wants_everything,
			.max_rows = spec.source.max_rows ?: DEFAULT_MAX_ROWS,
			.take = take,
			.next_cut_ns = next_cut_ns,
		},
	};
}

static void free_results(struct playback *playback)
{
	for (size_t i = playback->next_early; i < playback->nr_early; i++)
		interval_free(&playback->early[i].interval);
	free(playback->early);
	free(playback->runs);
	coverage_free(&playback->coverage);
	interval_free(&playback->sum);
	catalog_close_files(&playback->catalog);
}

void playback_free(struct playback *playback)
{
	free_results(playback);
	catalog_free(&playback->catalog);
	guest_symbols_free(playback->reader.symbols);
	file_reader_free(&playback->reader);
}

void playback_rewind(struct playback *playback, struct time_window window, uint64_t count)
{
	free_results(playback);
	*playback = (struct playback){
		.show = playback->show,
		.observe = playback->observe,
		.step_ns = playback->step_ns,
		.reader = playback->reader,
		.spec = playback->spec,
		.catalog = playback->catalog,
		.horizon_ns = NEVER,
	};
	playback->spec.window = window;
	playback->spec.schedule.count = count;
}

static bool asks_for_window(const struct playback_spec *spec)
{
	return spec->window.from.kind || spec->window.to.kind || spec->schedule.duration_ns;
}

/* A file that was named is read whole, so that any damage in it is reported. A part is not. */
static bool can_skip(const struct playback *playback, const struct segment *segment)
{
	const uint64_t due_ns = segment_due_ns(segment);

	return (playback->catalog.files[segment->file].is_part || playback->spec.is_browsing) &&
	       !segment->is_perf && segment->end_ns &&
	       (due_ns < playback->window.from_ns || due_ns >= playback->window.to_ns);
}

static int read_segments(struct playback *playback)
{
	struct catalog *catalog = &playback->catalog;
	const struct segments *segments = &catalog->segments;
	int err = 0;

	catalog_sort(catalog);
	if (!catalog_has_one_clock(catalog) &&
	    (playback->step_ns || asks_for_window(&playback->spec)))
		return fail_usage(
			"%s does not say when it was made, so it cannot be put in order with the other files; report it apart, or record it with 'perf kvm stat record -k mono'",
			catalog->undated->name);
	if (!segments->nr_items)
		return 0;
	if (!playback->searches_parts)
		playback->window = window_over(&playback->spec, segments->items,
					       segments->nr_items);
	playback->has_window = playback->window.last_ns;
	for (size_t i = 0; i < segments->nr_items && err >= 0 && !playback->is_done; i++) {
		const struct segment *each = &segments->items[i];
		const bool may_overlap = each->is_perf && i + 1 < segments->nr_items;

		if (can_skip(playback, each))
			continue;
		playback->horizon_ns = may_overlap ? segment_due_ns(each + 1) : NEVER;
		err = catalog_read_segment(catalog, each);
		if (may_overlap)
			array_sort(playback->early + playback->next_early,
				   playback->nr_early - playback->next_early, compare_early);
	}
	return err < 0 || playback->is_done ? err : add_early_until(playback, NEVER);
}

/*
 * The only file needs no scan if it is perf's, unless a time of day needs its end. Nor can we wait
 * for the end of a pipe from a running recorder, if reports are due before that.
 */
static int decide_to_stream(struct playback *playback, struct input *input, bool *streams)
{
	const struct playback_spec *spec = &playback->spec;
	const bool has_time_of_day = spec->window.from.kind == TIMESTAMP_TIME_OF_DAY ||
				     spec->window.to.kind == TIMESTAMP_TIME_OF_DAY;
	const bool is_due_early = (playback->step_ns && !playback->shows_each_interval) ||
				  spec->window.to.kind || spec->schedule.duration_ns;
	const bool is_perf = is_perf_file(input);
	int err;

	*streams = is_perf && !has_time_of_day;
	if (*streams || !is_due_early)
		return 0;
	err = input_make_seekable_if_quick(input);
	*streams = !input->is_seekable;
	playback->is_stream = *streams && !is_perf;
	return err;
}

static int open_file(struct playback *playback, size_t file, bool *streams)
{
	struct catalog *catalog = &playback->catalog;
	struct input input;
	int err = catalog_open(catalog, file, &input);

	if (!err && catalog->nr_files == 1)
		err = decide_to_stream(playback, &input, streams);
	if (!err)
		err = *streams ? catalog_read_stream(catalog, &input) :
				 catalog_scan(catalog, file, &input);
	if (err == READ_ENOUGH && playback->is_stream)
		notice("%s is still open; what may follow in it is left out", input.name);
	playback->reader.is_damaged |= input.error != 0;
	input_close(&input);
	return err;
}

static int open_files(struct playback *playback, bool *streams)
{
	struct catalog *catalog = &playback->catalog;
	int err = 0;

	for (size_t i = 0; i < catalog->nr_files && !err; i++) {
		if (!catalog->files[i].is_part)
			err = open_file(playback, i, streams);
		else if (asks_for_window(&playback->spec))
			playback->searches_parts = true;
		else
			err = catalog_scan_part(catalog, i);
	}
	if (err || !playback->searches_parts)
		return err;
	return parts_scan_window(catalog, &playback->spec, &playback->window);
}

static int fail_nothing_played(const struct playback *playback)
{
	const struct window *window = &playback->window;
	char dates[2 * sizeof(struct timestamp_text) + sizeof(", from  to ")] = "";

	if (!playback->reader.metadata.backend && !(playback->searches_parts && window->last_ns))
		return fail(-ENODATA, "there is no whole interval to report%s",
			    playback->reader.is_damaged ? "" : "; record for longer");
	if (!playback->reader.metadata.counts_from_boot)
		snprintf(dates, sizeof(dates), ", from %s to %s",
			 timestamp_local(window->first_ns, DATE_AND_TIME, 0).text,
			 timestamp_local(window->last_ns, DATE_AND_TIME, 0).text);
	return fail(
		-ENODATA,
		"no interval has its middle between --from and --to; the last ends %s after the first begins%s, so widen them",
		duration_format(window->last_ns - window->first_ns).text, dates);
}

static size_t played_events(const struct playback *playback,
			    const struct event *events[NR_EVENT_KINDS])
{
	for (size_t i = 0; i < playback->contents.nr_kinds; i++)
		events[i] = &playback->reader.events[playback->contents.kinds[i]];
	return playback->contents.nr_kinds;
}

bool playback_may_fail_on_reason(const struct playback *playback)
{
	const struct event *events[NR_EVENT_KINDS];

	return !playback->is_stream &&
	       selection_unknown_reason(&playback->spec.view->selection, events,
					played_events(playback, events));
}

/* Runs after reading, as --reason may use a name that only the files define. */
static int check_reasons(const struct playback *playback)
{
	const struct event *events[NR_EVENT_KINDS];

	return selection_check_reasons(&playback->spec.view->selection, events,
				       played_events(playback, events),
				       playback->reader.metadata.backend->name);
}

int playback_run(struct playback *playback, const char *const *paths, size_t nr_paths)
{
	bool streams = false;
	int err = catalog_find_files(&playback->catalog, &playback->reader, paths, nr_paths);

	if (!err && !playback->reader.symbols)
		err = guest_symbols_new(playback->spec.guest, &playback->reader.symbols);
	err = err ?: open_files(playback, &streams);
	if (!err && !streams)
		err = read_segments(playback);
	if (err < 0)
		return err;
	catalog_warn(&playback->catalog);
	if (!playback->contents.nr_intervals)
		return playback->spec.is_browsing ? 0 : fail_nothing_played(playback);
	err = check_reasons(playback) ?: show(playback);
	return MIN(err, 0);
}
