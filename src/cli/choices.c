// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/cli/choices.h"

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

int choose_pids(struct options *options, const char *value)
{
	return add_items(options, value, add_pid);
}

int choose_vcpus(struct options *options, const char *value)
{
	return add_items(options, value, add_vcpus);
}

int choose_reasons(struct options *options, const char *value)
{
	return add_items(options, value, add_reason);
}

/* Not a list, as a name may hold a comma. */
int choose_vm(struct options *options, const char *value)
{
	if (!*value)
		return fail_usage("--vm: the name is empty; 'kvmstat-bpf list' shows the names");
	return name_list_add(&options->view.selection.vm_names, value);
}

int choose_cgroup(struct options *options, const char *value)
{
	return selection_add_cgroup(&options->view.selection, value);
}

static int fail_unknown_event(const struct backend *backend, const char *whose, const char *name)
{
	char names[200] = "";

	for (const struct event *const *event = backend->events; *event; event++)
		snprintf(names + strlen(names), sizeof(names) - strlen(names), "%s%s",
			 !*names  ? "" :
			 event[1] ? ", " :
				    " or ",
			 (*event)->name);
	return fail_usage("--event: %s has no event '%s'; use %s", whose, name, names);
}

int options_check_events(const struct options *options, const struct backend *backend,
			 const char *whose)
{
	for (size_t i = 0; i < options->nr_events; i++)
		if (!event_find(backend, options->event_names[i]))
			return fail_unknown_event(backend, whose, options->event_names[i]);
	return 0;
}

/* A file may be from any architecture. */
static const struct event *find_anywhere(const char *name)
{
	const struct event *event = event_find(arch_native()->backends[0], name);

	for (const struct arch *const *arch = arches; *arch && !event; arch++)
		event = event_find((*arch)->backends[0], name);
	return event;
}

static int add_event(struct options *options, char *item)
{
	const struct event *event = find_anywhere(item);

	if (!event)
		return fail_unknown_event(arch_native()->backends[0], ARCH_NAME, item);
	for (size_t i = 0; i < options->nr_events; i++)
		if (find_anywhere(options->event_names[i])->kind == event->kind)
			return 0;
	/* A POWER file is reported under the name that was asked for. */
	options->event_names[options->nr_events++] = strcmp(item, "hcall") ? event->name : "hcall";
	return 0;
}

int choose_events(struct options *options, const char *value)
{
	return add_items(options, value, add_event);
}
