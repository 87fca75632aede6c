// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/cli/options.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "src/base/array.h"
#include "src/base/clock.h"
#include "src/base/log.h"
#include "src/base/number.h"
#include "src/cli/choices.h"
#include "src/collector/path.h"

enum {
	MAX_RATE = 10 * 1000 * 1000,
	MAX_ROWS = 2 * 1024 * 1024,
};

static int parse_duration(const char *option, const char *value, uint64_t *ns)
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
	return parse_duration("-i", value, &options->interval_ns);
}

static int set_duration(struct options *options, const char *value)
{
	return parse_duration("--for", value, &options->duration_ns);
}

static int set_threshold(struct options *options, const char *value)
{
	if (!duration_parse(value, &options->slower_than_ns))
		return fail_usage(
			"--slower-than: '%s' is not a duration; give one such as 50us or 2ms, or 0 for every exit",
			value);
	return 0;
}

static int set_rate(struct options *options, const char *value)
{
	uint64_t rate;

	if (!number_parse(value, &rate) || !rate || rate > MAX_RATE)
		return fail_usage("--rate: '%s' is out of range; give a number from 1 to %d", value,
				  MAX_RATE);
	options->rate = (uint32_t)rate;
	return 0;
}

static int set_count(struct options *options, const char *value)
{
	if (!number_parse(value, &options->count) || !options->count)
		return fail_usage("-c: '%s' is not a count; give a whole number from 1", value);
	return 0;
}

static int set_max_rows(struct options *options, const char *value)
{
	uint64_t rows;

	if (!number_parse(value, &rows) || !rows || rows > MAX_ROWS)
		return fail_usage("--max-rows: '%s' is out of range; give a number from 1 to %d",
				  value, MAX_ROWS);
	options->max_rows = (uint32_t)rows;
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
			if (*format == &format_folded)
				options->view.grouping = MAX(options->view.grouping, BY_VM);
			return 0;
		}
	}
	return fail_usage("--format: there is no format '%s'; use text, json, csv or folded",
			  value);
}

static int set_path(struct options *options, const char *value)
{
	for (const struct attach_path *const *path = attach_paths; *path; path++) {
		if (!strcmp((*path)->name, value)) {
			options->path = *path;
			return 0;
		}
	}
	return fail_usage("--attach: there is no way '%s'; use raw or classic", value);
}

static int set_textfile_path(struct options *options, const char *value)
{
	if (!*value)
		return fail_usage("--textfile: the path is empty; give one that ends in .prom");
	options->textfile_path = value;
	return 0;
}

static int set_bounds(struct options *options, const char *value)
{
	uint64_t count;

	if (!number_parse(value, &count) || !count || count % DEFAULT_BOUNDS || MAX_BOUNDS % count)
		return fail_usage("--buckets: there cannot be '%s'; use 12, 24, 48, 96 or 192",
				  value);
	options->nr_bounds = (uint32_t)count;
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
	if (!number_parse(value, &options->record.nr_kept) || !options->record.nr_kept)
		return fail_usage("--keep: '%s' is not a count; give a whole number from 1", value);
	return 0;
}

static int parse_moment(const char *option, const char *value, struct moment *moment)
{
	if (!moment_parse(value, moment))
		return fail_usage(
			"%s: '%s' is not a time; give one such as 90s from the start, 14:30 or '2026-01-02 14:30:05'",
			option, value);
	return 0;
}

static int set_from(struct options *options, const char *value)
{
	return parse_moment("--from", value, &options->from);
}

static int set_to(struct options *options, const char *value)
{
	return parse_moment("--to", value, &options->to);
}

static int set_gate(struct options *options, const char *value)
{
	const size_t length = strspn(value, "0123456789.");
	char *end;

	options->has_gate = true;
	options->gate_percent = strtod(value, &end);
	if (!length || end != value + length || (*end && strcmp(end, "%") != 0))
		return fail_usage(
			"--fail-above: '%s' is not a percentage; give one such as 20 or 2.5",
			value);
	return 0;
}

#define VALUE(name, setter) .value_name = (name), .set = (setter)
#define TEXT(name, member) .value_name = (name), .offset = offsetof(struct options, member)
#define SWITCH(member) .offset = offsetof(struct options, member)

const struct option_spec option_specs[] = {
	{ "event", 0, SECTION_WHICH, VALUE("EVENT[,...]", choose_events),
	  .help = "vmexit (the default), or a list such as mmio,msr,irq" },
	{ "whole-exit", 0, SECTION_WHICH, SWITCH(times_whole_exits),
	  .help = "time those from exit to entry, and count doorbells" },
	{ "all", 'a', SECTION_WHICH, SWITCH(wants_all),
	  .help = "every VM, those started later too (the default)" },
	{ "pid", 'p', SECTION_WHICH, VALUE("PID[,PID...]", choose_pids),
	  .help = "the VMs of these processes; ends with the last" },
	{ "vm", 0, SECTION_WHICH, VALUE("NAME", choose_vm),
	  .help = "VMs of this name, id or UUID; may be repeated" },
	{ "cgroup", 0, SECTION_WHICH, VALUE("PATH", choose_cgroup),
	  .help = "VMs in this cgroup or below it; may be repeated" },
	{ "vcpu", 0, SECTION_WHICH, VALUE("LIST", choose_vcpus),
	  .help = "these vCPU ids, such as 0,2,4-7" },
	{ "reason", 0, SECTION_WHICH, VALUE("LIST", choose_reasons),
	  .help = "these exits, by name in any case or by code" },
	{ "no-idle", 0, SECTION_WHICH, SWITCH(view.selection.omits_idle),
	  .help = "leave out halts, whose time is the guest's choice" },

	{ "interval", 'i', SECTION_INTERVAL, VALUE("TIME", set_interval),
	  .help = "report this often, such as 500ms, 5 or 2m" },
	{ "count", 'c', SECTION_WHEN, VALUE("COUNT", set_count),
	  .help = "stop after this many intervals" },
	{ "for", 0, SECTION_WHEN | SECTION_DURATION, VALUE("TIME", set_duration),
	  .help = "stop after this long" },
	{ "cumulative", 0, SECTION_WHEN, SWITCH(is_cumulative),
	  .help = "each report covers everything since the start" },

	{ "from", 0, SECTION_FILES, VALUE("WHEN", set_from),
	  .help = "start at 90s, at 14:30, or at '2026-01-02 14:30:05'" },
	{ "to", 0, SECTION_FILES, VALUE("WHEN", set_to), .help = "stop there" },

	{ "key", 'k', SECTION_ORDER, VALUE("KEY", set_sort_key),
	  .help = "sort by sample, time (the mean), total, min, max, p99" },
	{ "by", 0, SECTION_HOW | SECTION_GROUPING, VALUE("vm|vcpu", set_grouping),
	  .help = "keep each VM apart, or each vCPU" },
	{ "coarse", 0, SECTION_HOW | SECTION_GROUPING | SECTION_DIFF, SWITCH(view.is_coarse),
	  .help = "unrefined reasons, such as arm64's TRAP" },
	{ "breakdown", 0, SECTION_HOW | SECTION_GROUPING | SECTION_BREAKDOWN,
	  SWITCH(output.shows_breakdown),
	  .help = "split the time: KVM, VMM, run queue, asleep, halts" },
	{ "names", 0, SECTION_HOW | SECTION_NAMES, SWITCH(output.shows_names),
	  .help = "add each device's or register's name" },
	{ "percentiles", 0, SECTION_HOW, SWITCH(output.shows_percentiles),
	  .help = "add the columns p50, p90, p99 and p99.9" },
	{ "histogram", 0, SECTION_HOW, SWITCH(output.shows_histograms),
	  .help = "add each reason's latency distribution" },
	{ "format", 0, SECTION_FORMAT, VALUE("FORMAT", set_format),
	  .help = "text, json, csv, or folded for flame graphs" },

	{ "heatmap", 0, SECTION_HEATMAP, SWITCH(wants_heatmap),
	  .help = "latency over time, in place of the table" },
	{ "svg", 0, SECTION_HEATMAP, SWITCH(wants_svg), .help = "the heat map as SVG" },
	{ "fail-above", 0, SECTION_DIFF, VALUE("PCT", set_gate),
	  .help = "fail if a rate, a mean or a p99 has risen by more" },

	{ "output", 'o', SECTION_RECORD, VALUE("FILE", set_record_path),
	  .help = "write here, or with - to standard output" },
	{ "force", 0, SECTION_RECORD, SWITCH(record.may_overwrite),
	  .help = "replace FILE, or go on after its numbered parts" },
	{ "rotate", 0, SECTION_RECORD, VALUE("SIZE", set_part_size),
	  .help = "write parts of this size: FILE.000001 and so on" },
	{ "keep", 0, SECTION_RECORD, VALUE("COUNT", set_nr_kept),
	  .help = "delete all but this many of the latest parts" },
	{ "quiet", 'q', SECTION_RECORD, SWITCH(is_quiet), .help = "print no report" },

	{ "cycles", 0, SECTION_PROFILE, SWITCH(wants_cycles),
	  .help = "rank by CPU time, from a timer's samples" },
	{ "build-ids", 0, SECTION_PROFILE, SWITCH(wants_build_ids),
	  .help = "list the images that give the names, and end" },
	{ "guestkallsyms", 0, SECTION_GUEST, TEXT("FILE", guest.kallsyms),
	  .help = "a copy of the guest's /proc/kallsyms" },
	{ "guestmodules", 0, SECTION_GUEST, TEXT("FILE", guest.modules),
	  .help = "and of its /proc/modules" },
	{ "guestvmlinux", 0, SECTION_GUEST, TEXT("FILE", guest.vmlinux),
	  .help = "its kernel, as ELF with symbols" },
	{ "guestmount", 0, SECTION_GUEST, TEXT("PATH", guest.mount),
	  .help = "has each guest's root, under its VM's pid" },

	{ "slower-than", 0, SECTION_TRACE, VALUE("TIME", set_threshold),
	  .help = "those that take this long (1ms), or 0 for all" },
	{ "rate", 0, SECTION_TRACE, VALUE("COUNT", set_rate),
	  .help = "at most this many a second from each vCPU (100)" },
	{ "stacks", 0, SECTION_TRACE, SWITCH(wants_stacks),
	  .help = "add the host kernel's stack where each slept longest" },

	{ "listen", 0, SECTION_SERVE, TEXT("IP:PORT", listen_address),
	  .help = "answer scrapes here, not at " DEFAULT_LISTEN_ADDRESS },
	{ "textfile", 0, SECTION_SERVE, VALUE("PATH", set_textfile_path),
	  .help = "write this file instead, every 15 s or as -i says" },
	{ "buckets", 0, SECTION_SERVE, VALUE("COUNT", set_bounds),
	  .help = "to a histogram: 12 (the default), 24, 48, 96 or 192" },

	{ "cost", 0, SECTION_CHECK, SWITCH(wants_cost),
	  .help = "time a test guest's exits, with and without the tool" },

	{ "attach", 0, SECTION_KERNEL, VALUE("WAY", set_path),
	  .help = "raw or classic tracepoints, not the first that work" },
	{ "max-rows", 0, SECTION_KERNEL | SECTION_FILES, VALUE("COUNT", set_max_rows),
	  .help = "room for this many (vCPU, reason) pairs, 1.2 kB each" },
	{ "verbose", 'v', SECTION_KERNEL | SECTION_FILES, SWITCH(is_verbose),
	  .help = "show libbpf's log, or where each file is from" },
	{ "help", 'h', SECTION_GENERAL, SWITCH(wants_help), .help = "show this help" },
	{ "version", 'V', SECTION_GENERAL, SWITCH(wants_version), .help = "show the version" },
	{},
};

struct options options_new(void)
{
	return (struct options){
		.view.sort_key = sort_keys,
		.output = { .format = formats[0], .stream = stdout },
		.slower_than_ns = NSEC_PER_MSEC,
		.rate = DEFAULT_RATE,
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

int options_set(struct options *options, const char *name, const char *value)
{
	const struct option_spec *spec = option_specs;

	while (strcmp(spec->name, name) != 0)
		spec++;
	return option_apply(spec, options, value);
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
