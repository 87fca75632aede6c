// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The live report of the events "code" and "cycles". */
#include <glob.h>
#include <limits.h>
#include <string.h>

#include "src/base/file.h"
#include "src/base/log.h"
#include "src/base/text.h"
#include "src/commands/commands.h"
#include "src/decode/symbols.h"
#include "src/decode/symbols/guest_kernel.h"

struct profile_options {
	struct options shared;
	bool wants_cycles;
	bool wants_build_ids;
};

static const struct option_spec option_cycles = {
	"cycles", 0, SECTION_GUEST, "rank guest code by CPU time, from a timer's samples",
	OPTION_SWITCH(struct profile_options, wants_cycles)
};

static const struct option_spec option_build_ids = {
	"build-ids", 0, SECTION_GUEST, "only list the build ids of the guests' kernels",
	OPTION_SWITCH(struct profile_options, wants_build_ids)
};

static void print_image(const char *build_id, const char *path)
{
	char name[PATH_MAX];

	printable_copy(name, sizeof(name), path);
	printf("%-40s %s\n", *build_id ? build_id : "-", name);
}

/* Prints each file of ELF notes that matches @pattern, by its path less the last @nr_steps parts. */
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
		print_image(id.text, found.gl_pathv[i]);
	}
	globfree(&found);
}

static int list_images(const struct guest_files *spec)
{
	struct guest_symbols *symbols;
	int err;

	if (!guest_files_are_given(spec))
		return fail_usage(
			"--build-ids lists the images that name guest code; add --guestvmlinux, --guestkallsyms or --guestmount");
	err = guest_symbols_new(spec, &symbols);
	if (!err && (spec->vmlinux || spec->kallsyms))
		print_image(guest_symbols_build_id(symbols), spec->vmlinux ?: spec->kallsyms);
	if (!err && spec->mount) {
		print_mounted(spec->mount, "[0-9]*/sys/kernel/notes", 1);
		print_mounted(spec->mount, "[0-9]*/sys/module/*/notes/.note.gnu.build-id", 2);
	}
	guest_symbols_free(symbols);
	return err ?: stream_flush(stdout);
}

static int run(const struct options *options)
{
	const struct record_spec *record = &options->record;
	const struct profile_options *own = container_of(options, const struct profile_options,
							 shared);
	struct options with_event = *options;
	int err;

	if (own->wants_build_ids)
		return list_images(&options->guest);
	if (options->view.selection.nr_event_names)
		return fail_usage(
			"'profile' has its own event; for several, leave it out and give --event code,mmio");
	if (!record->path &&
	    (record->is_quiet || record->may_overwrite || record->part_size || record->nr_kept))
		return fail_usage(
			"-q, --force, --rotate and --keep are for a recording; add -o FILE");
	err = selection_add_event(&with_event.view.selection,
				  own->wants_cycles ? "cycles" : "code");
	return err ?: command_run(record->path ? "record" : "live", &with_event);
}

const struct command command_profile = {
	.name = "profile",
	.usage = "profile [OPTIONS] [-- COMMAND...]",
	.summary = "Rank guest code by the exits that it causes, or by its CPU time.",
	.examples = "  sudo kvmstat-bpf profile -p 4711 --for 10 --guestkallsyms web.kallsyms\n"
		    "  sudo kvmstat-bpf profile --cycles -i 2 --guestmount /mnt/guests\n"
		    "  sudo kvmstat-bpf profile --for 10 --no-idle --format folded >exits.folded\n",
	.options = OPTIONS(SELECTION_OPTIONS, SCHEDULE_OPTIONS, REPORT_OPTIONS, RECORD_OPTIONS,
			   &option_cycles, &option_build_ids, GUEST_OPTIONS, KERNEL_OPTIONS),
	.operands = OPERANDS_PROGRAM,
	.run = run,
};
