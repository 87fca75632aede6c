// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* "diff": compares two files, or two VMs in one file. */
#include <stdlib.h>
#include <string.h>

#include "src/base/file.h"
#include "src/base/log.h"
#include "src/base/text.h"
#include "src/commands/commands.h"
#include "src/commands/diff/changes.h"
#include "src/playback/playback.h"

struct diff_options {
	struct options shared;
	bool has_limit;
	double limit_percent;
};

static int set_limit(struct options *options, const char *value)
{
	struct diff_options *own = container_of(options, struct diff_options, shared);
	const size_t length = strspn(value, "0123456789.");
	char *end;

	own->has_limit = true;
	own->limit_percent = strtod(value, &end);
	if (!length || end != value + length || (*end && strcmp(end, "%") != 0))
		return fail_usage(
			"--fail-above: '%s' is not a percentage; give one such as 20 or 2.5",
			value);
	return 0;
}

static const struct option_spec option_fail_above = {
	"fail-above", 0, SECTION_HOW, "fail if a rate, mean or p99 rose by over PCT percent",
	OPTION_VALUE("PCT", struct diff_options, set_limit)
};

struct diff {
	struct options options;
	const struct diff_options *own;
	struct playback playbacks[NR_SIDES];
	struct playback *sources[NR_SIDES];
	struct view_spec specs[NR_SIDES];
	struct side sides[NR_SIDES];
	size_t nr_events;
	size_t nr_risen;
	bool has_samples[NR_SIDES];
};

static int play_two_files(struct diff *diff)
{
	const struct options *options = &diff->options;
	int err = 0;

	if (!strcmp(options->files[BEFORE], "-") && !strcmp(options->files[AFTER], "-"))
		return fail_usage(
			"standard input can be only one of the two; put the other in a file");
	for (size_t side = 0; side < NR_SIDES && !err; side++) {
		diff->sources[side] = &diff->playbacks[side];
		printable_copy(diff->sides[side].name, VM_NAME_SIZE, options->files[side]);
		err = playback_run(diff->sources[side], &options->files[side], 1);
	}
	return err;
}

static void pick_vm(struct diff *diff, size_t side)
{
	struct selection *selection = &diff->specs[side].selection;
	char *name = diff->sides[side].name;

	if (selection->vm_names.nr_names == NR_SIDES) {
		selection->vm_names = (struct name_list){ &selection->vm_names.names[side], 1 };
		snprintf(name, sizeof(diff->sides[side].name), "VM %.*s", VM_NAME_SIZE,
			 *selection->vm_names.names);
	} else {
		selection->pids = (struct id_list){ &selection->pids.ranges[side], 1 };
		snprintf(name, sizeof(diff->sides[side].name), "pid %u",
			 selection->pids.ranges->first);
	}
}

static int play_two_vms(struct diff *diff)
{
	const struct selection *selection = &diff->options.view.selection;

	if (selection->vm_names.nr_names != NR_SIDES && selection->pids.nr_ranges != NR_SIDES)
		return fail_usage(
			"one file is compared by VM; add a second file, or --vm NAME twice, or -p PID,PID");
	for (size_t side = 0; side < NR_SIDES; side++) {
		diff->sources[side] = diff->playbacks;
		pick_vm(diff, side);
	}
	diff->options.view.grouping = BY_VM;
	return playback_run(diff->playbacks, diff->options.files, 1);
}

static int compare_event(struct diff *diff, enum event_kind kind)
{
	struct comparison comparison = {};
	int err;

	for (size_t side = 0; side < NR_SIDES; side++) {
		comparison.sides[side] = diff->sides[side];
		comparison.sides[side].metadata = &diff->sources[side]->reader.metadata;
		comparison.sides[side].snapshot = interval_find(&diff->sources[side]->sum, kind);
		comparison.sides[side].interval = &diff->sources[side]->sum;
		comparison.sides[side].spec = &diff->specs[side];
		if (!comparison.sides[side].snapshot)
			return 0;
	}
	if (kind != EVENT_VMEXIT && comparison.sides[BEFORE].metadata->times_whole_exits !=
					    comparison.sides[AFTER].metadata->times_whole_exits)
		return fail(
			-EINVAL,
			"only one file was recorded with --whole-exit, so their times differ in kind; compare them with --event vmexit");

	err = comparison_make(&comparison);
	err = err ?: comparison_print(&diff->options.output, &comparison, !diff->nr_events++);
	err = err ?: stream_flush(diff->options.output.stream);
	for (size_t i = 0; i < comparison.nr_changes; i++)
		for (size_t side = 0; side < NR_SIDES; side++)
			diff->has_samples[side] |= comparison.changes[i].sides[side].samples != 0;
	if (diff->own->has_limit && (!err || err == -EPIPE))
		diff->nr_risen += comparison_judge(&comparison, diff->own->limit_percent);
	if (diff->own->has_limit && diff->nr_events == 1 && (!err || err == -EPIPE))
		diff->nr_risen += comparison_judge_throttling(&comparison,
							      diff->own->limit_percent);
	free(comparison.changes);
	/* --fail-above must still judge every event if the reader of our output has left. */
	return err == -EPIPE ? 0 : err;
}

static int judge(const struct diff *diff)
{
	const struct options *options = &diff->options;

	if (!diff->nr_events)
		return fail(
			-ENODATA,
			"the two files have no event in common; record both with the same --event");
	for (size_t side = 0; side < NR_SIDES; side++)
		if (!diff->has_samples[side] && (diff->own->has_limit || options->nr_files == 1))
			return fail(
				-ENODATA,
				"%s has no exits to compare; 'kvmstat-bpf report --by vm' shows what a file has",
				diff->sides[side].name);
	if (diff->nr_risen)
		return fail(-ERANGE, "%zu figure(s) rose by more than %g%%", diff->nr_risen,
			    diff->own->limit_percent);
	return playback_damage_error(diff->sources[BEFORE]) ?:
		       playback_damage_error(diff->sources[AFTER]);
}

static int run(const struct options *options)
{
	struct diff diff = { .options = *options,
			     .own = container_of(options, const struct diff_options, shared),
			     .specs = { options->view, options->view } };
	int err;

	if (!options->nr_files || options->nr_files > NR_SIDES)
		return fail_usage(
			"'diff' takes two files, or one and two of its VMs; see 'kvmstat-bpf diff --help'");
	for (size_t side = 0; side < NR_SIDES; side++)
		diff.playbacks[side] = playback_new(playback_spec_of(&diff.options));

	err = options->nr_files == NR_SIDES ? play_two_files(&diff) : play_two_vms(&diff);
	for (size_t i = 0; !err && i < diff.playbacks[BEFORE].contents.nr_kinds; i++)
		err = compare_event(&diff, diff.playbacks[BEFORE].contents.kinds[i]);
	err = err ?: judge(&diff);
	for (size_t side = 0; side < NR_SIDES; side++)
		playback_free(&diff.playbacks[side]);
	return err;
}

const struct command command_diff = {
	.name = "diff",
	.usage = "diff [OPTIONS] FILE [FILE]",
	.summary = "Show how each reason changed between two files, or two VMs of one.",
	.examples = "  kvmstat-bpf diff before.kvmstat after.kvmstat\n"
		    "  kvmstat-bpf diff before.kvmstat after.kvmstat --fail-above 20\n"
		    "  kvmstat-bpf diff host.kvmstat --vm web-1 --vm web-2\n",
	.options = OPTIONS(SELECTION_OPTIONS, WINDOW_OPTIONS, &option_coarse, &option_names,
			   &option_table_format, &option_fail_above, GUEST_OPTIONS, FILE_OPTIONS),
	.operands = OPERANDS_FILES,
	.run = run,
};
