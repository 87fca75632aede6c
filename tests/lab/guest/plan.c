// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "tests/lab/guest/plan.h"

#include <err.h>
#include <getopt.h>
#include <string.h>
#include <unistd.h>

#include "src/base/macros.h"
#include "tests/lab/guest/guest.h"

/* What 31 bits hold of a timer that ticks each nanosecond. */
enum { MAX_NAP_US = 2000000 };

bool plan_has_kind(const struct plan *plan, const char *name)
{
	for (char *const *kind = plan->kind_names; *kind; kind++)
		if (!strcmp(*kind, name))
			return true;
	return false;
}

bool plan_has_faults(const struct plan *plan)
{
	return plan_has_kind(plan, "fault-write") || plan_has_kind(plan, "fault-read");
}

static void parse_options(struct plan *plan, int argc, char *const *argv)
{
	long ignored;
	const struct {
		const char *name;
		int has_arg;
		long *value;
	} specs[] = {
		{ "loops", required_argument, &plan->loops },
		{ "vcpus", required_argument, &plan->vcpus },
		{ "stride", required_argument, &plan->stride },
		{ "vms", required_argument, &plan->vms },
		{ "rounds", required_argument, &plan->rounds },
		{ "delay", required_argument, &plan->delay_us },
		{ "delay-up-to", required_argument, &plan->max_delay_us },
		{ "delay-every", required_argument, &plan->delay_every },
		{ "delay-sleeps", no_argument, &plan->delay_sleeps },
		{ "fault-step", required_argument, &plan->fault_step },
		{ "late", required_argument, &plan->late_us },
		{ "irqchip", no_argument, &plan->irqchip },
		{ "nap", required_argument, &plan->nap_us },
		{ "halt-poll", required_argument, &plan->halt_poll_ns },
		{ "hop", required_argument, &plan->hop },
		{ "hold", no_argument, &plan->hold },
		{ "hold-early", no_argument, &plan->hold_early },
		{ "linger", no_argument, &plan->linger },
		{ "outlive", no_argument, &plan->outlives },
		{ "park", no_argument, &plan->parks },
		{ "log-dirty", no_argument, &plan->logs_dirty_pages },
		{ "statistics", no_argument, &plan->prints_statistics },
		{ "name", required_argument, &ignored },
		{ "id", required_argument, &ignored },
	};
	struct option options[ARRAY_SIZE(specs) + 1] = {};
	int code;

	for (int i = 0; i < (int)ARRAY_SIZE(specs); i++)
		options[i] = (struct option){ specs[i].name, specs[i].has_arg, NULL, i };
	while ((code = getopt_long_only(argc, argv, "", options, NULL)) != -1) {
		if (code == '?')
			exit(2);
		*specs[code].value = optarg ? strtol(optarg, NULL, 10) : 1;
	}
	if (plan->vcpus < 1 || plan->vms < 1 || plan->delay_every < 1)
		errx(2, "a count is below 1");
	plan->kind_names = &argv[optind];
}

/* Returns how many arguments are left. /proc still shows them all. */
static int cut_at_dashes(char **argv)
{
	int argc = 0;

	while (argv[argc] && strcmp(argv[argc], "--") != 0)
		argc++;
	argv[argc] = NULL;
	return argc;
}

static void check_faults(const struct plan *plan)
{
	if (plan->fault_step < 1 || plan->fault_step % getpagesize())
		errx(2, "--fault-step must be a multiple of the page size, %d", getpagesize());
	if (plan->loops < 1 || plan->loops > FAULT_AREA_SIZE / plan->fault_step / plan->vcpus)
		errx(2, "with this --fault-step and --vcpus, --loops must be from 1 to %ld",
		     FAULT_AREA_SIZE / plan->fault_step / plan->vcpus);
}

static void check(const struct plan *plan)
{
	if (plan_has_faults(plan))
		check_faults(plan);
	else if (plan->late_us)
		errx(2, "--late needs the kind 'fault-write' or 'fault-read'");
	if (plan->nap_us < 1 || plan->nap_us > MAX_NAP_US)
		errx(2, "--nap must be from 1 to %d", MAX_NAP_US);
	if (plan->irqchip && !platform.irqchip_create)
		errx(2, "--irqchip is for x86");
}

struct plan plan_parse(char **argv)
{
	struct plan plan = {
		.loops = 1000,
		.vcpus = 1,
		.stride = 1,
		.vms = 1,
		.rounds = 1,
		.delay_every = 1,
		.fault_step = LARGEST_PAGE_SIZE,
		.nap_us = 1000,
		.halt_poll_ns = KERNEL_DEFAULT,
	};

	parse_options(&plan, cut_at_dashes(argv), argv);
	check(&plan);
	if (platform.irqchip_create && plan_has_kind(&plan, "nap"))
		plan.irqchip = true;
	return plan;
}
