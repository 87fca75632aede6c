// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/cli/options.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "src/base/clock.h"
#include "src/base/log.h"
#include "src/base/macros.h"
#include "src/base/number.h"

enum { MAX_ROWS = 2 * 1024 * 1024 };

int option_parse_duration(const char *option, const char *value, uint64_t *ns)
{
	if (!duration_parse(value, ns) || *ns < NSEC_PER_MSEC)
		return fail_usage(
			"%s: '%s' is not a duration of 1ms or more; give one such as 500ms, 5 or 2m",
			option, value);
	return 0;
}

static int set_interval(struct options *options, const char *value)
{
	options->output.is_periodic = true;
	return option_parse_duration("-i", value, &options->schedule.interval_ns);
}

static int set_duration(struct options *options, const char *value)
{
	return option_parse_duration("--for", value, &options->schedule.duration_ns);
}

static int parse_count(const char *option, const char *value, uint64_t *count)
{
	if (!number_parse(value, count) || !*count)
		return fail_usage("%s: '%s' is not a count; give a whole number from 1", option,
				  value);
	return 0;
}

static int set_count(struct options *options, const char *value)
{
	return parse_count("-c", value, &options->schedule.count);
}

static int set_max_rows(struct options *options, const char *value)
{
	uint64_t rows;

	if (!number_parse(value, &rows) || !rows || rows > MAX_ROWS)
		return fail_usage("--max-rows: '%s' is out of range; give a number from 1 to %d",
				  value, MAX_ROWS);
	options->source.max_rows = (uint32_t)rows;
	return 0;
}

static int set_sort_key(struct options *options, const char *value)
{
	for (const struct sort_key *key = sort_keys; key->name; key++) {
		if (!strcmp(key->name, value)) {
			options->view.sort_key = key;
			return 0;
		}
	}
	return fail_usage("-k: there is no key '%s'; use sample, time, total, min, max or p99",
			  value);
}

static int set_grouping(struct options *options, const char *value)
{
	if (!strcmp(value, "vm"))
		options->view.grouping = BY_VM;
	else if (!strcmp(value, "vcpu"))
		options->view.grouping = BY_VCPU;
	else
		return fail_usage("--by: cannot group by '%s'; use vm or vcpu", value);
	return 0;
}

static int set_format(struct options *options, const char *value)
{
	for (const struct format *const *format = formats; *format; format++) {
		if (!strcmp((*format)->name, value)) {
			options->output.format = *format;
			return 0;
		}
	}
	return fail_usage("--format: there is no format '%s'; use text, json, csv or folded",
			  value);
}

static int set_max_lines(struct options *options, const char *value)
{
	return parse_count("--top", value, &options->output.max_lines);
}

static int set_attach_mode(struct options *options, const char *value)
{
	if (strcmp(value, "raw") != 0 && strcmp(value, "classic") != 0)
		return fail_usage("--attach: there is no mode '%s'; use raw or classic", value);
	options->source.attach_mode = value;
	return 0;
}

static int set_record_path(struct options *options, const char *value)
{
	if (!*value)
		return fail_usage("-o: the path is empty; name a file, or - for standard output");
	options->record.path = value;
	return 0;
}

static int set_part_size(struct options *options, const char *value)
{
	if (!size_parse(value, &options->record.part_size) || options->record.part_size < 1024)
		return fail_usage(
			"--rotate: '%s' is not a size of 1K or more; give one such as 500K, 100M or 2G",
			value);
	return 0;
}

static int set_nr_kept(struct options *options, const char *value)
{
	return parse_count("--keep", value, &options->record.nr_kept);
}

/* Such as 17.30, which is how much of Europe writes a time of day. */
static bool looks_like_time_of_day(const char *value)
{
	struct tm time;
	const char *end = strptime(value, "%H.%M", &time);

	return end && !*end && end[-3] == '.';
}

int option_parse_timestamp(const char *option, const char *value, struct timestamp *timestamp)
{
	if (!timestamp_parse_relative(value, clock_ns(CLOCK_REALTIME), timestamp) &&
	    !timestamp_parse(value, timestamp))
		return fail_usage(
			"%s: '%s' is not a time; give one such as 90s from the start, -10m from now, 14:30, 'yesterday 23:00' or '2026-01-02 14:30:05'",
			option, value);
	if (looks_like_time_of_day(value))
		warning("%s %s is that many seconds from the start; for the time of day, write %.*s:%s",
			option, value, (int)strcspn(value, "."), value, strchr(value, '.') + 1);
	return 0;
}

int option_parse_percent(const char *option, const char *value, double *percent)
{
	if (!percent_parse(value, percent))
		return fail_usage("%s: '%s' is not a percentage; give one such as 20 or 2.5",
				  option, value);
	return 0;
}

static int set_from(struct options *options, const char *value)
{
	return option_parse_timestamp("--from", value, &options->window.from);
}

static int set_to(struct options *options, const char *value)
{
	return option_parse_timestamp("--to", value, &options->window.to);
}

#define VALUE(name, setter) OPTION_VALUE(name, struct options, setter)
#define SWITCH(member) OPTION_SWITCH(struct options, member)
#define TEXT(name, member) OPTION_TEXT(name, struct options, member)

const struct option_spec option_interval = { "interval", 'i', SECTION_WHEN,
					     "report this often, such as 500ms, 5 or 2m",
					     VALUE("TIME", set_interval) };

const struct option_spec option_count = {
	"count", 'c', SECTION_WHEN, "stop after this many intervals", VALUE("COUNT", set_count),
};

const struct option_spec option_for = {
	"for", 0, SECTION_WHEN, "stop after this long", VALUE("TIME", set_duration),
};

const struct option_spec option_cumulative = { "cumulative", 0, SECTION_WHEN,
					       "each report covers everything since the start",
					       SWITCH(schedule.is_cumulative) };

const struct option_spec option_from = { "from", 0, SECTION_WHEN,
					 "start at 90s, -10m, 14:30, 'yesterday 23:00' or a date",
					 VALUE("WHEN", set_from) };

const struct option_spec option_to = { "to", 0, SECTION_WHEN,
				       "stop at 90s, -10m, 14:30, 'yesterday 23:00' or a date",
				       VALUE("WHEN", set_to) };

const struct option_spec option_key = { "key", 'k', SECTION_HOW,
					"sort by sample, time (the mean), total, min, max, p99",
					VALUE("KEY", set_sort_key) };

const struct option_spec option_by = {
	"by", 0, SECTION_HOW, "keep each VM apart, or each vCPU", VALUE("vm|vcpu", set_grouping),
};

const struct option_spec option_coarse = { "coarse", 0, SECTION_HOW,
					   "sum reasons as perf does, such as arm64's TRAP",
					   SWITCH(view.is_coarse) };

const struct option_spec option_breakdown = { "breakdown", 0, SECTION_HOW,
					      "split the time of each exit, and of each vCPU",
					      SWITCH(output.shows_breakdown) };

const struct option_spec option_counters = { "counters", 0, SECTION_HOW,
					     "KVM's own counters, as 'counters' shows them",
					     SWITCH(output.shows_counters) };

const struct option_spec option_names = {
	"names", 0, SECTION_HOW, "add each device's or register's name", SWITCH(output.shows_names),
};

const struct option_spec option_percentiles = { "percentiles", 0, SECTION_HOW,
						"add the columns p50, p90, p99 and p99.9",
						SWITCH(output.shows_percentiles) };

const struct option_spec option_histogram = { "histogram", 0, SECTION_HOW,
					      "add each reason's latency distribution",
					      SWITCH(output.shows_histograms) };

const struct option_spec option_summary = { "summary", 0, SECTION_HOW,
					    "one line for each VM, the worst first, as in vmstat",
					    SWITCH(wants_summary) };

const struct option_spec option_top = { "top", 0, SECTION_HOW,
					"show only the first so many rows of each table",
					VALUE("COUNT", set_max_lines) };

const struct option_spec option_format = { "format", 0, SECTION_HOW,
					   "text, json, csv, or folded for flame graphs",
					   VALUE("FORMAT", set_format) };

const struct option_spec option_table_format = { "format", 0, SECTION_HOW, "text, json or csv",
						 VALUE("FORMAT", set_format) };

const struct option_spec option_line_format = { "format", 0, SECTION_HOW, "text or json",
						VALUE("FORMAT", set_format) };

const struct option_spec option_output = { "output", 'o', SECTION_RECORDING,
					   "record to this file, or with - to standard output",
					   VALUE("FILE", set_record_path) };

const struct option_spec option_force = { "force", 0, SECTION_RECORDING,
					  "replace the file, or add to its numbered parts",
					  SWITCH(record.may_overwrite) };

const struct option_spec option_rotate = { "rotate", 0, SECTION_RECORDING,
					   "record in parts of this size: FILE.000001 and so on",
					   VALUE("SIZE", set_part_size) };

const struct option_spec option_keep = { "keep", 0, SECTION_RECORDING,
					 "delete all but this many of the latest parts",
					 VALUE("COUNT", set_nr_kept) };

const struct option_spec option_quiet = { "quiet", 'q', SECTION_RECORDING,
					  "record without printing the report",
					  SWITCH(record.is_quiet) };

const struct option_spec option_guestkallsyms = { "guestkallsyms", 0, SECTION_GUEST,
						  "a copy of the guest's /proc/kallsyms",
						  TEXT("FILE", guest.kallsyms) };

const struct option_spec option_guestmodules = { "guestmodules", 0, SECTION_GUEST,
						 "a copy of the guest's /proc/modules",
						 TEXT("FILE", guest.modules) };

const struct option_spec option_guestvmlinux = { "guestvmlinux", 0, SECTION_GUEST,
						 "the guest's kernel, as an ELF file with symbols",
						 TEXT("FILE", guest.vmlinux) };

const struct option_spec option_guestmount = { "guestmount", 0, SECTION_GUEST,
					       "a folder with each guest's root, as PATH/PID",
					       TEXT("PATH", guest.mount) };

const struct option_spec option_attach = { "attach", 0, SECTION_OTHER,
					   "use only raw or only classic tracepoints",
					   VALUE("MODE", set_attach_mode) };

const struct option_spec option_max_rows = { "max-rows", 0, SECTION_OTHER,
					     "room for this many (vCPU, reason) pairs, 1.2 kB each",
					     VALUE("COUNT", set_max_rows) };

const struct option_spec option_verbose = { "verbose", 'v', SECTION_OTHER,
					    "show libbpf's log, or the host that each file is from",
					    SWITCH(source.is_verbose) };

const struct option_spec option_help = {
	"help", 'h', SECTION_OTHER, "show this help", SWITCH(wants_help),
};

const struct option_spec option_version = {
	"version", 'V', SECTION_OTHER, "show the version", SWITCH(wants_version),
};

struct options options_default(void)
{
	return (struct options){
		.view.sort_key = sort_keys,
		.output = { .format = formats[0], .stream = stdout },
	};
}

int option_apply(const struct option_spec *spec, struct options *options, const char *value)
{
	char *member = (char *)options + spec->offset;

	if (spec->set)
		return spec->set(options, value);
	if (spec->value_name)
		*(const char **)member = value;
	else
		*(bool *)member = true;
	return 0;
}

int options_add_file(struct options *options, const char *path)
{
	const char **added = array_push(options->files, options->nr_files);

	if (!added)
		return fail_no_memory();
	*added = path;
	return 0;
}

void options_free(struct options *options)
{
	free(options->files);
	selection_free(&options->view.selection);
}
