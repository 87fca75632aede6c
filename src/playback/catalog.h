/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Opens the files that were given, finds out what they are, and sorts their segments by time. */
#pragma once

#include "src/files/recording/recording.h"
#include "src/playback/operands.h"

struct catalog_file {
	const char *path;
	struct file_state state;
	struct input pipe_copy; /* of a perf.data that cannot be opened again */
	bool has_pipe_copy;
	bool is_part; /* it was not named itself, but found in a folder or by its recording's name */
	bool has_read_first;
	struct first_interval first;
};

struct catalog {
	struct file_reader *reader;
	struct recordings *recordings;
	struct found_files found;
	struct catalog_file *files; /* one for each that was found */
	size_t nr_files;
	struct segments segments;
	const struct file_state *undated; /* the first perf.data whose times count from its boot */
	bool has_dates;			  /* some other file's do not */
};

/* Fills a zeroed @catalog, which the caller frees even if this fails. Borrows @reader. */
int catalog_find_files(struct catalog *catalog, struct file_reader *reader,
		       const char *const *paths, size_t nr_paths);
void catalog_free(struct catalog *catalog);

/* Forgets all but the VMs of the recordings, so that catalog_find_files() can be called again. */
void catalog_close_files(struct catalog *catalog);

/* Opens a file, and makes it the reader's current one. The caller closes @input in any case. */
int catalog_open(struct catalog *catalog, size_t file, struct input *input);

/* Adds the segments of a file. It may take @input over, and leaves it safe to close. */
int catalog_scan(struct catalog *catalog, size_t file, struct input *input);

/* These two open a part themselves. One that its recorder has deleted meanwhile is left out. */
int catalog_scan_part(struct catalog *catalog, size_t file);
int catalog_read_first(struct catalog *catalog, size_t file);

/* Call this after the last scan. */
void catalog_sort(struct catalog *catalog);

/*
 * The middle of the nearest interval from @ns on, or before it, or 0. Of parts that were not
 * scanned it knows only some, but always those on both sides of a gap in a recording.
 */
uint64_t catalog_nearest_ns(const struct catalog *catalog, uint64_t ns, bool is_later);

/* Whether the times of any two segments can be compared. */
bool catalog_has_one_clock(const struct catalog *catalog);

/* These two return 0, READ_ENOUGH or a negative errno. The second needs no scan. */
int catalog_read_segment(struct catalog *catalog, const struct segment *segment);
int catalog_read_stream(struct catalog *catalog, struct input *input);

/* Warns of what is known only once everything has been read. */
void catalog_warn(const struct catalog *catalog);
