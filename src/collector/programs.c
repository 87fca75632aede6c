// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/collector/programs.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <string.h>
#include <sys/mman.h>

#include "src/base/log.h"
#include "src/collector/path.h"
#include "src/collector/requirements.h"

const struct attach_path *const attach_paths[] = { &path_raw, &path_classic, NULL };

/* Each follows "kvmstat_", and for the deep programs "kvmstat_deep_" if there is such a one. */
static const char *const program_names[NR_HOOKS] = {
	[HOOK_SITE] = "site",
	[HOOK_EXIT] = "exit",
	[HOOK_DETAIL_A] = "detail_a",
	[HOOK_DETAIL_B] = "detail_b",
	[HOOK_DETAIL_C] = "detail_c",
	[HOOK_DETAIL_D] = "detail_d",
	[HOOK_ENTRY] = "entry",
	[HOOK_REENTRY] = "reentry",
	[HOOK_BIRTH] = "birth",
	[HOOK_SWITCH] = "switch",
	[HOOK_WAKEUP] = "wakeup",
	[HOOK_LEAVE] = "leave",
	[HOOK_RETURN] = "return",
	[HOOK_MMIO] = "mmio",
	[HOOK_DOORBELL] = "doorbell",
	[HOOK_IOPORT] = "ioport",
	[HOOK_MSR] = "msr",
	[HOOK_CPUID] = "cpuid",
	[HOOK_HYPERCALL_A] = "call_a",
	[HOOK_HYPERCALL_B] = "call_b",
	[HOOK_FAULT] = "fault",
	[HOOK_SYSREG] = "sysreg",
	[HOOK_INTR_INFO] = "intr_info",
	[HOOK_IRQ_LINE] = "irq",
	[HOOK_IRQ_VECTOR_A] = "vector_a",
	[HOOK_IRQ_VECTOR_B] = "vector_b",
	[HOOK_IRQ_VECTOR_C] = "vector_c",
	[HOOK_IRQ_VECTOR_D] = "vector_d",
	[HOOK_IRQ_VECTOR_E] = "vector_e",
	[HOOK_TICK] = "tick",
	[HOOK_EMULATE] = "emulate",
	[HOOK_NESTED_EXIT] = "nested",
	[HOOK_NESTED_INJECTION] = "inject",
	[HOOK_MMU_GET] = "get",
	[HOOK_MMU_SYNC] = "sync",
	[HOOK_MMU_UNSYNC] = "unsync",
	[HOOK_MMU_ZAP] = "zap",
};

static int print_libbpf_log(enum libbpf_print_level level, const char *format, va_list args)
{
	return vfprintf(stderr, format, args);
}

/* Returns NULL for one that is not to be created. */
static struct bpf_map *map_named(const struct programs *programs, const char *name)
{
	struct bpf_map *map = bpf_object__find_map_by_name(*programs->skeleton->obj, name);

	return map && bpf_map__autocreate(map) ? map : NULL;
}

static void configure(struct programs *programs, const struct plan *plan)
{
	struct bpf_program *program;
	struct map_sizes sizes;

	*programs->config = plan_config(plan, programs->path);
	bucket_table_fill(&programs->control->bucket_table);
	bpf_object__for_each_program(program, *programs->skeleton->obj)
		bpf_program__set_autoload(program, program == programs->examiner);

	sizes = plan_map_sizes(plan, programs->config, programs->nr_slots);
	for (const struct map_size *size = sizes.maps; size < sizes.maps + NR_SIZED_MAPS; size++) {
		struct bpf_map *map = map_named(programs, size->name);

		if (size->nr_entries)
			bpf_map__set_max_entries(map, size->nr_entries);
		else
			bpf_map__set_autocreate(map, false);
	}
	programs->rows = map_named(programs, "rows");
	programs->vcpus = map_named(programs, "vcpus");
	programs->doorbell = map_named(programs, "doorbell");
	programs->losses = map_named(programs, "losses");
	programs->free_rows[POOL_EXITS] = map_named(programs, "free_exit_rows");
	programs->free_rows[POOL_KEYED] = map_named(programs, "free_keyed_rows");
	programs->shares = map_named(programs, "shares");
	programs->muted = map_named(programs, "muted");
	programs->left_out = map_named(programs, "left_out");
	programs->slow_ring = map_named(programs, "slow_ring");
}

static struct bpf_program *program_named(const struct programs *programs, const char *prefix,
					 enum hook hook)
{
	char name[32];

	snprintf(name, sizeof(name), "kvmstat_%s%s", prefix, program_names[hook]);
	return bpf_object__find_program_by_name(*programs->skeleton->obj, name);
}

/* Only classic records have the site and the notes, so the raw path borrows those tracepoints. */
static const struct attach_path *path_of(const struct programs *programs, enum hook hook)
{
	return hook == HOOK_SITE || hook >= HOOK_EMULATE ? &path_classic : programs->path;
}

static struct finding do_without(const struct tracepoint *tracepoint, enum hook hook)
{
	if (tracepoint->is_optional)
		return MET;
	return unmet("this kernel lacks the tracepoint %s:%s; boot a newer one, %s",
		     tracepoint->system, tracepoint->name,
		     hook < HOOK_LEAVE ? "built with CONFIG_BPF_EVENTS=y" :
					 "or leave its event out of --event");
}

static struct finding aim(struct programs *programs, const struct plan *plan, enum hook hook)
{
	const struct tracepoint *tracepoint = plan_tracepoint(plan, programs->path, hook);
	struct bpf_program *deep = programs->config->is_deep ?
					   program_named(programs, "deep_", hook) :
					   NULL;
	bool is_missing = false;
	struct finding found;

	if (!tracepoint)
		return MET;
	programs->hooks[hook] = deep ?: program_named(programs, "", hook);
	found = hook == HOOK_TICK ?
			MET :
			path_of(programs, hook)->aim(programs, hook, tracepoint, &is_missing);
	if (is_missing) {
		programs->hooks[hook] = NULL;
		return do_without(tracepoint, hook);
	}
	bpf_program__set_autoload(programs->hooks[hook], true);
	return found;
}

static int list_processes(const struct programs *programs, const struct plan *plan)
{
	const struct bpf_map *listed = map_named(programs, "listed");
	int err = 0;

	for (size_t i = 0; i < plan->nr_listed && !err; i++) {
		const struct process_id *id = &plan->listed[i];

		err = bpf_map__update_elem(listed, &id->pid, sizeof(id->pid), &id->start_ticks,
					   sizeof(id->start_ticks), BPF_ANY);
	}
	return err;
}

static int map_counters(struct programs *programs)
{
	const struct bpf_map *map = map_named(programs, "counters");
	const uint32_t nr_counters = bpf_map__max_entries(map);
	struct row_counters *counters = mmap(NULL, nr_counters * sizeof(*counters),
					     PROT_READ | PROT_WRITE, MAP_SHARED, bpf_map__fd(map),
					     0);

	if (counters == MAP_FAILED)
		return -errno;
	programs->counters = counters;
	programs->nr_counters = nr_counters;
	return 0;
}

static struct finding load(struct programs *programs, const struct plan *plan)
{
	int err = bpf_object__load_skeleton(programs->skeleton);

	err = err ?: list_processes(programs, plan);
	err = err ?: map_counters(programs);
	return err ? requirements_explain(err) : MET;
}

static struct finding attach(struct programs *programs, const struct plan *plan, enum hook hook)
{
	const struct tracepoint *tracepoint = plan_tracepoint(plan, programs->path, hook);
	const struct attach_path *path = path_of(programs, hook);
	struct finding found;
	int error;

	programs->links[hook] = path->attach(programs, hook, tracepoint);
	if (programs->links[hook])
		return MET;
	error = errno;
	if (error == ENOENT && hook >= FIRST_UNTYPED_HOOK)
		return do_without(tracepoint, hook);
	found = path->explain_attach ? path->explain_attach(error) : MET;
	if (!found.is_met)
		return found;
	return unmet(
		"cannot attach to KVM's tracepoints (%s); see that KVM is still loaded and no security policy forbids it, or run with --verbose",
		strerror(error));
}

static struct finding start_ticks(struct programs *programs)
{
	const int err = ticker_start(&programs->ticker, programs->hooks[HOOK_TICK], TICK_NS);

	if (!err)
		return MET;
	return unmet(
		"cannot start the sampling timer (%s); it takes perf events on every CPU, so run with sudo, or use 'profile' without --cycles",
		strerror(-err));
}

static struct finding try_path(struct programs *programs, const struct plan *plan)
{
	struct finding found = plan_examine(plan, programs->path);

	if (found.is_met)
		found = programs->path->open(programs, plan->backend);
	if (found.is_met)
		configure(programs, plan);
	for (enum hook hook = 0; hook < NR_HOOKS && found.is_met; hook++)
		found = aim(programs, plan, hook);
	if (found.is_met)
		found = load(programs, plan);
	for (enum hook hook = 0; hook < NR_HOOKS && found.is_met; hook++)
		if (programs->hooks[hook])
			found = hook == HOOK_TICK ? start_ticks(programs) :
						    attach(programs, plan, hook);
	return found;
}

/* No version number tells what a kernel can do, as distributions backport. So we try. */
int programs_start(struct programs *programs, const struct plan *plan)
{
	struct finding earlier = {};
	struct finding found = {};

	libbpf_set_print(plan->is_verbose ? print_libbpf_log : NULL);
	for (const struct attach_path *const *path = attach_paths; *path; path++) {
		if (plan->path && plan->path != *path)
			continue;
		earlier = found;
		*programs = (struct programs){ .path = *path, .passed_over = earlier };
		found = try_path(programs, plan);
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

/* The entry programs do the counting, and the marks heed the flag. All else can go later. */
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
	ticker_stop(&programs->ticker);
	if (programs->counters)
		munmap(programs->counters, programs->nr_counters * sizeof(*programs->counters));
	if (programs->path)
		programs->path->close(programs);
	*programs = (struct programs){};
}

size_t programs_mapped_bytes(const struct programs *programs)
{
	return programs->nr_counters * sizeof(*programs->counters) +
	       programs->nr_slots * sizeof(*programs->slots);
}

uint64_t programs_misses(const struct programs *programs, enum hook hook)
{
	struct bpf_prog_info info = {};
	uint32_t size = sizeof(info);

	if (programs->hooks[hook])
		bpf_obj_get_info_by_fd(bpf_program__fd(programs->hooks[hook]), &info, &size);
	return info.recursion_misses;
}
