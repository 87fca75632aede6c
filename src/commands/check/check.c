// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Goes through the requirements, then proves them: it attaches, and watches for a moment. */
#include <inttypes.h>
#include <poll.h>

#include "src/base/log.h"
#include "src/collector/collector.h"
#include "src/collector/limits.h"
#include "src/collector/path.h"
#include "src/collector/requirements.h"
#include "src/commands/check/cost.h"
#include "src/commands/check/guest.h"
#include "src/commands/command.h"
#include "src/host/host.h"

enum { WATCH_MS = 500 };

static void print_line(FILE *stream, const char *verdict, const char *name, const char *text)
{
	fprintf(stream, "%-4s  %-11s  %s\n", verdict, name, text);
	fflush(stream);
}

static bool print_finding(FILE *stream, const char *name, bool is_met, const char *text)
{
	print_line(stream, is_met ? "ok" : "FAIL", name, text);
	return is_met;
}

static bool check_requirements(FILE *stream, const struct backend *backend)
{
	bool are_met = true;

	for (const struct requirement *each = requirements; each->name; each++) {
		const struct finding found = each->examine(backend);

		are_met &= print_finding(stream, each->name, found.is_met, found.text);
	}
	return are_met;
}

static bool check_tracepoints(FILE *stream, struct collector *collector)
{
	struct pollfd first_vcpu = { .fd = collector_fd(collector), .events = POLLIN };
	struct snapshot snapshot = {};
	const char *text = "not tried: no vCPU ran while we watched";
	bool is_met;

	poll(&first_vcpu, 1, WATCH_MS);
	is_met = !collector_take(collector, &snapshot) && snapshot.state != SOURCE_SILENT;
	if (!is_met)
		text = snapshot.state == SOURCE_SILENT ? SILENT_TRACEPOINTS : "cannot be read";
	else if (collector_has_seen_vcpus(collector))
		text = "fire";
	snapshot_free(&snapshot);
	return print_finding(stream, "tracepoints", is_met, text);
}

static void print_limits(FILE *stream, const struct programs *programs,
			 const struct backend *backend)
{
	for (const struct limit *limit = limits; limit->name; limit++) {
		const struct finding found = limit->examine(programs, backend);

		if (!found.is_met)
			print_line(stream, "note", limit->name, found.text);
	}
}

/* Returns the path that works, or NULL. */
static const struct attach_path *check_programs(FILE *stream, const struct plan *plan)
{
	const struct attach_path *path = NULL;
	struct collector *collector;
	const bool do_start = !collector_new(plan, &collector);

	print_finding(stream, "programs", do_start,
		      do_start ? "load and attach" : "do not start, for the reason above");
	if (do_start && check_tracepoints(stream, collector)) {
		print_limits(stream, collector_programs(collector), plan->backend);
		path = collector_programs(collector)->path;
	}
	collector_free(collector);
	return path;
}

static bool check_cost(FILE *stream, const struct plan *plan)
{
	struct finding found;
	struct cost cost;

	if (cost_measure(*plan, &cost))
		return print_finding(stream, "cost", false, "not measured, for the reason above");
	if (cost.nr_counted != cost.nr_exits) {
		found = unmet("%" PRIu64 " of the test guest's %" PRIu64 " exits were counted; %s",
			      cost.nr_counted, cost.nr_exits, "see the notes and warnings above");
		return print_finding(stream, "counting", false, found.text);
	}
	found = finding(true, "all %" PRIu64 " %s exits of the test guest were counted",
			cost.nr_exits, guest_arch.reason);
	print_finding(stream, "counting", true, found.text);
	found = finding(
		true,
		"adds %.0f ns to an exit that takes %.0f ns alone (%.0f to %.0f ns in %d rounds)",
		cost.added_ns, cost.bare_ns, cost.least_added_ns, cost.most_added_ns,
		NR_COST_ROUNDS);
	return print_finding(stream, "cost", true, found.text);
}

/* Returns the path that works, or NULL. */
static const struct attach_path *check_host(const struct options *options)
{
	const struct backend *backend = host_backend(arch_native());
	FILE *stream = options->output.stream;
	struct plan plan;

	if (!check_requirements(stream, backend))
		return NULL;
	plan = plan_for_exits(backend);
	plan.path = options->path;
	plan.max_rows = options->max_rows;
	plan.is_verbose = options->is_verbose;
	plan.path = check_programs(stream, &plan);
	return plan.path && options->wants_cost && !check_cost(stream, &plan) ? NULL : plan.path;
}

static int check_run(const struct options *options)
{
	FILE *stream = options->output.stream;
	const struct attach_path *path;
	int err;

	if (options->wants_cost && !guest_arch.reason)
		return fail_usage("--cost has a test guest only for x86 and arm64; leave it out");
	path = check_host(options);
	if (path)
		fprintf(stream, "\nThis host can be measured, by %s tracepoints.\n", path->name);
	else
		fputs("\nThis host cannot be measured until each FAIL is put right.\n", stream);
	err = stream_flush(stream);
	return path ? err : -EOPNOTSUPP;
}

const struct command command_check = {
	.name = "check",
	.usage = "check [OPTIONS]",
	.summary = "Say whether this host can be measured, and if not, what to change.",
	.examples = "  sudo kvmstat-bpf check\n"
		    "  sudo kvmstat-bpf check --cost    what does it add to an exit here?\n",
	.sections = SECTION_CHECK | SECTION_KERNEL | SECTION_GENERAL,
	.run = check_run,
};
