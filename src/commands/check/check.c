// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Goes through the requirements, then proves them: it attaches, and watches for a moment. */
#include <inttypes.h>
#include <poll.h>

#include "src/base/file.h"
#include "src/base/log.h"
#include "src/collector/collector.h"
#include "src/collector/programs.h"
#include "src/collector/requirements.h"
#include "src/commands/check/cost.h"
#include "src/commands/commands.h"
#include "src/host/host.h"

enum { WATCH_MS = 500 };

struct check_options {
	struct options shared;
	bool wants_cost;
};

static const struct option_spec option_cost = {
	"cost", 0, SECTION_OTHER, "time a test guest's exits, with and without the tool",
	OPTION_SWITCH(struct check_options, wants_cost)
};

static void print_line(FILE *stream, const char *verdict, const char *name, const char *text)
{
	fprintf(stream, "%-4s  %-11s  %s\n", verdict, name, text);
	fflush(stream);
}

static bool print_result(FILE *stream, const char *name, bool is_met, const char *text)
{
	print_line(stream, is_met ? "ok" : "FAIL", name, text);
	return is_met;
}

static bool check_requirements(FILE *stream, const struct backend *backend)
{
	bool are_met = true;

	for (const struct requirement *each = requirements; each->name; each++) {
		const struct check_result found = each->check(backend);

		are_met &= print_result(stream, each->name, found.is_met, found.text);
	}
	return are_met;
}

static bool check_tracepoints(FILE *stream, struct collector *collector)
{
	struct pollfd first_vcpu = { .fd = collector_fd(collector), .events = POLLIN };
	struct interval interval = {};
	const char *text = "not tried: no vCPU ran while we watched";
	bool is_met;

	poll(&first_vcpu, 1, WATCH_MS);
	is_met = !collector_read(collector, &interval) && interval.state != SOURCE_SILENT;
	if (!is_met)
		text = interval.state == SOURCE_SILENT ? SILENT_TRACEPOINTS : "cannot be read";
	else if (collector_has_seen_vcpus(collector))
		text = "fire";
	interval_free(&interval);
	return print_result(stream, "tracepoints", is_met, text);
}

static void print_caveats(FILE *stream, const struct programs *programs,
			  const struct backend *backend)
{
	for (const struct caveat *caveat = caveats; caveat->name; caveat++) {
		const struct check_result found = caveat->check(programs, backend);

		if (!found.is_met)
			print_line(stream, "note", caveat->name, found.text);
	}
}

/* Returns the attach mode that works, or NULL. */
static const struct attach_mode *check_programs(FILE *stream, const struct plan *plan)
{
	const struct attach_mode *mode = NULL;
	struct collector *collector;
	const bool do_start = !collector_new(plan, &collector);

	print_result(stream, "programs", do_start,
		     do_start ? "load and attach" : "do not start, for the reason above");
	if (do_start && check_tracepoints(stream, collector)) {
		print_caveats(stream, collector_programs(collector), plan->backend);
		mode = collector_programs(collector)->mode;
	}
	collector_free(collector);
	return mode;
}

static bool check_cost(FILE *stream, const struct plan *plan)
{
	struct check_result found;
	struct cost cost;

	if (cost_measure(*plan, &cost))
		return print_result(stream, "cost", false, "not measured, for the reason above");
	if (cost.nr_counted != cost.nr_exits) {
		found = unmet("%" PRIu64 " of the test guest's %" PRIu64 " exits were counted; %s",
			      cost.nr_counted, cost.nr_exits, "see the notes and warnings above");
		return print_result(stream, "counting", false, found.text);
	}
	found = check_result(true, "all %" PRIu64 " %s exits of the test guest were counted",
			     cost.nr_exits, guest_arch.reason);
	print_result(stream, "counting", true, found.text);
	found = check_result(
		true,
		"adds %.0f ns to an exit that takes %.0f ns alone (%.0f to %.0f ns in %d rounds)",
		cost.added_ns, cost.bare_ns, cost.least_added_ns, cost.most_added_ns,
		NR_COST_ROUNDS);
	return print_result(stream, "cost", true, found.text);
}

/* Returns the attach mode that works, or NULL. */
static const struct attach_mode *check_host(const struct options *options, bool wants_cost)
{
	const struct backend *backend = host_backend(arch_native());
	FILE *stream = options->output.stream;
	const struct attach_mode *mode;
	struct plan plan;

	if (!check_requirements(stream, backend))
		return NULL;
	plan = plan_for_exits(backend);
	plan.source = options->source;
	mode = check_programs(stream, &plan);
	if (!mode || !wants_cost)
		return mode;
	plan.source.attach_mode = mode->name;
	return check_cost(stream, &plan) ? mode : NULL;
}

static int check_run(const struct options *options)
{
	const bool wants_cost =
		container_of(options, const struct check_options, shared)->wants_cost;
	FILE *stream = options->output.stream;
	const struct attach_mode *mode;
	int err;

	if (wants_cost && !guest_arch.reason)
		return fail_usage("--cost has a test guest only for x86 and arm64; leave it out");
	mode = check_host(options, wants_cost);
	if (mode)
		fprintf(stream, "\nThis host can be measured, by %s tracepoints.\n", mode->name);
	else
		fputs("\nThis host cannot be measured until each FAIL is put right.\n", stream);
	err = stream_flush(stream);
	return mode ? err : -EOPNOTSUPP;
}

const struct command command_check = {
	.name = "check",
	.usage = "check [OPTIONS]",
	.summary = "Say whether this host can be measured, and if not, what to change.",
	.examples = "  sudo kvmstat-bpf check\n"
		    "  sudo kvmstat-bpf check --cost    what does it add to an exit here?\n",
	.options = OPTIONS(&option_cost, KERNEL_OPTIONS),
	.run = check_run,
};
