/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The command line. One table feeds the parser and the help. */
#pragma once

#include "src/base/moment.h"
#include "src/output/output.h"

#define DEFAULT_LISTEN_ADDRESS "127.0.0.1:9868"

/* The bounds of an exported histogram: the default, or twice, 4, 8 or 16 times as many. */
enum {
	DEFAULT_BOUNDS = 12,
	MAX_BOUNDS = 16 * DEFAULT_BOUNDS,
};

enum { DEFAULT_RATE = 100 };

struct record_spec {
	const char *path;
	uint64_t part_size; /* 0 for one file */
	uint64_t nr_kept;   /* 0 for all */
	bool may_overwrite;
	bool keeps_old; /* then, as FILE.old */
};

/* Each may be NULL. */
struct guest_spec {
	const char *kallsyms;
	const char *modules;
	const char *vmlinux;
	const char *mount;
};

struct options {
	struct view_spec view;
	struct output output;
	bool wants_all;
	bool times_whole_exits;
	bool is_cumulative;
	bool is_verbose;
	bool is_quiet;
	bool wants_heatmap;
	bool wants_svg;
	bool has_gate;
	bool wants_help;
	bool wants_version;
	bool wants_stacks;
	bool wants_cycles;
	bool wants_build_ids;
	bool wants_cost;
	uint32_t rate;
	double gate_percent;
	uint64_t slower_than_ns;
	uint64_t interval_ns; /* these five are 0 if not given */
	uint64_t duration_ns;
	uint64_t count;
	uint32_t max_rows;
	uint32_t nr_bounds;
	const char *listen_address;		 /* NULL for the default */
	const char *textfile_path;		 /* NULL to listen */
	const char *event_names[NR_EVENT_KINDS]; /* no two for one event; none for "vmexit" alone */
	size_t nr_events;
	const struct attach_path *path; /* NULL for the first that works */
	char *const *command;		/* what follows "--", or NULL */
	struct record_spec record;
	struct guest_spec guest;
	struct moment from;
	struct moment to;
	const char **files;
	size_t nr_files;
};

/* A command takes an option if it takes one of its sections. */
enum option_section {
	SECTION_WHICH = 1 << 0,
	SECTION_INTERVAL = 1 << 1,
	SECTION_WHEN = 1 << 2,
	SECTION_ORDER = 1 << 3,
	SECTION_HOW = 1 << 4,
	SECTION_FORMAT = 1 << 5,
	SECTION_KERNEL = 1 << 6,
	SECTION_GENERAL = 1 << 7,
	SECTION_GROUPING = 1 << 8, /* the part of SECTION_HOW that shapes the numbers */
	SECTION_SERVE = 1 << 9,
	SECTION_NAMES = 1 << 10,     /* one more part of SECTION_HOW */
	SECTION_BREAKDOWN = 1 << 11, /* and another */
	SECTION_DURATION = 1 << 12,  /* a part of SECTION_WHEN */
	SECTION_TRACE = 1 << 13,
	SECTION_RECORD = 1 << 14,
	SECTION_FILES = 1 << 15, /* a command that takes these takes files */
	SECTION_HEATMAP = 1 << 16,
	SECTION_DIFF = 1 << 17,
	SECTION_GUEST = 1 << 18,
	SECTION_PROFILE = 1 << 19,
	SECTION_CHECK = 1 << 20,
};

struct option_spec {
	const char *name;
	char letter;
	enum option_section section;
	const char *value_name; /* NULL for a switch */
	const char *help;
	int (*set)(struct options *options, const char *value);
	size_t offset; /* without that, of the flag or the text that it sets */
};

/* In the order of the help. A NULL name ends them. */
extern const struct option_spec option_specs[];

/* As with none given. */
struct options options_new(void);

int option_apply(const struct option_spec *spec, struct options *options, const char *value);

/* As if given as --@name. */
int options_set(struct options *options, const char *name, const char *value);

int options_add_file(struct options *options, const char *path);

/* Fails with -EUSAGE if @backend lacks one of the events. The message calls it @whose. */
int options_check_events(const struct options *options, const struct backend *backend,
			 const char *whose);

void options_free(struct options *options);
