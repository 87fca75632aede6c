// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/counters/kernel/source.h"

#include <fnmatch.h>
#include <string.h>

#include "bpf/shared/counters_layout.h"
#include "src/base/log.h"

/* Last, as it uses what the others declare. */
#include "counters.skel.h"

bool pattern_matches(const char *pattern, const char *name)
{
	char glob[128];

	for (const char *next = pattern;; next++) {
		const size_t length = strcspn(next, ",");

		snprintf(glob, sizeof(glob), "%.*s", (int)length, next);
		if (!fnmatch(glob, name, 0))
			return true;
		next += length;
		if (!*next)
			return false;
	}
}

int kernel_counters_add(const struct kernel_counters *counters, struct counters *sum,
			const struct counter *counter)
{
	if ((counter->type == COUNTER_CUMULATIVE && !counter->value && !counters->keeps_zeros) ||
	    (counters->name_pattern && !pattern_matches(counters->name_pattern, counter->name)))
		return 0;
	return view_add_counter(counters->plan->view, sum, *counter);
}

static int read_counters(struct counter_source *source, struct counters *sum)
{
	struct kernel_counters *counters = container_of(source, struct kernel_counters, source);
	const int err = counters->tracepoint_pattern ? tracepoints_read(counters, sum) :
						       statistics_read(counters, sum);

	baselines_drop_unseen(&counters->baselines);
	return err;
}

/* The programs tell which processes to measure as the collector's do, by the same map. */
static int load(struct kernel_counters *counters)
{
	const struct bpf_map *listed = programs_map(counters->programs, "listed");
	struct bpf_program *program;
	int err;

	counters->object = counters_bpf__open();
	if (!counters->object)
		return fail(-errno, "%s", requirements_explain(-errno).text);
	counters->object->rodata->config = *counters->programs->config;
	bpf_object__for_each_program(program, counters->object->obj)
		bpf_program__set_autoload(program, false);
	err = counters->tracepoint_pattern ? tracepoints_prepare(counters) :
					     statistics_prepare(counters);
	if (err)
		return err;
	err = bpf_map__reuse_fd(counters->object->maps.listed, bpf_map__fd(listed)) ?:
		      counters_bpf__load(counters->object);
	return err ? fail(err, "%s", requirements_explain(err).text) : 0;
}

static int start(struct counter_source *source, const struct plan *plan,
		 const struct programs *programs, struct vcpu_table *vcpus)
{
	struct kernel_counters *counters = container_of(source, struct kernel_counters, source);
	struct counters earlier = {};
	int err;

	/* A service starts again if KVM was unloaded. */
	kernel_counters_free(counters);
	counters->plan = plan;
	counters->programs = programs;
	counters->vcpus = vcpus;
	err = load(counters);
	if (!err && counters->tracepoint_pattern)
		err = tracepoints_attach(counters);
	/* What has been counted so far is from before our start. */
	err = err ?: read_counters(source, &earlier);
	counters_free(&earlier);
	return err;
}

struct kernel_counters kernel_counters_new(void)
{
	return (struct kernel_counters){ .source = { .start = start, .read = read_counters } };
}

void kernel_counters_free(struct kernel_counters *counters)
{
	tracepoints_free(counters);
	counters_bpf__destroy(counters->object);
	counters->object = NULL;
	baselines_free(&counters->baselines);
	stat_layout_free(&counters->layout);
}
