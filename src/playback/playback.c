// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/playback/playback.h"

#include <string.h>

#include "src/base/clock.h"
#include "src/base/log.h"
#include "src/base/macros.h"
#include "src/base/number.h"
#include "src/files/perf/perf_file.h"

/* A gap of more steps than this between perf's samples gives one empty report, not many. */
enum { MAX_EMPTY_STEPS = 1000 };

enum { DEFAULT_MAX_ROWS = 1 << 18 };

static struct playback *playback_of(struct file_reader *reader)
{
	return container_of(reader, struct playback, reader);
}

/* --from and --to may be relative, so they are resolved against the start of the first interval. */
static void resolve_window(struct playback *playback, uint64_t start_ns)
{
	const struct playback_spec *spec = &playback->spec;

	if (playback->has_begun)
		return;
	playback->has_begun = true;
	playback->first_ns = start_ns;
	playback->from_ns = spec->window.from.kind ?
				    timestamp_resolve(spec->window.from, start_ns) :
				    0;
	playback->to_ns = spec->window.to.kind ? timestamp_resolve(spec->window.to, start_ns) :
						 NEVER;
	/* "--from 23:30 --to 23:10" ends on the next day. */
	if (spec->window.to.kind == TIMESTAMP_TIME_OF_DAY && playback->to_ns <= playback->from_ns)
		playback->to_ns = timestamp_resolve(spec->window.to,
						    playback->from_ns + 3600 * NSEC_PER_SEC);
	playback->start_ns = MAX(start_ns, playback->from_ns);
	if (spec->schedule.duration_ns)
		playback->to_ns = MIN(playback->to_ns,
				      playback->start_ns + spec->schedule.duration_ns);
}

static uint64_t next_cut_ns(struct file_reader *reader, uint64_t start_ns, uint64_t sample_ns)
{
	struct playback *playback = playback_of(reader);
	const uint64_t step_ns = playback->step_ns;
	uint64_t grid_ns;

	resolve_window(playback, start_ns);
	if (start_ns < playback->start_ns)
		return playback->start_ns;
	if (start_ns >= playback->to_ns)
		return NEVER;
	if (!step_ns)
		return playback->to_ns;
	if ((sample_ns - start_ns) / step_ns > MAX_EMPTY_STEPS)
		start_ns = sample_ns - step_ns;
	grid_ns = start_ns - (start_ns - playback->start_ns) % step_ns;
	return MIN(grid_ns + step_ns, playback->to_ns);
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
	if (!spec->schedule.is_cumulative)
		interval_free(&playback->sum);
	if (!err && ++playback->nr_shown == spec->schedule.count)
		return READ_ENOUGH;
	return err;
}

static void print_metadata(const struct input *input, const struct file_metadata *metadata)
{
	const struct host_facts *host = &metadata->host;

	fprintf(stderr, "%s: %s, %s; host %s, Linux %s, CPU %s\n", input->name,
		metadata->arch->name, metadata->backend->name,
		*host->hostname ? host->hostname : "unknown",
		*host->kernel ? host->kernel : "unknown",
		*host->cpu_vendor ? host->cpu_vendor : "unknown");
	for (size_t i = 0; i < host->nr_settings; i++)
		fprintf(stderr, "  %s = %s\n", host->settings[i].name, host->settings[i].value);
}

static int choose_events(struct playback *playback, const struct interval *interval)
{
	const struct playback_spec *spec = &playback->spec;
	const struct file_metadata *metadata = &playback->reader.metadata;
	const int err = selection_check_events(&spec->view->selection, metadata->backend,
					       metadata->arch->name);

	playback->nr_kinds = spec->view->selection.nr_event_names ?: interval->nr_events;
	for (size_t i = 0; i < playback->nr_kinds && !err; i++)
		playback->kinds[i] = spec->view->selection.nr_event_names ?
					     event_find(metadata->backend,
							spec->view->selection.event_names[i])
						     ->kind :
					     interval->snapshots[i].event->kind;
	return err;
}

static int check_metadata(const struct playback *playback, const struct input *input)
{
	const struct playback_spec *spec = &playback->spec;
	const struct file_metadata *metadata = &playback->reader.metadata;

	if (spec->needs_breakdown && !metadata->has_breakdown)
		return fail(
			-ENODATA,
			"%s has no breakdown; leave --breakdown out, or record with 'kvmstat-bpf record --breakdown'",
			input->name);
	if (spec->view->selection.times_whole_exits && !metadata->times_whole_exits)
		return fail(
			-ENODATA,
			"%s was recorded without --whole-exit; leave that out, or record with it",
			input->name);
	if (metadata->counts_from_boot &&
	    (spec->window.from.kind > TIMESTAMP_OFFSET || spec->window.to.kind > TIMESTAMP_OFFSET))
		return fail_usage(
			"%s does not say when it was made; give --from and --to as times from its start, such as 90s",
			input->name);
	return 0;
}

static void clear_if_different(char text[FILTER_TEXT_SIZE], const char *other)
{
	if (strcmp(text, other) != 0)
		*text = '\0';
}

/* The first selected interval decides which events are played. Later ones must be compatible. */
static int accept_interval(struct playback *playback, const struct input *input,
			   const struct interval *interval)
{
	const struct file_metadata *metadata = &playback->reader.metadata;
	const struct playback_spec *spec = &playback->spec;

	if (playback->nr_intervals++) {
		clear_if_different(playback->filter_text.vms, metadata->filter_text.vms);
		clear_if_different(playback->filter_text.vcpus, metadata->filter_text.vcpus);
		if (metadata->times_whole_exits != playback->times_whole_exits)
			return fail(
				-EINVAL,
				"only some of the files were recorded with --whole-exit, so their times do not add up; report %s apart",
				input->name);
		return 0;
	}
	playback->filter_text = metadata->filter_text;
	playback->times_whole_exits = metadata->times_whole_exits;
	if (*metadata->filter_text.reasons)
		notice("%s holds only these reasons: %s", input->name,
		       metadata->filter_text.reasons);
	if (spec->schedule.interval_ns && spec->schedule.interval_ns < metadata->interval_ns)
		warning("%s has an interval every %s, and cannot be cut finer", input->name,
			duration_format(metadata->interval_ns).text);
	return choose_events(playback, interval);
}

static int fail_missing_event(const struct playback *playback, const struct input *input,
			      size_t place)
{
	const struct playback_spec *spec = &playback->spec;
	const char *name = spec->view->selection.nr_event_names ?
				   spec->view->selection.event_names[place] :
				   playback->reader.events[playback->kinds[place]].name;

	return fail(
		-ENODATA,
		"%s lacks the event %s; choose with --event among those that were recorded, or record with '--event %s'",
		input->name, name, name);
}

/* Leaves in @interval only the events that are played, in their order. */
static int keep_played_events(const struct playback *playback, const struct input *input,
			      struct interval *interval)
{
	if (!playback->nr_kinds)
		return fail(-ENOTSUP,
			    "%s has no event that this release knows; install a later kvmstat-bpf",
			    input->name);
	for (size_t i = 0; i < playback->nr_kinds; i++) {
		struct snapshot *played = interval_find(interval, playback->kinds[i]);
		const struct snapshot displaced = interval->snapshots[i];

		if (!played)
			return fail_missing_event(playback, input, i);
		interval->snapshots[i] = *played;
		*played = displaced;
	}
	while (interval->nr_events > playback->nr_kinds)
		snapshot_free(&interval->snapshots[--interval->nr_events]);
	return 0;
}

static int add_to_sum(struct playback *playback, const struct input *input,
		      struct interval *interval)
{
	const int err = keep_played_events(playback, input, interval);

	playback->has_unshown |= !err;
	return err ?: interval_merge(&playback->sum, interval);
}

/* The number of the step that contains @ns, counted from start_ns. */
static int64_t step_at(const struct playback *playback, uint64_t ns)
{
	if (!playback->step_ns)
		return 0;
	if (ns < playback->start_ns)
		return -1 - (int64_t)((playback->start_ns - ns - 1) / playback->step_ns);
	return (int64_t)((ns - playback->start_ns) / playback->step_ns);
}

/* An interval cannot be split, so its midpoint decides which report it belongs to. */
static int take(struct file_reader *reader, const struct input *input, struct interval *interval)
{
	struct playback *playback = playback_of(reader);
	const uint64_t middle_ns = interval->start_ns + (interval->end_ns - interval->start_ns) / 2;
	const uint64_t end_ns = interval->end_ns;
	int err = check_metadata(playback, input);

	if (playback->spec.source.is_verbose && !playback->has_described_file)
		print_metadata(input, &reader->metadata);
	playback->has_described_file = true;
	resolve_window(playback, interval->start_ns);
	playback->last_ns = end_ns;
	if (err || middle_ns < playback->from_ns)
		return err;
	if (middle_ns >= playback->to_ns)
		return reader->metadata.interval_ns && input->is_seekable ? 0 : READ_ENOUGH;

	if (step_at(playback, middle_ns) != playback->step)
		err = show(playback);
	playback->step = step_at(playback, middle_ns);
	err = err						 ?:
		      accept_interval(playback, input, interval) ?:
		      add_to_sum(playback, input, interval);
	if (playback->shows_each_interval || step_at(playback, end_ns) != playback->step ||
	    (playback->step_ns && playback->step_ns <= reader->metadata.interval_ns))
		err = err ?: show(playback);
	return err;
}

struct playback playback_new(struct playback_spec spec)
{
	return (struct playback){
		.spec = spec,
		.step_ns = spec.schedule.interval_ns,
		.reader = {
			.view = spec.view,
			.max_rows = spec.source.max_rows ?: DEFAULT_MAX_ROWS,
			.take = take,
			.next_cut_ns = next_cut_ns,
		},
	};
}

void playback_free(struct playback *playback)
{
	interval_free(&playback->sum);
	recordings_free(&playback->recordings);
	guest_symbols_free(playback->reader.symbols);
	file_reader_free(&playback->reader);
}

static int fail_if_packed(struct input *input)
{
	static const struct {
		const char *magic;
		const char *what;
		const char *cure;
	} encodings[] = {
		{ "\x1f\x8b", "packed with gzip", "zcat" },
		{ "\xfd\x37zXZ", "packed with xz", "xzcat" },
		{ "BZh", "packed with bzip2", "bzcat" },
		{ "\xff\xfe", "in UTF-16", "iconv -f UTF-16 -t UTF-8" },
		{ "\xfe\xff", "in UTF-16", "iconv -f UTF-16 -t UTF-8" },
	};
	const struct bytes start = input_peek(input, 8);

	for (size_t i = 0; i < ARRAY_SIZE(encodings); i++)
		if (start.size >= strlen(encodings[i].magic) &&
		    !memcmp(start.data, encodings[i].magic, strlen(encodings[i].magic)))
			return fail(-EINVAL, "%s is %s; run '%s FILE | kvmstat-bpf report -'",
				    input->name, encodings[i].what, encodings[i].cure);
	return 0;
}

static int read_by_content(struct playback *playback, struct input *input)
{
	/* A power cut can leave the newest part of a rotated recording empty. */
	if (!input_peek(input, 1).size) {
		warning("%s is empty", input->name);
		return 0;
	}
	if (is_perf_file(input))
		return perf_read(&playback->reader, input);
	return fail_if_packed(input) ?:
		       recording_read(&playback->recordings, &playback->reader, input);
}

static int play(struct playback *playback, const char *path)
{
	struct input input;
	int err = input_open(&input, path);

	playback->has_described_file = false;
	err = err ?: read_by_content(playback, &input);
	playback->reader.is_damaged |= input.error != 0;
	input_close(&input);
	return err;
}

static int fail_nothing_played(const struct playback *playback)
{
	if (!playback->has_begun)
		return fail(-ENODATA, "there is no whole interval to report; record for longer");
	return fail(
		-ENODATA,
		"no interval has its middle between --from and --to; the last ends %s after the first begins, so widen them",
		duration_format(playback->last_ns - MIN(playback->last_ns, playback->first_ns))
			.text);
}

/* Runs after reading, as --reason may use a name that only the files define. */
static int check_reasons(const struct playback *playback)
{
	const struct event *events[NR_EVENT_KINDS];

	for (size_t i = 0; i < playback->nr_kinds; i++)
		events[i] = &playback->reader.events[playback->kinds[i]];
	return selection_check_reasons(&playback->spec.view->selection, events, playback->nr_kinds,
				       playback->reader.metadata.backend->name);
}

int playback_run(struct playback *playback, const char *const *paths, size_t nr_paths)
{
	int err = guest_symbols_new(playback->spec.guest, &playback->reader.symbols);

	for (size_t i = 0; i < nr_paths && !err; i++)
		err = play(playback, paths[i]);
	if (err < 0)
		return err;
	if (!playback->nr_intervals)
		return fail_nothing_played(playback);
	err = check_reasons(playback) ?: show(playback);
	return MIN(err, 0);
}
