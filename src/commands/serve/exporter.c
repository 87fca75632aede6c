// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/serve/exporter.h"

#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "src/base/array.h"
#include "src/base/clock.h"
#include "src/base/file.h"
#include "src/base/log.h"
#include "src/collector/path.h"
#include "src/commands/serve/metrics.h"

enum { NO_KVM = SOURCE_SILENT + 1 };

static const struct health healths[] = {
	[SOURCE_COUNTING] = { "counting", "exits are being counted", .is_well = true },
	[SOURCE_WAITING] = { "waiting", "no vCPU to measure has run yet", .is_well = true },
	[SOURCE_SILENT] = { "silent", SILENT_TRACEPOINTS },
	[NO_KVM] = { "no_kvm", "waiting for KVM to be loaded" },
};

void exporter_init(struct exporter *exporter, const struct options *options)
{
	*exporter = (struct exporter){
		.spec = options->view,
		.output = &options->output,
		.ledger.spec = &exporter->spec,
		.nr_bounds = options->nr_bounds ?: DEFAULT_BOUNDS,
		.due_ns = NEVER,
	};
	exporter->spec.grouping = MAX(options->view.grouping, BY_VM);
}

void exporter_free(struct exporter *exporter)
{
	ledger_free(&exporter->ledger);
}

static int catch_up(struct exporter *exporter)
{
	struct snapshot news[NR_EVENT_KINDS] = {};
	size_t nr_events;
	int err;

	if (!exporter->collector)
		return 0;
	nr_events = collector_plan(exporter->collector)->nr_events;
	err = collector_take(exporter->collector, news);
	err = err ?: ledger_add(&exporter->ledger, news, nr_events);
	exporter->state = news[0].state;
	exporter->due_ns = collector_due_ns(exporter->collector);
	for (size_t i = 0; i < nr_events; i++)
		snapshot_free(&news[i]);
	return err;
}

int exporter_start(struct exporter *exporter, struct collector *collector,
		   const struct backend *backend)
{
	exporter->collector = collector;
	exporter->backend = backend;
	collector_reduce_to(collector, &exporter->spec);
	/* Every bound is the start of an octave, or of an even part of one. */
	collector_join_buckets(collector,
			       MIN(MAX_BOUNDS / exporter->nr_bounds, BUCKETS_PER_OCTAVE));
	return catch_up(exporter);
}

/* The collector holds on to ended VMs until we take them, so we do even if nobody scrapes. */
int exporter_tend(struct exporter *exporter)
{
	if (monotonic_ns() >= exporter->due_ns)
		return catch_up(exporter);
	return collector_tend(exporter->collector);
}

static const struct health *health_of(const struct exporter *exporter)
{
	return &healths[exporter->collector ? exporter->state : NO_KVM];
}

int exporter_examine(struct exporter *exporter, const struct health **health)
{
	/* Counting is for good, and until then there are no rows to read. */
	const int err = exporter->state == SOURCE_COUNTING ? 0 : catch_up(exporter);

	*health = health_of(exporter);
	return err;
}

static void expose_labelled(const struct exposition *out, const char *name, const char *value,
			    uint64_t number)
{
	struct labels labels = {};

	labels_add(&labels, name, value);
	expose_number(out, &labels, number);
}

static void label_events(struct labels *labels, const struct plan *plan)
{
	char names[160] = "";

	for (size_t i = 0; i < plan->nr_events; i++)
		snprintf(names + strlen(names), sizeof(names) - strlen(names), "%s%s", i ? "," : "",
			 plan->events[i]->name);
	labels_add(labels, "event", names);
}

static void expose_state(struct exposition *out, const struct exporter *exporter)
{
	struct labels labels = {};

	labels_add(&labels, "version", VERSION);
	if (exporter->collector) {
		labels_add(&labels, "module", exporter->backend->module);
		labels_add(&labels, "attach", collector_programs(exporter->collector)->path->name);
		label_events(&labels, collector_plan(exporter->collector));
	}
	expose_family(out, "kvmstat_info", "gauge", "What is measured, and how.");
	expose_number(out, &labels, 1);

	expose_family(out, "kvmstat_state", "gauge", "1 for the state that the exporter is in.");
	for (const struct health *each = healths; each < healths + ARRAY_SIZE(healths); each++)
		expose_labelled(out, "state", each->state, each == health_of(exporter));
}

static void expose_fill(struct exposition *out, struct collector_fill fill)
{
	expose_family(out, "kvmstat_map_entries", "gauge", "Entries in use in a BPF map.");
	expose_labelled(out, "map", "rows", fill.rows);
	expose_labelled(out, "map", "vcpus", fill.vcpus);
	if (fill.max_keyed_rows)
		expose_labelled(out, "map", "keyed_rows", fill.keyed_rows);
	expose_family(out, "kvmstat_map_max_entries", "gauge",
		      "Entries that a BPF map has room for.");
	expose_labelled(out, "map", "rows", fill.max_rows);
	expose_labelled(out, "map", "vcpus", fill.max_vcpus);
	if (fill.max_keyed_rows)
		expose_labelled(out, "map", "keyed_rows", fill.max_keyed_rows);
}

static uint64_t resident_bytes(const struct collector *collector)
{
	const size_t mapped = collector ? programs_mapped_bytes(collector_programs(collector)) : 0;
	char pages[128];
	uint64_t bytes;
	char *second;

	file_read(pages, sizeof(pages), "/proc/self/statm");
	strtoull(pages, &second, 10);
	bytes = strtoull(second, NULL, 10) * (uint64_t)getpagesize();
	return bytes - MIN(bytes, mapped);
}

/* Not as process_*: in a textfile, those would clash with node_exporter's own. */
static void expose_cost(struct exposition *out, const struct collector *collector)
{
	const struct labels none = {};

	expose_family(out, "kvmstat_cpu_seconds_total", "counter",
		      "CPU time of the exporter, without that of its BPF programs.");
	expose_seconds(out, &none, clock_ns(CLOCK_PROCESS_CPUTIME_ID));
	expose_family(out, "kvmstat_resident_memory_bytes", "gauge",
		      "Memory of the exporter, without that of its BPF maps.");
	expose_number(out, &none, resident_bytes(collector));
}

static void expose_all(const struct exporter *exporter, FILE *stream)
{
	struct exposition out;

	exposition_init(&out, stream, exporter->nr_bounds);
	metrics_expose(&out, &exporter->ledger, exporter->output);
	expose_state(&out, exporter);
	if (exporter->collector)
		expose_fill(&out, collector_fill(exporter->collector));
	expose_cost(&out, exporter->collector);
}

int exporter_render(struct exporter *exporter, char **text, size_t *size)
{
	const int err = catch_up(exporter);
	bool is_cut_short;
	FILE *stream;

	*text = NULL;
	if (err)
		return err;
	stream = open_memstream(text, size);
	if (!stream)
		return fail_no_memory();
	expose_all(exporter, stream);
	is_cut_short = ferror(stream);
	return fclose(stream) || is_cut_short ? fail_no_memory() : 0;
}
