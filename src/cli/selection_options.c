// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The options that say which exits to measure. Each adds to what was given before. */
#include "src/cli/options.h"

#include <stdlib.h>
#include <string.h>

#include "src/base/log.h"
#include "src/base/number.h"

enum { MAX_PID = 4 * 1024 * 1024 };

typedef int item_adder(struct options *options, char *item);

/* Empty items reach @add as well: "-p $UNSET" must not come to mean every VM. */
static int add_items(struct options *options, const char *list, item_adder *add)
{
	char *copy = strdup(list);
	char *rest = copy;
	char *item;
	int err = 0;

	if (!copy)
		return fail_no_memory();
	while (!err && (item = strsep(&rest, ",")))
		err = add(options, item);
	free(copy);
	return err;
}

static int add_pid(struct options *options, char *item)
{
	uint64_t pid;

	if (!number_parse(item, &pid) || !pid || pid > MAX_PID)
		return fail_usage(
			"-p: '%s' is not a pid; give numbers such as 4711,4712, or a name with --vm",
			item);
	return id_list_add(&options->view.selection.pids,
			   (struct id_range){ (uint32_t)pid, (uint32_t)pid });
}

static int add_vcpus(struct options *options, char *item)
{
	char *dash = strchr(item, '-');
	uint64_t first;
	uint64_t last;
	bool is_valid;

	if (dash)
		*dash = '\0';
	is_valid = number_parse(item, &first) && number_parse(dash ? dash + 1 : item, &last) &&
		   first <= last && last <= INT32_MAX;
	if (dash)
		*dash = '-';
	if (!is_valid)
		return fail_usage(
			"--vcpu: '%s' is not a vCPU id or a range; give a list such as 0,2,4-7",
			item);
	return id_list_add(&options->view.selection.vcpus,
			   (struct id_range){ (uint32_t)first, (uint32_t)last });
}

static int add_reason(struct options *options, char *item)
{
	if (!*item)
		return fail_usage("--reason: a name is empty; give a list such as hlt,cpuid");
	return name_list_add(&options->view.selection.reasons, item);
}

static int add_event(struct options *options, char *item)
{
	return selection_add_event(&options->view.selection, item);
}

static int choose_pids(struct options *options, const char *value)
{
	return add_items(options, value, add_pid);
}

static int choose_vcpus(struct options *options, const char *value)
{
	return add_items(options, value, add_vcpus);
}

static int choose_reasons(struct options *options, const char *value)
{
	return add_items(options, value, add_reason);
}

/* Not a list, as a name may hold a comma. */
static int choose_vm(struct options *options, const char *value)
{
	if (!*value)
		return fail_usage("--vm: the name is empty; 'kvmstat-bpf list' shows the names");
	return name_list_add(&options->view.selection.vm_names, value);
}

static int choose_cgroup(struct options *options, const char *value)
{
	return selection_add_cgroup(&options->view.selection, value);
}

static int choose_events(struct options *options, const char *value)
{
	return add_items(options, value, add_event);
}

#define VALUE(name, setter) OPTION_VALUE(name, struct options, setter)
#define SWITCH(member) OPTION_SWITCH(struct options, member)

const struct option_spec option_event = { "event", 0, SECTION_WHICH,
					  "vmexit (the default), or a list such as mmio,msr,irq",
					  VALUE("EVENT[,...]", choose_events) };

const struct option_spec option_whole_exit = { "whole-exit", 0, SECTION_WHICH,
					       "time events from exit to entry, and add ioeventfds",
					       SWITCH(view.selection.times_whole_exits) };

const struct option_spec option_all = { "all", 'a', SECTION_WHICH,
					"every VM, even if it starts later (the default)",
					SWITCH(view.selection.wants_all_vms) };

const struct option_spec option_pid = { "pid", 'p', SECTION_WHICH,
					"the VMs of these processes, until the last one ends",
					VALUE("PID[,PID...]", choose_pids) };

const struct option_spec option_vm = { "vm", 0, SECTION_WHICH,
				       "VMs of this name, id or UUID; may be repeated",
				       VALUE("NAME", choose_vm) };

const struct option_spec option_cgroup = { "cgroup", 0, SECTION_WHICH,
					   "VMs in this cgroup or below it; may be repeated",
					   VALUE("PATH", choose_cgroup) };

const struct option_spec option_vcpu = { "vcpu", 0, SECTION_WHICH,
					 "only these vCPU ids, such as 0,2,4-7",
					 VALUE("LIST", choose_vcpus) };

const struct option_spec option_reason = { "reason", 0, SECTION_WHICH,
					   "only these exit reasons, by name or by code",
					   VALUE("LIST", choose_reasons) };

const struct option_spec option_no_idle = { "no-idle", 0, SECTION_WHICH,
					    "leave out halts, whose time is the guest's choice",
					    SWITCH(view.selection.omits_idle) };
