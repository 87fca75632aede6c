// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/playback/catalog.h"

#include <string.h>
#include <unistd.h>

#include "src/base/log.h"
#include "src/files/perf/perf_file.h"
#include "src/playback/window.h"

int catalog_find_files(struct catalog *catalog, struct file_reader *reader,
		       const char *const *paths, size_t nr_paths)
{
	const struct found_files *found = &catalog->found;
	int err = 0;

	catalog->reader = reader;
	catalog->recordings = catalog->recordings ?: recordings_new(reader);
	for (size_t i = 0; i < nr_paths && !err; i++)
		err = found_files_add(&catalog->found, paths[i]);
	catalog->files = calloc(found->nr_items + 1, sizeof(*catalog->files));
	if (err || !catalog->recordings || !catalog->files)
		return err ?: fail_no_memory();
	for (size_t i = 0; i < found->nr_items; i++) {
		catalog->files[i].path = found->items[i].path;
		catalog->files[i].is_part = found->items[i].number;
	}
	catalog->nr_files = found->nr_items;
	return 0;
}

void catalog_close_files(struct catalog *catalog)
{
	for (size_t i = 0; i < catalog->nr_files; i++)
		if (catalog->files[i].has_pipe_copy)
			input_close(&catalog->files[i].pipe_copy);
	free(catalog->files);
	found_files_free(&catalog->found);
	free(catalog->segments.items);
	if (catalog->recordings)
		recordings_rewind(catalog->recordings);
	*catalog = (struct catalog){ .recordings = catalog->recordings };
}

void catalog_free(struct catalog *catalog)
{
	catalog_close_files(catalog);
	recordings_free(catalog->recordings);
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

int catalog_open(struct catalog *catalog, size_t file, struct input *input)
{
	const int err = input_open(input, catalog->files[file].path);

	catalog->reader->file = &catalog->files[file].state;
	memcpy(catalog->reader->file->name, input->name, sizeof(input->name));
	return err ?: fail_if_packed(input);
}

static int scan_perf_file(struct catalog *catalog, size_t place, struct input *input)
{
	struct catalog_file *file = &catalog->files[place];
	const bool can_reopen = input->is_seekable && strcmp(file->path, "-") != 0;
	bool has_dates = false;
	const int err = input_make_seekable(input) ?:
				perf_scan(catalog->reader, input, (uint32_t)place,
					  &catalog->segments, &has_dates);

	catalog->has_dates |= has_dates;
	if (!has_dates)
		catalog->undated = catalog->undated ?: &file->state;
	if (err || can_reopen)
		return err;
	file->pipe_copy = *input;
	file->has_pipe_copy = true;
	*input = (struct input){ .fd = -1, .pipe_fd = -1 };
	return 0;
}

int catalog_scan(struct catalog *catalog, size_t file, struct input *input)
{
	/* A power cut can leave the newest part of a rotated recording empty. */
	if (!input_peek(input, 1).size) {
		warning("%s is empty", input->name);
		return 0;
	}
	if (is_perf_file(input))
		return scan_perf_file(catalog, file, input);
	catalog->has_dates = true;
	return recording_scan(catalog->recordings, input, (uint32_t)file, &catalog->segments);
}

static bool is_deleted(const struct catalog_file *file)
{
	return access(file->path, F_OK) && errno == ENOENT;
}

int catalog_scan_part(struct catalog *catalog, size_t file)
{
	struct input input;
	int err;

	if (is_deleted(&catalog->files[file]))
		return 0;
	err = catalog_open(catalog, file, &input) ?: catalog_scan(catalog, file, &input);
	catalog->reader->is_damaged |= input.error != 0;
	input_close(&input);
	return err;
}

int catalog_read_first(struct catalog *catalog, size_t file)
{
	struct catalog_file *part = &catalog->files[file];
	struct input input;
	int err;

	if (part->has_read_first || is_deleted(part))
		return 0;
	part->has_read_first = true;
	err = catalog_open(catalog, file, &input);
	if (!err && input_peek(&input, 1).size && !is_perf_file(&input))
		err = recording_read_first(&input, &part->first);
	input_close(&input);
	return err;
}

/* Copies of one interval come out side by side. Only their order depends on that of the files. */
static int compare_segments(const void *left, const void *right)
{
	const struct segment *a = left;
	const struct segment *b = right;
	const int order = COMPARE(segment_due_ns(a), segment_due_ns(b)) ?: COMPARE(a->run, b->run);

	if (order || a->sequence != b->sequence)
		return order ?: COMPARE(a->sequence, b->sequence);
	return COMPARE(a->file, b->file) ?: COMPARE(a->spool_offset, b->spool_offset);
}

/* A recording's repeats are found as it is read, since the first copy may turn out to be damaged. */
static void remove_repeated_perf_files(struct catalog *catalog)
{
	struct segment *items = catalog->segments.items;
	size_t nr_kept = 0;

	for (size_t i = 0; i < catalog->segments.nr_items; i++) {
		const struct segment *last = nr_kept ? &items[nr_kept - 1] : NULL;

		if (last && last->is_perf && items[i].is_perf && last->run == items[i].run)
			warning("%s repeats %s, and is counted once",
				catalog->files[items[i].file].state.name,
				catalog->files[last->file].state.name);
		else
			items[nr_kept++] = items[i];
	}
	catalog->segments.nr_items = nr_kept;
}

void catalog_sort(struct catalog *catalog)
{
	array_sort(catalog->segments.items, catalog->segments.nr_items, compare_segments);
	remove_repeated_perf_files(catalog);
	catalog->reader->names_hosts = catalog->segments.has_many_hosts;
}

static uint64_t nearer(uint64_t nearest_ns, const struct segment *segment, uint64_t ns,
		       bool is_later)
{
	const uint64_t due_ns = segment_due_ns(segment);

	if (!segment->end_ns || is_later != (due_ns >= ns))
		return nearest_ns;
	return !nearest_ns || is_later == (due_ns < nearest_ns) ? due_ns : nearest_ns;
}

uint64_t catalog_nearest_ns(const struct catalog *catalog, uint64_t ns, bool is_later)
{
	uint64_t nearest_ns = 0;

	for (size_t i = 0; i < catalog->segments.nr_items; i++)
		nearest_ns = nearer(nearest_ns, &catalog->segments.items[i], ns, is_later);
	for (size_t i = 0; i < catalog->nr_files; i++)
		nearest_ns = nearer(nearest_ns, &catalog->files[i].first.segment, ns, is_later);
	return nearest_ns;
}

bool catalog_has_one_clock(const struct catalog *catalog)
{
	return !catalog->undated || (!catalog->has_dates && !catalog->segments.has_many_hosts);
}

int catalog_read_segment(struct catalog *catalog, const struct segment *segment)
{
	struct catalog_file *file = &catalog->files[segment->file];
	struct input input;
	int err;

	catalog->reader->file = &file->state;
	if (!segment->is_perf)
		return recording_read_segment(catalog->recordings, segment);
	if (file->has_pipe_copy) {
		input_seek(&file->pipe_copy, 0);
		return perf_read(catalog->reader, &file->pipe_copy, segment->run);
	}
	err = input_open(&input, file->path);
	if (!err && !is_perf_file(&input))
		err = fail(-EIO, "%s has changed while it was read; try again", input.name);
	err = err ?: perf_read(catalog->reader, &input, segment->run);
	catalog->reader->is_damaged |= input.error != 0;
	input_close(&input);
	return err;
}

int catalog_read_stream(struct catalog *catalog, struct input *input)
{
	return is_perf_file(input) ? perf_read(catalog->reader, input, 0) :
				     recording_read_stream(catalog->recordings, input);
}

void catalog_warn(const struct catalog *catalog)
{
	for (size_t i = 0; i < catalog->nr_files; i++)
		recording_warn_of_damage(&catalog->files[i].state);
	recordings_warn_of_repeats(catalog->recordings);
}
