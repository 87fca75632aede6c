/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Groups of parsed options, so that the layers below the commands need no struct options. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "src/base/timestamp.h"

/* When to report and when to stop. Each number is 0 for no limit. */
struct schedule_spec {
	uint64_t interval_ns;
	uint64_t duration_ns;
	uint64_t count;		/* of intervals */
	bool is_cumulative;	/* each report covers everything since the start */
	bool ends_with_command; /* even if that leaves a VM behind */
};

/* How to get the intervals, from the kernel or from files. */
struct source_spec {
	const char *attach_mode; /* NULL for the first that works */
	uint32_t max_rows;	 /* 0 for the source's default */
	bool is_verbose;
	bool is_quiet; /* says nothing unless it fails */
};

/* Which part of the files to read. Either end may be TIMESTAMP_NONE. */
struct time_window {
	struct timestamp from;
	struct timestamp to;
};

struct record_spec {
	const char *path;   /* "-" for standard output */
	uint64_t part_size; /* 0 for a single file */
	uint64_t nr_kept;   /* how many of the latest part files to keep; 0 for all */
	uint64_t max_size;  /* of all the parts; 0 for no limit */
	bool may_overwrite;
	bool keeps_old;	 /* an overwritten file becomes FILE.old, as in perf */
	bool skips_sync; /* the kernel writes to the disk when it sees fit */
	bool is_quiet;	 /* prints no report */
};

/* The files that guest symbols come from. Each may be NULL. */
struct guest_files {
	const char *kallsyms;
	const char *modules;
	const char *vmlinux;
	const char *mount;
};

/* How to turn files into reports. */
struct playback_spec {
	const struct view_spec *view;
	struct schedule_spec schedule;
	struct source_spec source;
	struct time_window window;
	const struct guest_files *guest;
	bool needs_breakdown;
	bool needs_counters;
	bool can_do_without_times;
	bool wants_everything; /* whichever events, counters and facts each file has */
	/* The window may be empty, and damage outside it is not looked for, even in a named file. */
	bool is_browsing;
};

static inline bool guest_files_are_given(const struct guest_files *files)
{
	return files->kallsyms || files->modules || files->vmlinux || files->mount;
}
