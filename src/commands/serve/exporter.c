// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/serve/exporter.h"

#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "src/base/clock.h"
#include "src/base/file.h"
#include "src/base/log.h"
#include "src/base/macros.h"
#include "src/collector/programs.h"
#include "src/commands/serve/registry.h"

enum { NO_KVM = NR_SOURCE_STATES };

static const struct health healths[] = {
	[SOURCE_COUNTING] = { "counting", "exits are being counted", .is_well = true },
	[SOURCE_WAITING] = { "waiting", "no vCPU to measure has run yet", .is_well = true },
	[SOURCE_SILENT] = { "silent", SILENT_TRACEPOINTS },
	[NO_KVM] = { "no_kvm", "waiting for KVM to be loaded" },
};

void exporter_init(struct exporter *exporter, const struct view_spec *view,
		   const struct output *output, uint32_t nr_bounds)
{
	*exporter = (struct exporter){
		.spec = *view,
		.output = output,
		.registry.spec = &exporter->spec,
		.nr_bounds = nr_bounds,
	};
	exporter->spec.grouping = MAX(view->grouping, BY_VM);
}

void exporter_free(struct exporter *exporter)
{
	registry_free(&exporter->registry);
}

/* Each exported bound starts an octave or an equal part of one, so finer BPF buckets are no use. */
uint32_t exporter_bucket_step(const struct exporter *exporter)
{
	return MIN(MAX_BOUNDS / exporter->nr_bounds, BUCKETS_PER_OCTAVE);
}

/* Leaves what the collector would have given without --record. */
static int reduce(const struct exporter *exporter, struct interval *interval)
{
	struct counters *counters = &interval->counters;
	struct counters all = *counters;
	int err = view_reduce(&exporter->spec, interval);

	*counters = (struct counters){ .nr_dropped = all.nr_dropped };
	for (size_t i = 0; exporter->output->shows_counters && i < all.nr_items && !err; i++)
		err = view_add_counter(&exporter->spec, counters, all.items[i]);
	counters_free(&all);
	return err;
}

int exporter_add(struct exporter *exporter, struct interval *interval)
{
	int err = 0;

	exporter->state = interval->state;
	if (exporter->unrecorded)
		err = interval_add(exporter->unrecorded, interval) ?: reduce(exporter, interval);
	return err ?: registry_add(&exporter->registry, interval);
}

static int catch_up(struct exporter *exporter)
{
	struct interval interval = {};
	int err;

	if (!exporter->collector)
		return 0;
	err = collector_read(exporter->collector, &interval) ?: exporter_add(exporter, &interval);
	interval_free(&interval);
	return err;
}

int exporter_start(struct exporter *exporter, struct collector *collector)
{
	exporter->collector = collector;
	exporter->has_blind_spot = backend_has_blind_spot(collector_plan(collector)->backend);
	return catch_up(exporter);
}

static const struct health *health_of(const struct exporter *exporter)
{
	return &healths[exporter->collector ? exporter->state : NO_KVM];
}

int exporter_health(struct exporter *exporter, const struct health **health)
{
	/* The state never changes again once it is "counting". Before that, reading is cheap. */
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
		labels_add(&labels, "module", collector_plan(exporter->collector)->backend->module);
		labels_add(&labels, "attach", collector_programs(exporter->collector)->mode->name);
		label_events(&labels, collector_plan(exporter->collector));
	}
	expose_family(out, "kvmstat_info", "gauge", "What is measured, and how.");
	expose_number(out, &labels, 1);

	expose_family(out, "kvmstat_state", "gauge", "1 for the state that the exporter is in.");
	for (const struct health *each = healths; each < healths + ARRAY_SIZE(healths); each++)
		expose_labelled(out, "state", each->state, each == health_of(exporter));

	expose_family(out, "kvmstat_untraced_entries", "gauge",
		      "1 if the kernel may leave some entries untraced, which nothing can mend.");
	expose_number(out, &(struct labels){}, exporter->has_blind_spot);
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

/* Not named process_*: in a textfile, those would clash with node_exporter's own metrics. */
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
	metrics_expose(&out, &exporter->registry, exporter->output);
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
