// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* "report", "diff" and "buildid-list", which read our recordings and perf's files alike. */
#include "src/base/file.h"
#include "src/base/log.h"
#include "src/commands/commands.h"
#include "src/commands/kvm/dialect.h"
#include "src/playback/playback.h"

/* Must not be moved, as the playback points to "view". */
struct sampled_file {
	struct playback playback;
	struct view_spec view;
	size_t nr_build_ids;
};

static void sampled_file_init(struct sampled_file *file, const struct translation *translation)
{
	struct playback_spec spec = playback_spec_of(&translation->options);

	*file = (struct sampled_file){ .view = translation->options.view };
	file->view.grouping = BY_VM;
	spec.view = &file->view;
	spec.wants_everything = spec.can_do_without_times = true;
	file->playback = playback_new(spec);
}

static int check_has_samples(const struct translation *translation, struct interval *sum,
			     const char *name)
{
	const struct overhead_spec *spec = &translation->table;
	const bool has_guest = interval_find(sum, EVENT_CYCLES);
	const bool has_host = interval_find(sum, EVENT_HOST);

	if (!has_guest && !has_host)
		return fail(
			-ENODATA,
			"%s has exits, but no samples of code; read it with 'kvmstat-bpf kvm stat report', or record with 'kvmstat-bpf kvm record'",
			name);
	if ((spec->shows_guest && !has_guest) || (spec->shows_host && !has_host))
		warning("%s has no samples of the %s; record with '--guest --host'", name,
			has_guest ? "host" : "guest");
	return 0;
}

/* Sets @event to the name of what was sampled, and *@damage to playback_damage_error(). */
static int add_file(struct overhead *table, const struct translation *translation, size_t side,
		    char event[FACT_SIZE], int *damage)
{
	struct sampled_file file;
	struct playback *playback = &file.playback;
	int err;

	sampled_file_init(&file, translation);
	playback->reader.keeps_all_threads = true;
	playback->reader.hides_host = !translation->table.shows_host;
	playback->reader.host_kallsyms = translation->host_kallsyms;
	err = playback_run(playback, &translation->options.files[side], 1);
	err = err ?: check_has_samples(translation, &playback->sum, playback->reader.file->name);
	err = err ?: overhead_add(table, side, &playback->sum);
	snprintf(event, FACT_SIZE, "%s",
		 host_setting(&playback->contents.common.host, SAMPLED_EVENT) ?: "cpu-clock");
	*damage = *damage ?: playback_damage_error(playback);
	playback_free(playback);
	return err;
}

int run_report(const struct translation *translation)
{
	struct overhead table = { .spec = translation->table };
	char event[FACT_SIZE];
	int damage = 0;
	int err;

	overhead_default_keys(&table.spec, "comm,dso,symbol");
	err = add_file(&table, translation, 0, event, &damage);
	if (!err)
		overhead_print_report(stdout, &table, event);
	overhead_free(&table);
	return err ?: damage;
}

int run_diff(const struct translation *translation)
{
	struct overhead table = { .spec = translation->table };
	char events[NR_OVERHEAD_SIDES][FACT_SIZE];
	int damage = 0;
	int err = 0;

	overhead_default_keys(&table.spec, "dso,symbol");
	for (size_t side = 0; side < NR_OVERHEAD_SIDES && !err; side++)
		err = add_file(&table, translation, side, events[side], &damage);
	if (!err)
		overhead_print_diff(stdout, &table, events[0]);
	overhead_free(&table);
	return err ?: damage;
}

static void print_build_id(struct file_reader *reader, const char *id, const char *image)
{
	if (!id)
		return;
	printf("%s %s\n", id, image);
	container_of(reader, struct sampled_file, playback.reader)->nr_build_ids++;
}

/* A recording has only those of the kernels that named its code. */
int run_buildid_list(const struct translation *translation)
{
	struct sampled_file file;
	struct file_reader *reader = &file.playback.reader;
	const struct host_facts *host = &file.playback.contents.common.host;
	int err;

	sampled_file_init(&file, translation);
	reader->take_build_id = print_build_id;
	err = playback_run(&file.playback, translation->options.files, 1);
	if (!err) {
		print_build_id(reader, host_setting(host, HOST_BUILD_ID), "[kernel.kallsyms]");
		print_build_id(reader, host_setting(host, GUEST_BUILD_ID),
			       "[guest.kernel.kallsyms]");
		if (!file.nr_build_ids)
			notice("%s has no build ids; record with --host or --guestvmlinux",
			       reader->file->name);
	}
	err = err ?: playback_damage_error(&file.playback);
	playback_free(&file.playback);
	return err;
}
