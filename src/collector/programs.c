// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/collector/programs.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "src/base/clock.h"
#include "src/base/log.h"
#include "src/collector/path.h"
#include "src/collector/requirements.h"
#include "src/host/host.h"

enum {
	MIN_DEFAULT_ROWS = 4096,
	DEFAULT_ROWS_PER_CPU = 128,
};

const struct attach_path *const attach_paths[] = { &path_raw, &path_classic, NULL };

static const char *const program_names[NR_HOOKS] = {
	[HOOK_EXIT] = "kvmstat_exit",	      [HOOK_ENTRY] = "kvmstat_entry",
	[HOOK_REENTRY] = "kvmstat_reentry",   [HOOK_DETAIL_A] = "kvmstat_detail_a",
	[HOOK_DETAIL_B] = "kvmstat_detail_b", [HOOK_DETAIL_C] = "kvmstat_detail_c",
	[HOOK_DETAIL_D] = "kvmstat_detail_d", [HOOK_BIRTH] = "kvmstat_birth",
};

static uint32_t default_rows(void)
{
	const long cpus = sysconf(_SC_NPROCESSORS_ONLN);

	return (uint32_t)MAX(MIN_DEFAULT_ROWS, cpus * DEFAULT_ROWS_PER_CPU);
}

static int print_libbpf_log(enum libbpf_print_level level, const char *format, va_list args)
{
	return vfprintf(stderr, format, args);
}

static struct bpf_map *map_named(const struct programs *programs, const char *name)
{
	return bpf_object__find_map_by_name(*programs->skeleton->obj, name);
}

static void configure(struct programs *programs, const struct programs_config *config)
{
	const struct pid_namespace namespace = host_pid_namespace();

	*programs->config = (struct config){
		.boottime_offset_ns = host_boottime_offset_ns(),
		.tick_ns = (uint32_t)(NSEC_PER_SEC / (uint64_t)sysconf(_SC_CLK_TCK)),
		.pid_namespace = namespace.inode,
		.pid_namespace_device = namespace.is_initial ? 0 : namespace.device,
		.collector_pid = (uint32_t)getpid(),
		.scope = config->scope,
		.reader = config->event->reader,
	};
	short_buckets_fill(programs->control->short_buckets);

	programs->rows = map_named(programs, "rows");
	programs->vcpus = map_named(programs, "vcpus");
	programs->doorbell = map_named(programs, "doorbell");
	programs->drops = map_named(programs, "drops");
	bpf_map__set_max_entries(programs->rows, config->max_rows ?: default_rows());
	bpf_map__set_max_entries(programs->doorbell, (uint32_t)getpagesize());
	bpf_map__set_max_entries(map_named(programs, "listed"),
				 (uint32_t)MAX(config->nr_listed, 1));
}

static struct finding aim(struct programs *programs, enum hook hook, const struct event *event)
{
	const bool is_paths_own = hook == HOOK_BIRTH && programs->path->birth.name;
	const struct tracepoint *tracepoint = is_paths_own ? &programs->path->birth :
							     &event->hooks[hook];
	bool is_missing = !tracepoint->name;
	struct finding found = MET;

	programs->hooks[hook] = bpf_object__find_program_by_name(*programs->skeleton->obj,
								 program_names[hook]);
	if (!is_missing)
		found = programs->path->aim(programs, hook, tracepoint, &is_missing);
	if (!is_missing)
		return found;

	if (tracepoint->name && !tracepoint->is_optional)
		return unmet(
			"this kernel lacks the tracepoint %s:%s; boot a newer one, built with CONFIG_BPF_EVENTS=y",
			tracepoint->system, tracepoint->name);
	bpf_program__set_autoload(programs->hooks[hook], false);
	programs->hooks[hook] = NULL;
	return MET;
}

static int list_processes(const struct programs *programs, const struct programs_config *config)
{
	const struct bpf_map *listed = map_named(programs, "listed");
	int err = 0;

	for (size_t i = 0; i < config->nr_listed && !err; i++) {
		const struct process_id *id = &config->listed[i];

		err = bpf_map__update_elem(listed, &id->pid, sizeof(id->pid), &id->start_ticks,
					   sizeof(id->start_ticks), BPF_ANY);
	}
	return err;
}

static struct finding load(struct programs *programs, const struct programs_config *config)
{
	int err = bpf_object__load_skeleton(programs->skeleton);

	err = err ?: list_processes(programs, config);
	return err ? requirements_explain(err) : MET;
}

struct finding programs_keep_link(struct programs *programs, enum hook hook, struct bpf_link *link)
{
	programs->links[hook] = link;
	if (!link)
		return unmet(
			"cannot attach to KVM's tracepoints (%s); see that KVM is still loaded and no security policy forbids it, or run with --verbose",
			strerror(errno));
	return MET;
}

static struct finding try_path(struct programs *programs, const struct programs_config *config)
{
	struct finding found = programs->path->open(programs, config->backend);

	if (found.is_met)
		configure(programs, config);
	for (enum hook hook = 0; hook < NR_HOOKS && found.is_met; hook++)
		found = aim(programs, hook, config->event);
	if (found.is_met)
		found = load(programs, config);
	for (enum hook hook = 0; hook < NR_HOOKS && found.is_met; hook++)
		if (programs->hooks[hook])
			found = programs->path->attach(programs, hook);
	return found;
}

/* No version number tells what a kernel can do, as distributions backport. So we try. */
int programs_start(struct programs *programs, const struct programs_config *config)
{
	struct finding earlier = {};
	struct finding found = {};

	libbpf_set_print(config->is_verbose ? print_libbpf_log : NULL);
	for (const struct attach_path *const *path = attach_paths; *path; path++) {
		if (config->path && config->path != *path)
			continue;
		earlier = found;
		*programs = (struct programs){ .path = *path, .passed_over = earlier };
		found = try_path(programs, config);
		if (found.is_met)
			return 0;
		programs_free(programs);
	}
	if (!*earlier.text || !strcmp(earlier.text, found.text))
		return fail(-EOPNOTSUPP, "%s", found.text);
	return fail(-EOPNOTSUPP, "neither way to attach works. Raw: %s. Classic: %s", earlier.text,
		    found.text);
}

static void detach(struct programs *programs, enum hook hook)
{
	bpf_link__destroy(programs->links[hook]);
	programs->links[hook] = NULL;
}

/* The entry programs do the counting. The others can go with the rest. */
void programs_stop(struct programs *programs)
{
	__atomic_store_n(&programs->control->is_stopping, true, __ATOMIC_SEQ_CST);
	detach(programs, HOOK_REENTRY);
	detach(programs, HOOK_ENTRY);
}

void programs_free(struct programs *programs)
{
	for (enum hook hook = 0; hook < NR_HOOKS; hook++)
		detach(programs, hook);
	if (programs->path)
		programs->path->close(programs);
	*programs = (struct programs){};
}

uint64_t programs_missed_exits(const struct programs *programs)
{
	struct bpf_prog_info info = {};
	uint32_t size = sizeof(info);

	bpf_obj_get_info_by_fd(bpf_program__fd(programs->hooks[HOOK_EXIT]), &info, &size);
	return info.recursion_misses;
}
