/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Opens the files that were given, finds out what they are, and sorts their segments by time. */
#pragma once

#include "src/files/recording/recording.h"

struct catalog_file {
	const char *path;
	struct file_state state;
	struct input pipe_copy; /* of a perf.data that cannot be opened again */
	bool has_pipe_copy;
};

struct catalog {
	struct file_reader *reader;
	struct recordings *recordings;
	struct catalog_file *files;
	size_t nr_files;
	struct segments segments;
	const struct file_state *undated; /* the first perf.data whose times count from its boot */
	bool has_dates;			  /* some other file's do not */
};

/* Borrows @reader and @paths. The caller frees @catalog even if this fails. */
int catalog_init(struct catalog *catalog, struct file_reader *reader, const char *const *paths,
		 size_t nr_paths);
void catalog_free(struct catalog *catalog);

/* Opens a file, and makes it the reader's current one. The caller closes @input in any case. */
int catalog_open(struct catalog *catalog, size_t file, struct input *input);

/* Adds the segments of a file. It may take @input over, and leaves it safe to close. */
int catalog_scan(struct catalog *catalog, size_t file, struct input *input);

/* Call this after the last scan. */
void catalog_sort(struct catalog *catalog);

/* Whether the times of any two segments can be compared. */
bool catalog_has_one_clock(const struct catalog *catalog);

/* These two return 0, READ_ENOUGH or a negative errno. The second needs no scan. */
int catalog_read_segment(struct catalog *catalog, const struct segment *segment);
int catalog_read_stream(struct catalog *catalog, struct input *input);

/* Warns of what is known only once everything has been read. */
void catalog_warn(const struct catalog *catalog);
