// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* "diff": compares two files, or two VMs or two windows of one. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "src/base/file.h"
#include "src/base/log.h"
#include "src/base/number.h"
#include "src/base/text.h"
#include "src/commands/commands.h"
#include "src/commands/diff/changes.h"
#include "src/commands/diff/lost_time.h"
#include "src/playback/playback.h"

struct diff_options {
	struct options shared;
	bool has_limit;
	double limit_percent;
	bool has_lost_limit;
	double lost_limit_percent;
	struct time_window window_b; /* unset, B has the window of A */
};

static struct diff_options *own_options(struct options *options)
{
	return container_of(options, struct diff_options, shared);
}

static int set_limit(struct options *options, const char *value)
{
	own_options(options)->has_limit = true;
	return option_parse_percent("--fail-above", value, &own_options(options)->limit_percent);
}

static int set_lost_limit(struct options *options, const char *value)
{
	own_options(options)->has_lost_limit = true;
	return option_parse_percent("--fail-lost", value,
				    &own_options(options)->lost_limit_percent);
}

static int set_from_b(struct options *options, const char *value)
{
	return option_parse_timestamp("--from-b", value, &own_options(options)->window_b.from);
}

static int set_to_b(struct options *options, const char *value)
{
	return option_parse_timestamp("--to-b", value, &own_options(options)->window_b.to);
}

static const struct option_spec option_from_b = {
	"from-b", 0, SECTION_WHEN, "compare with a second window, which starts here",
	OPTION_VALUE("WHEN", struct diff_options, set_from_b)
};

static const struct option_spec option_to_b = {
	"to-b", 0, SECTION_WHEN, "stop the second window here",
	OPTION_VALUE("WHEN", struct diff_options, set_to_b)
};

static const struct option_spec option_fail_lost = {
	"fail-lost", 0, SECTION_HOW, "fail if vCPUs lose PCT percent more of their time",
	OPTION_VALUE("PCT", struct diff_options, set_lost_limit)
};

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
	bool has_lost_time;
	double lost_percents[NR_SIDES];
};

static void name_side(struct side *side, const char *path, const struct playback *playback,
		      bool names_window)
{
	printable_copy(side->name, VM_NAME_SIZE, path);
	if (names_window && playback->reader.metadata.counts_from_boot)
		sprintf(strchr(side->name, '\0'), " from %s after its start",
			duration_format(playback->sum.start_ns - playback->window.first_ns).text);
	else if (names_window)
		sprintf(strchr(side->name, '\0'), " from %s",
			timestamp_local(playback->sum.start_ns, DATE_AND_TIME, 0).text);
}

static bool names_two_vms(const struct selection *selection)
{
	return selection->vm_names.nr_names == NR_SIDES || selection->pids.nr_ranges == NR_SIDES;
}

/* Two files, two windows, or both. */
static int play_apart(struct diff *diff)
{
	const struct options *options = &diff->options;
	const char *const paths[NR_SIDES] = { options->files[0],
					      options->files[options->nr_files - 1] };
	const struct time_window *window_b = &diff->own->window_b;
	struct playback_spec specs[NR_SIDES] = { playback_spec_of(options),
						 playback_spec_of(options) };
	struct stat status;
	int err = 0;

	if (!strcmp(paths[BEFORE], "-") && !strcmp(paths[AFTER], "-"))
		return fail_usage(
			"standard input can be only one of the two; put the other in a file");
	if (options->nr_files == 1 && !stat(*paths, &status) && S_ISFIFO(status.st_mode))
		return fail_usage("a pipe cannot be read once for each window; save it to a file");
	if (options->nr_files == 1 && names_two_vms(&options->view.selection))
		notice("each window sums both VMs; to compare those with each other, leave out --from-b");
	if (window_b->from.kind)
		specs[AFTER].window = *window_b;
	if (options->nr_files == 1 && !options->window.to.kind && !options->schedule.duration_ns)
		specs[BEFORE].window.to = window_b->from;
	for (size_t side = 0; side < NR_SIDES && !err; side++) {
		diff->playbacks[side] = playback_new(specs[side]);
		diff->sources[side] = &diff->playbacks[side];
		err = playback_run(diff->sources[side], &paths[side], 1);
		if (!err)
			name_side(&diff->sides[side], paths[side], diff->sources[side],
				  window_b->from.kind);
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
	if (!names_two_vms(&diff->options.view.selection))
		return fail_usage(
			"one file is compared by VM; add a second file, or --vm NAME twice, or -p PID,PID, or a second window with --from-b");
	for (size_t side = 0; side < NR_SIDES; side++) {
		diff->sources[side] = diff->playbacks;
		pick_vm(diff, side);
	}
	diff->options.view.grouping = MAX(diff->options.view.grouping, BY_VM);
	diff->playbacks[0] = playback_new(playback_spec_of(&diff->options));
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
	/* The limits must still be tested if the reader of our output has left. */
	err = err == -EPIPE ? 0 : err;
	if (err || !diff->own->has_lost_limit || kind != EVENT_VMEXIT)
		return err;
	diff->has_lost_time = true;
	return lost_time_measure(comparison.sides, diff->lost_percents);
}

static int judge_lost_time(const struct diff *diff)
{
	const double *percents = diff->lost_percents;
	const double rise = percents[AFTER] - percents[BEFORE];

	if (!diff->has_lost_time)
		return fail(
			-ENODATA,
			"--fail-lost needs the event vmexit on both sides; record and choose it");
	notice("vCPUs lose %.1f%% of their time in A, and %.1f%% in B", percents[BEFORE],
	       percents[AFTER]);
	if (rise > diff->own->lost_limit_percent)
		return fail(-ERANGE, "they lose %.1f%% more of it, which is over the limit of %g%%",
			    rise, diff->own->lost_limit_percent);
	return 0;
}

static int judge(const struct diff *diff)
{
	const struct diff_options *own = diff->own;
	const bool needs_samples = own->has_limit || own->has_lost_limit ||
				   diff->sources[BEFORE] == diff->sources[AFTER];
	int err;

	if (!diff->nr_events)
		return fail(
			-ENODATA,
			"the two files have no event in common; record both with the same --event");
	for (size_t side = 0; side < NR_SIDES; side++)
		if (!diff->has_samples[side] && needs_samples)
			return fail(
				-ENODATA,
				"%s has no exits to compare; 'kvmstat-bpf report --by vm' shows what a file has",
				diff->sides[side].name);
	err = own->has_lost_limit ? judge_lost_time(diff) : 0;
	if (diff->nr_risen)
		return fail(-ERANGE, "%zu figure(s) rose by more than %g%%", diff->nr_risen,
			    own->limit_percent);
	err = err ?: playback_damage_error(diff->sources[BEFORE]);
	return err ?: playback_damage_error(diff->sources[AFTER]);
}

static int check_combination(const struct diff_options *own)
{
	const struct options *options = &own->shared;
	const struct selection *selection = &options->view.selection;

	if (!options->nr_files || options->nr_files > NR_SIDES)
		return fail_usage(
			"'diff' takes two files, or one and two of its VMs or windows; see 'kvmstat-bpf diff --help'");
	if (own->window_b.to.kind && !own->window_b.from.kind)
		return fail_usage(
			"--to-b stops the second window; say with --from-b where it starts");
	if (own->has_lost_limit && (selection->reasons.nr_names || selection->vcpus.nr_ranges))
		return fail_usage(
			"--fail-lost counts all that a VM loses; leave out --reason and --vcpu");
	return 0;
}

static int run(const struct options *options)
{
	struct diff diff = { .options = *options,
			     .own = container_of(options, const struct diff_options, shared),
			     .specs = { options->view, options->view } };
	int err = check_combination(diff.own);

	if (err)
		return err;
	if (diff.own->has_lost_limit)
		diff.options.view.grouping = BY_VCPU;
	err = options->nr_files == NR_SIDES || diff.own->window_b.from.kind ? play_apart(&diff) :
									      play_two_vms(&diff);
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
	.summary = "Show how each reason changed between two files, VMs or windows.",
	.examples = "  kvmstat-bpf diff before.kvmstat after.kvmstat\n"
		    "  kvmstat-bpf diff before.kvmstat after.kvmstat --fail-lost 5\n"
		    "  kvmstat-bpf diff /var/log/exits --from -1d --from-b -10m --for 10m\n"
		    "  kvmstat-bpf diff host.kvmstat --vm web-1 --vm web-2\n",
	.options = OPTIONS(SELECTION_OPTIONS, WINDOW_OPTIONS, &option_from_b, &option_to_b,
			   &option_for, &option_coarse, &option_names, &option_top,
			   &option_table_format, &option_fail_lost, &option_fail_above,
			   GUEST_OPTIONS, FILE_OPTIONS),
	.operands = OPERANDS_FILES,
	.run = run,
};
