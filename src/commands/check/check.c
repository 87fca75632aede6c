// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Goes through the requirements, then proves them: it attaches, and watches for a moment. */
#include <poll.h>

#include "src/base/log.h"
#include "src/collector/collector.h"
#include "src/collector/requirements.h"
#include "src/commands/command.h"
#include "src/host/host.h"

enum { WATCH_MS = 500 };

static bool print_finding(FILE *stream, const char *name, bool is_met, const char *text)
{
	fprintf(stream, "%-4s  %-11s  %s\n", is_met ? "ok" : "FAIL", name, text);
	fflush(stream);
	return is_met;
}

static bool check_requirements(FILE *stream, const struct arch *arch)
{
	bool are_met = true;

	for (const struct requirement *each = requirements; each->name; each++) {
		const struct finding found = each->examine(arch);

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

static bool check_programs(const struct options *options, const struct arch *arch)
{
	const struct programs_config config = {
		.arch = arch,
		.backend = host_backend(arch),
		.max_rows = options->max_rows ?: programs_default_rows(),
		.is_verbose = options->is_verbose,
	};
	FILE *stream = options->output.stream;
	struct collector *collector;
	bool is_met = !collector_new(&config, &collector);

	print_finding(stream, "programs", is_met,
		      is_met ? "load and attach" : "do not start, for the reason above");
	is_met = is_met && check_tracepoints(stream, collector);
	collector_free(collector);
	return is_met;
}

static int check_run(const struct options *options)
{
	const struct arch *arch = arch_native();
	FILE *stream = options->output.stream;
	const bool can_measure = check_requirements(stream, arch) && check_programs(options, arch);
	int err;

	fputs(can_measure ? "\nThis host can be measured, by raw tracepoints.\n" :
			    "\nThis host cannot be measured until each FAIL is put right.\n",
	      stream);
	err = stream_flush(stream);
	return can_measure ? err : -EOPNOTSUPP;
}

const struct command command_check = {
	.name = "check",
	.usage = "check [OPTIONS]",
	.summary = "Say whether this host can be measured, and if not, what to change.",
	.examples = "  sudo kvmstat-bpf check\n",
	.sections = SECTION_KERNEL | SECTION_GENERAL,
	.run = check_run,
};
