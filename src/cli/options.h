/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The options that several commands share. A command lists those that it takes, and defines in its
 * own folder those that only it takes. The lists feed the parser, --help, the man page and the
 * shell completions.
 */
#pragma once

#include "src/model/specs.h"
#include "src/output/output.h"

/*
 * The values of the shared options. A command with options of its own puts this first in a struct
 * of its own, as the member "shared". The layers below get only the members that they need.
 */
struct options {
	struct view_spec view;
	struct output output;
	struct schedule_spec schedule;
	struct source_spec source;
	struct time_window window;
	struct record_spec record;
	struct guest_files guest;
	char *const *child_argv; /* what follows "--", or NULL */
	const char **files;
	size_t nr_files;
	bool wants_summary; /* the parser turns it into the format and the grouping */
	bool wants_help;
	bool wants_version;
};

struct option_spec {
	const char *name;
	char letter;	     /* or 0 */
	const char *section; /* its heading in the help */
	const char *help;    /* must make sense alone, as completion shows it alone */

	/* The macros below set the rest. */
	const char *value_name; /* NULL for a switch */
	int (*set)(struct options *options, const char *value);
	size_t offset;	    /* without set(), that of the bool or the string which it sets */
	size_t struct_size; /* of the struct that it writes to */
};

/* @type is struct options, or a command's own struct. */
#define OPTION_SWITCH(type, member) .offset = offsetof(type, member), .struct_size = sizeof(type)
#define OPTION_TEXT(name, type, member) .value_name = (name), OPTION_SWITCH(type, member)
#define OPTION_VALUE(name, type, setter) \
	.value_name = (name), .set = (setter), .struct_size = sizeof(type)

#define SECTION_WHICH "Which exits"
#define SECTION_WHEN "When"
#define SECTION_HOW "How"
#define SECTION_RECORDING "Recording"
#define SECTION_GUEST "Guest code"
#define SECTION_OTHER "Other"

/* selection_options.c has the first group, and options.c the others. */
extern const struct option_spec option_event, option_whole_exit, option_all, option_pid, option_vm,
	option_cgroup, option_vcpu, option_reason, option_no_idle;
#define SELECTION_OPTIONS                                                                        \
	&option_event, &option_whole_exit, &option_all, &option_pid, &option_vm, &option_cgroup, \
		&option_vcpu, &option_reason, &option_no_idle

extern const struct option_spec option_interval, option_count, option_for, option_cumulative;
#define SCHEDULE_OPTIONS &option_interval, &option_count, &option_for, &option_cumulative

extern const struct option_spec option_from, option_to;
#define WINDOW_OPTIONS &option_from, &option_to

extern const struct option_spec option_key, option_by, option_coarse, option_breakdown,
	option_names, option_percentiles, option_histogram, option_summary, option_top,
	option_format;
#define REPORT_OPTIONS                                                                \
	&option_key, &option_by, &option_coarse, &option_breakdown, &option_names,    \
		&option_percentiles, &option_histogram, &option_summary, &option_top, \
		&option_format

extern const struct option_spec option_counters;

extern const struct option_spec option_output, option_force, option_rotate, option_keep,
	option_quiet;
#define RECORD_OPTIONS &option_output, &option_force, &option_rotate, &option_keep, &option_quiet

extern const struct option_spec option_guestkallsyms, option_guestmodules, option_guestvmlinux,
	option_guestmount;
#define GUEST_OPTIONS \
	&option_guestkallsyms, &option_guestmodules, &option_guestvmlinux, &option_guestmount

extern const struct option_spec option_attach, option_max_rows, option_verbose;
#define KERNEL_OPTIONS &option_attach, &option_max_rows, &option_verbose
#define FILE_OPTIONS &option_max_rows, &option_verbose

/* A command's list. Every command takes --help and --version. */
extern const struct option_spec option_help, option_version;
#define OPTIONS(...) \
	((const struct option_spec *const[]){ __VA_ARGS__, &option_help, &option_version, NULL })

/* The values when no option is given. */
struct options options_default(void);
void options_free(struct options *options);

/* @value is NULL for a switch. */
int option_apply(const struct option_spec *spec, struct options *options, const char *value);

/* For the setters of a command's own options. @option is for the message. */
int option_parse_timestamp(const char *option, const char *value, struct timestamp *timestamp);
int option_parse_duration(const char *option, const char *value, uint64_t *ns);
int option_parse_percent(const char *option, const char *value, double *percent);

int options_add_file(struct options *options, const char *path);

/* --format, for the commands that have only some of the formats. */
extern const struct option_spec option_table_format, option_line_format;
