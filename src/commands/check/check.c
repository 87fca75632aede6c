// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Goes through the requirements, then proves them: it attaches, and watches for a moment. */
#include <poll.h>

#include "src/base/log.h"
#include "src/collector/collector.h"
#include "src/collector/limits.h"
#include "src/collector/path.h"
#include "src/collector/requirements.h"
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
static const struct attach_path *check_programs(const struct options *options,
						const struct backend *backend)
{
	struct plan plan = plan_for_exits(backend);
	FILE *stream = options->output.stream;
	const struct attach_path *path = NULL;
	struct collector *collector;
	bool do_start;

	plan.path = options->path;
	plan.max_rows = options->max_rows;
	plan.is_verbose = options->is_verbose;
	do_start = !collector_new(&plan, &collector);
	print_finding(stream, "programs", do_start,
		      do_start ? "load and attach" : "do not start, for the reason above");
	if (do_start && check_tracepoints(stream, collector)) {
		print_limits(stream, collector_programs(collector), backend);
		path = collector_programs(collector)->path;
	}
	collector_free(collector);
	return path;
}

static int check_run(const struct options *options)
{
	const struct backend *backend = host_backend(arch_native());
	FILE *stream = options->output.stream;
	const struct attach_path *path = check_requirements(stream, backend) ?
						 check_programs(options, backend) :
						 NULL;
	int err;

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
	.examples = "  sudo kvmstat-bpf check\n",
	.sections = SECTION_KERNEL | SECTION_GENERAL,
	.run = check_run,
};
