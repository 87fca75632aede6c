// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The live report of the events "code" and "cycles". */
#include <glob.h>
#include <limits.h>
#include <string.h>

#include "src/base/log.h"
#include "src/base/printable.h"
#include "src/commands/command.h"
#include "src/inside/guests.h"
#include "src/recording/record.h"

static void print_image(const struct build_id *id, const char *path)
{
	char name[PATH_MAX];

	printable_copy(name, sizeof(name), path);
	printf("%-40s %s\n", *id->text ? id->text : "-", name);
}

/* Each is printed as the folder that @pattern's last @nr_steps are in. */
static void print_mounted(const char *mount, const char *pattern, int nr_steps)
{
	char path[PATH_MAX];
	glob_t found = {};

	snprintf(path, sizeof(path), "%s/%s", mount, pattern);
	glob(path, 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		const struct build_id id = build_id_of_notes(found.gl_pathv[i]);

		for (int step = 0; step < nr_steps; step++)
			*strrchr(found.gl_pathv[i], '/') = '\0';
		print_image(&id, found.gl_pathv[i]);
	}
	globfree(&found);
}

static int list_images(const struct guest_spec *spec)
{
	struct guests guests;
	int err;

	if (!guest_spec_is_given(spec))
		return fail_usage(
			"--build-ids lists the images that name guest code; add --guestvmlinux, --guestkallsyms or --guestmount");
	err = guests_init(&guests, spec);
	if (!err && (spec->vmlinux || spec->kallsyms))
		print_image(&guests.common.id, spec->vmlinux ?: spec->kallsyms);
	if (!err && spec->mount) {
		print_mounted(spec->mount, "[0-9]*/sys/kernel/notes", 1);
		print_mounted(spec->mount, "[0-9]*/sys/module/*/notes/.note.gnu.build-id", 2);
	}
	guests_free(&guests);
	return err ?: stream_flush(stdout);
}

static int run(const struct options *options)
{
	const struct record_spec *record = &options->record;
	struct options own = *options;
	int err;

	if (options->wants_build_ids)
		return list_images(&options->guest);
	if (options->nr_events)
		return fail_usage(
			"'profile' has its own event; for several, leave it out and give --event code,mmio");
	if (!record->path &&
	    (options->is_quiet || record->may_overwrite || record->part_size || record->nr_kept))
		return fail_usage(
			"-q, --force, --rotate and --keep are for a recording; add -o FILE");
	err = options_set(&own, "event", options->wants_cycles ? "cycles" : "code");
	return err ?: record->path ? record_run(&own) : command_live.run(&own);
}

const struct command command_profile = {
	.name = "profile",
	.usage = "profile [OPTIONS] [-- COMMAND...]",
	.summary = "Rank guest code by the exits that it causes, or by its CPU time.",
	.examples = "  sudo kvmstat-bpf profile -p 4711 --for 10 --guestkallsyms web.kallsyms\n"
		    "  sudo kvmstat-bpf profile --cycles -i 2 --guestmount /mnt/guests\n"
		    "  sudo kvmstat-bpf profile --for 10 --no-idle --format folded >exits.folded\n",
	.sections = SECTION_WHICH | SECTION_INTERVAL | SECTION_WHEN | SECTION_ORDER | SECTION_HOW |
		    SECTION_FORMAT | SECTION_RECORD | SECTION_GUEST | SECTION_PROFILE |
		    SECTION_KERNEL | SECTION_GENERAL,
	.runs_programs = true,
	.run = run,
};
