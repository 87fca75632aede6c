// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/collector/programs.h"

#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "src/base/log.h"
#include "src/base/macros.h"
#include "src/collector/extended.h"
#include "src/collector/priority.h"
#include "src/host/host.h"

const struct attach_mode *const attach_modes[] = { &attach_raw, &attach_classic, NULL };

static int print_libbpf_log(enum libbpf_print_level level, const char *format, va_list args)
{
	return vfprintf(stderr, format, args);
}

struct bpf_map *programs_map(const struct programs *programs, const char *name)
{
	struct bpf_map *map = bpf_object__find_map_by_name(*programs->skeleton->obj, name);

	return map && bpf_map__autocreate(map) ? map : NULL;
}

static void size_map(const struct programs *programs, const char *name, uint32_t nr_entries)
{
	struct bpf_map *map = programs_map(programs, name);

	if (nr_entries)
		bpf_map__set_max_entries(map, nr_entries);
	else
		bpf_map__set_autocreate(map, false);
}

static void size_maps(const struct programs *programs, const struct plan *plan)
{
	struct map_sizes sizes;

	size_map(programs, "rows", plan_max_rows(plan));
	size_map(programs, "counters", plan_max_rows(plan));
	size_map(programs, "free_exit_rows", plan_max_rows(plan));
	size_map(programs, "new_vcpus", (uint32_t)getpagesize());
	size_map(programs, "listed", (uint32_t)MAX(plan->nr_listed, 1));
	if (!programs->extended)
		return;
	sizes = extended_map_sizes(plan, programs->extended);
	for (const struct map_size *size = sizes.maps; size->name; size++)
		size_map(programs, size->name, size->nr_entries);
}

static void configure(struct programs *programs, const struct plan *plan)
{
	struct bpf_program *program;

	*programs->config = plan_config(plan);
	if (programs->extended)
		*programs->extended = extended_config_of(plan, programs->mode->is_raw);
	bucket_table_fill(&programs->control->bucket_table);
	size_maps(programs, plan);

	programs->rows = programs_map(programs, "rows");
	programs->vcpus = programs_map(programs, "vcpus");
	programs->new_vcpus = programs_map(programs, "new_vcpus");
	programs->drops = programs_map(programs, "drops");
	programs->free_rows[POOL_EXITS] = programs_map(programs, "free_exit_rows");
	programs->free_rows[POOL_KEYED] = programs_map(programs, "free_keyed_rows");
	programs->find_vcpus = bpf_object__find_program_by_name(*programs->skeleton->obj,
								"kvmstat_find_vcpus");
	programs->probe_vcpu = bpf_object__find_program_by_name(*programs->skeleton->obj,
								"kvmstat_probe_vcpu");

	/* set_target() turns on the programs that the plan needs. */
	bpf_object__for_each_program(program, *programs->skeleton->obj)
		bpf_program__set_autoload(program, programs->mode->find_vcpus &&
							   (program == programs->find_vcpus ||
							    program == programs->probe_vcpu));
}

static struct bpf_program *find_program(const struct programs *programs, const char *prefix,
					enum hook hook)
{
	char name[64];

	snprintf(name, sizeof(name), "%s%s", prefix, hook_infos[hook].name);
	return bpf_object__find_program_by_name(*programs->skeleton->obj, name);
}

/* A program that takes a trace record is attached the classic way, in either mode. */
static const struct attach_mode *mode_of(const struct programs *programs, enum hook hook)
{
	return hook_infos[hook].context == CONTEXT_RECORD ? &attach_classic : programs->mode;
}

static struct check_result check_missing(const struct plan *plan,
					 const struct tracepoint *tracepoint, enum hook hook)
{
	if (tracepoint->is_optional)
		return MET;
	return unmet("this kernel lacks the tracepoint %s:%s; boot a newer one, %s",
		     tracepoint->system, tracepoint->name,
		     tracepoint == &plan->exits->hooks[hook] ? "built with CONFIG_BPF_EVENTS=y" :
							       "or leave its event out of --event");
}

static struct check_result set_target(struct programs *programs, const struct plan *plan,
				      enum hook hook)
{
	const struct tracepoint *tracepoint = plan_tracepoint(plan, programs->mode->is_raw, hook);
	struct check_result result = MET;
	bool is_missing = false;

	if (!tracepoint)
		return MET;
	programs->hooks[hook] = find_program(programs, "kvmstat_extended_", hook) ?:
					find_program(programs, "kvmstat_", hook);
	if (hook_infos[hook].context != CONTEXT_TIMER && hook_infos[hook].context != CONTEXT_KPROBE)
		result =
			mode_of(programs, hook)->set_target(programs, hook, tracepoint, &is_missing);
	if (is_missing) {
		programs->hooks[hook] = NULL;
		return check_missing(plan, tracepoint, hook);
	}
	bpf_program__set_autoload(programs->hooks[hook], true);
	return result;
}

static int list_processes(const struct programs *programs, const struct plan *plan)
{
	const struct bpf_map *listed = programs_map(programs, "listed");
	int err = 0;

	for (size_t i = 0; i < plan->nr_listed && !err; i++) {
		const struct process_id *id = &plan->listed[i];

		err = bpf_map__update_elem(listed, &id->pid, sizeof(id->pid), &id->start_ticks,
					   sizeof(id->start_ticks), BPF_ANY);
	}
	return err;
}

/* Returns NULL and sets errno if it fails. */
static void *map_into_memory(const struct bpf_map *map)
{
	void *values = mmap(NULL, (size_t)bpf_map__max_entries(map) * bpf_map__value_size(map),
			    PROT_READ | PROT_WRITE, MAP_SHARED, bpf_map__fd(map), 0);

	return values == MAP_FAILED ? NULL : values;
}

static int map_arrays(struct programs *programs)
{
	const struct bpf_map *counters = programs_map(programs, "counters");
	const struct bpf_map *states = programs_map(programs, "breakdown_states");

	programs->nr_counters = bpf_map__max_entries(counters);
	programs->counters = map_into_memory(counters);
	if (!programs->counters)
		return -errno;
	programs->breakdown_states = states ? map_into_memory(states) : NULL;
	return states && !programs->breakdown_states ? -errno : 0;
}

static struct check_result load(struct programs *programs, const struct plan *plan)
{
	int err = bpf_object__load_skeleton(programs->skeleton);

	err = err ?: list_processes(programs, plan);
	err = err ?: map_arrays(programs);
	return err ? requirements_explain(err) : MET;
}

static struct check_result attach(struct programs *programs, const struct plan *plan,
				  enum hook hook)
{
	const struct tracepoint *tracepoint = plan_tracepoint(plan, programs->mode->is_raw, hook);
	const struct attach_mode *mode = mode_of(programs, hook);
	struct check_result result;
	int error;

	if (hook_infos[hook].context == CONTEXT_TIMER)
		return attach_timer(programs);
	programs->links[hook] = mode->attach(programs, hook, tracepoint);
	if (programs->links[hook])
		return MET;
	error = errno;
	if (hook_infos[hook].context == CONTEXT_KPROBE)
		return unmet("cannot put a kprobe on %s (%s); it takes CONFIG_KPROBE_EVENTS=y",
			     tracepoint->name, strerror(error));
	result = mode->explain_attach ? mode->explain_attach(error) : MET;
	if (!result.is_met)
		return result;
	return unmet(
		"cannot attach to KVM's tracepoints (%s); see that KVM is still loaded and no security policy forbids it, or run with --verbose",
		strerror(error));
}

/*
 * Programs that share a tracepoint run in the order in which they were attached. The exit's
 * information is saved before its clock starts, and the other hooks need the exit's reason.
 */
enum attach_stage { BEFORE_EXIT, AT_EXIT, AFTER_EXIT, NR_ATTACH_STAGES };

static enum attach_stage stage_of(enum hook hook)
{
	if (hook_infos[hook].role == ROLE_EXIT_INFO)
		return BEFORE_EXIT;
	return hook_infos[hook].role == ROLE_EXIT ? AT_EXIT : AFTER_EXIT;
}

static void free_btfs(struct programs *programs)
{
	for (size_t i = ARRAY_SIZE(programs->btfs); i--;) {
		btf__free(programs->btfs[i]);
		programs->btfs[i] = NULL;
	}
}

static struct check_result try_mode(struct programs *programs, const struct plan *plan)
{
	struct check_result result = plan_check(plan, programs->mode->is_raw);

	if (result.is_met)
		result = programs->mode->open(programs, plan->backend, plan_is_extended(plan));
	if (result.is_met)
		configure(programs, plan);
	for (enum hook hook = 0; hook < NR_HOOKS && result.is_met; hook++)
		result = set_target(programs, plan, hook);
	free_btfs(programs);
	if (result.is_met)
		result = load(programs, plan);
	for (enum attach_stage stage = 0; stage < NR_ATTACH_STAGES; stage++)
		for (enum hook hook = 0; hook < NR_HOOKS && result.is_met; hook++)
			if (programs->hooks[hook] && stage_of(hook) == stage)
				result = attach(programs, plan, hook);
	return result;
}

/* No version number tells what a kernel can do, as distributions backport. So we try each mode. */
int programs_start(struct programs *programs, struct plan *plan)
{
	const char *wanted = plan->source.attach_mode;
	const uint64_t kvm_instance = host_kvm_instance();
	struct check_result earlier = {};
	struct check_result files;
	struct check_result result = {};

	libbpf_set_print(plan->source.is_verbose ? print_libbpf_log : NULL);
	for (const struct attach_mode *const *mode = attach_modes; *mode; mode++) {
		if (wanted && strcmp(wanted, (*mode)->name) != 0)
			continue;
		earlier = result;
		*programs = (struct programs){ .mode = *mode, .fallback_cause = earlier };
		plan_fit_to_mode(plan, (*mode)->is_raw);
		result = try_mode(programs, plan);
		/* These two make any step fail, and with an error that points elsewhere. */
		files = requirements_check_files();
		if (result.is_met && files.is_met)
			return 0;
		programs_free(programs);
		if (!files.is_met)
			return fail(-EMFILE, "%s", files.text);
		if (host_kvm_instance() != kvm_instance)
			return fail(-ENODEV,
				    "KVM was unloaded while the programs were being attached");
	}
	if (!*earlier.text || !strcmp(earlier.text, result.text))
		return fail(-EOPNOTSUPP, "%s", result.text);
	return fail(-EOPNOTSUPP, "neither way to attach works. Raw: %s. Classic: %s", earlier.text,
		    result.text);
}

static void detach(struct programs *programs, enum hook hook)
{
	bpf_link__destroy(programs->links[hook]);
	programs->links[hook] = NULL;
}

/* Detaching is slow, so this detaches only the entry programs. The others heed is_stopping. */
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
	for (size_t i = 0; i < programs->nr_timer_links; i++)
		bpf_link__destroy(programs->timer_links[i]);
	free(programs->timer_links);
	if (programs->counters)
		munmap(programs->counters, programs->nr_counters * sizeof(*programs->counters));
	if (programs->breakdown_states)
		munmap(programs->breakdown_states, MAX_VCPUS * sizeof(*programs->breakdown_states));
	if (programs->skeleton)
		bpf_object__destroy_skeleton(programs->skeleton);
	free(programs->skeleton_owner);
	*programs = (struct programs){};
}

size_t programs_mapped_bytes(const struct programs *programs)
{
	return programs->nr_counters * sizeof(*programs->counters) +
	       MAX_VCPUS * (sizeof(*programs->slots) +
			    (programs->breakdown_states ? sizeof(struct breakdown_state) : 0));
}

bool programs_have_classic(const struct programs *programs)
{
	for (enum hook hook = 0; hook < NR_HOOKS; hook++)
		if (programs->hooks[hook] && (mode_of(programs, hook) == &attach_classic ||
					      hook_infos[hook].context == CONTEXT_KPROBE))
			return true;
	return false;
}

uint64_t program_misses(const struct bpf_program *program)
{
	struct bpf_prog_info info = {};
	uint32_t size = sizeof(info);

	bpf_obj_get_info_by_fd(bpf_program__fd(program), &info, &size);
	return info.recursion_misses;
}

uint64_t programs_misses(const struct programs *programs, enum hook hook)
{
	return programs->hooks[hook] ? program_misses(programs->hooks[hook]) : 0;
}

int map_batch_next(struct map_batch *batch)
{
	uint32_t count = batch->capacity;
	int err;

	if (batch->is_last)
		return 0;
	err = with_priority(bpf_map_lookup_batch(bpf_map__fd(batch->map), &batch->position,
						 &batch->position, batch->keys, batch->values,
						 &count, NULL));
	batch->is_last = err == -ENOENT;
	if (err && !batch->is_last)
		return fail_errno("read a BPF map");
	return (int)count;
}
