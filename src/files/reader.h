/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The interface between the file format readers (perf/ and recording/) and src/playback. A reader
 * turns a file into intervals, and passes each to take().
 *
 * Files may come in any order, and overlap. So a reader first scans its file for segments, which
 * playback sorts by time and then has read one by one.
 */
#pragma once

#include "src/decode/symbols.h"
#include "src/files/input.h"
#include "src/model/file_metadata.h"
#include "src/model/view.h"

/* take() returns this to stop reading early. It is not an error. */
enum { READ_ENOUGH = 1 };

/* What is kept about a file from one of its segments to the next. */
struct file_state {
	char name[INPUT_NAME_SIZE];
	uint64_t nr_intervals; /* that were whole */
	uint64_t nr_damaged;
	bool has_unknown_event;
	bool is_described; /* --verbose has shown its metadata */
};

/* A part of a file that is read in one go: an interval of a recording, or a whole perf.data. */
struct segment {
	uint64_t start_ns; /* both are 0 if the part is too damaged to tell */
	uint64_t end_ns;
	uint64_t run; /* as in struct file_metadata */
	uint64_t sequence;
	uint64_t spool_offset; /* of a recording's interval */
	uint32_t file;	       /* its place among the files that were given */
	bool is_perf;
};

/* What the scans have found. Zeroed, it is empty. */
struct segments {
	struct segment *items;
	size_t nr_items;
	char hostname[FACT_SIZE]; /* the first that a file gave */
	bool has_many_hosts;
};

/* Returns the copy of @segment, or NULL if out of memory. @hostname may be empty. */
struct segment *segments_add(struct segments *segments, struct segment segment,
			     const char *hostname);

struct file_reader {
	/* The caller sets these. */
	const struct view_spec *view;  /* selects and groups the rows of each interval */
	size_t max_rows;	       /* for each event; further keys are summed as "other" */
	struct guest_symbols *symbols; /* for guest code that was recorded without names, or NULL */
	struct file_state *file;       /* the one that is being read */
	bool names_hosts;	       /* each VM gets the name of its host */
	bool wants_counters;
	bool wants_everything; /* as in struct playback_spec */
	/*
	 * For perf's cycle samples: takes those of every thread, each with its command as its
	 * description, and believes their privilege levels.
	 */
	bool keeps_all_threads;
	bool hides_host; /* then the host's samples are only counted, and need no symbols */
	const char *host_kallsyms; /* NULL for this machine's, if they fit */
	/* Called for each image that a file of perf's lists. It may be NULL. */
	void (*take_build_id)(struct file_reader *reader, const char *id, const char *image);
	/* Called with each interval that was read, which it may empty. */
	int (*take)(struct file_reader *reader, struct interval *interval);
	/*
	 * For perf.data: when the interval from @start_ns should end. @sample_ns is the next
	 * sample's time.
	 */
	uint64_t (*next_cut_ns)(struct file_reader *reader, uint64_t start_ns, uint64_t sample_ns);

	/* The format readers update these, which last from one file to the next. */
	struct file_metadata metadata;	     /* of the latest interval */
	struct event events[NR_EVENT_KINDS]; /* by kind; each caches the names found in files */
	uint32_t last_vm_id;
	bool is_damaged; /* some data was skipped, with a warning */
};

void file_reader_free(struct file_reader *reader);

/* Call this before take(). Fails if the back end differs from that of earlier intervals. */
int file_reader_set_metadata(struct file_reader *reader, const struct file_metadata *metadata);

/* What struct vm is to have as the host of a VM that ran on @host. */
static inline const char *file_reader_host(const struct file_reader *reader,
					   const struct host_facts *host)
{
	return reader->names_hosts ? host->hostname : "";
}

/* Returns the reader's copy of @event, which has a name cache, or NULL if out of memory. */
struct event *file_reader_event(struct file_reader *reader, const struct event *event);
