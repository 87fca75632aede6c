// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/model/selection.h"

#include <stdio.h>
#include <string.h>

#include "src/base/cgroup_path.h"
#include "src/base/log.h"
#include "src/base/macros.h"
#include "src/base/number.h"
#include "src/base/text.h"

void selection_free(struct selection *selection)
{
	free(selection->pids.ranges);
	free(selection->vcpus.ranges);
	free(selection->vm_names.names);
	free(selection->cgroups.names);
	free(selection->reasons.names);
	*selection = (struct selection){};
}

static bool id_list_has(const struct id_list *list, uint32_t id)
{
	for (size_t i = 0; i < list->nr_ranges; i++)
		if (id >= list->ranges[i].first && id <= list->ranges[i].last)
			return true;
	return false;
}

int id_list_add(struct id_list *list, struct id_range range)
{
	struct id_range *added;

	if (range.first == range.last && id_list_has(list, range.first))
		return 0;
	added = array_push(list->ranges, list->nr_ranges);
	if (!added)
		return fail_no_memory();
	*added = range;
	return 0;
}

static int add_truncated(struct name_list *list, const char *text, size_t size)
{
	char(*added)[VM_LABEL_SIZE] = array_push(list->names, list->nr_names);

	if (!added)
		return fail_no_memory();
	printable_copy(*added, size, text);
	return 0;
}

int name_list_add(struct name_list *list, const char *name)
{
	return add_truncated(list, name, VM_NAME_SIZE);
}

int selection_add_cgroup(struct selection *selection, const char *path)
{
	/* Too short for a path that was truncated to fit a VM's label, so it cannot match one. */
	char parsed[VM_LABEL_SIZE - sizeof("\\xNN")];
	const char *fault = cgroup_path_parse(parsed, sizeof(parsed), path,
					      cgroup_mount_is_split());

	if (!fault)
		return add_truncated(&selection->cgroups, parsed, sizeof(parsed));
	printable_copy(parsed, sizeof(parsed), path);
	return fail_usage(
		"--cgroup: '%s' %s; give a path such as /machine.slice, as 'kvmstat-bpf list' shows it",
		parsed, fault);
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

int selection_check_events(const struct selection *selection, const struct backend *backend,
			   const char *whose)
{
	for (size_t i = 0; i < selection->nr_event_names; i++)
		if (!event_find(backend, selection->event_names[i]))
			return fail_unknown_event(backend, whose, selection->event_names[i]);
	return 0;
}

/* Searches every architecture, as a file may have been recorded on any of them. */
static const struct event *find_anywhere(const char *name)
{
	const struct event *event = event_find(arch_native()->backends[0], name);

	for (const struct arch *const *arch = arches; *arch && !event; arch++)
		event = event_find((*arch)->backends[0], name);
	return event;
}

int selection_add_event(struct selection *selection, const char *name)
{
	const struct event *event = find_anywhere(name);

	if (!event)
		return fail_unknown_event(arch_native()->backends[0], ARCH_NAME, name);
	for (size_t i = 0; i < selection->nr_event_names; i++)
		if (find_anywhere(selection->event_names[i])->kind == event->kind)
			return 0;
	/* POWER has both "hcall" and "hypercall", and reports under the name that was given. */
	selection->event_names[selection->nr_event_names++] = strcmp(name, "hcall") ? event->name :
										      "hcall";
	return 0;
}

size_t selection_nr_events(const struct selection *selection)
{
	return selection->nr_event_names ?: 1;
}

const struct event *selection_event(const struct selection *selection,
				    const struct backend *backend, size_t index)
{
	return selection->nr_event_names ? event_find(backend, selection->event_names[index]) :
					   backend->events[0];
}

bool vm_matches_name(const struct vm *vm, const char *name)
{
	return !strcmp(vm->name, name) || !strcmp(vm->labels[VM_MANAGER_ID], name) ||
	       !strcasecmp(vm->labels[VM_UUID], name);
}

bool vm_is_in_cgroup(const struct vm *vm, const char *path)
{
	for (const char *line = vm->cgroups; *line; line += strcspn(line, "\n") + 1)
		if (cgroup_path_is_within(line, path))
			return true;
	/* vm->cgroups may have had no room for the VM's main cgroup. */
	return cgroup_path_is_within(vm->labels[VM_CGROUP], path);
}

static bool passes_filter(const struct vm *vm, const struct name_list *list,
			  bool (*matches)(const struct vm *vm, const char *text))
{
	for (size_t i = 0; i < list->nr_names; i++)
		if (matches(vm, list->names[i]))
			return true;
	return !list->nr_names;
}

bool selection_has_vm(const struct selection *selection, const struct vm *vm)
{
	return (!selection->pids.nr_ranges || selection->follows_children ||
		id_list_has(&selection->pids, (uint32_t)vm->pid)) &&
	       passes_filter(vm, &selection->vm_names, vm_matches_name) &&
	       passes_filter(vm, &selection->cgroups, vm_is_in_cgroup);
}

bool selection_has_vcpu(const struct selection *selection, uint32_t vcpu)
{
	return !selection->vcpus.nr_ranges || id_list_has(&selection->vcpus, vcpu);
}

bool selection_has(const struct selection *selection, const struct vm *vm, uint32_t vcpu)
{
	return (!vm || selection_has_vm(selection, vm)) &&
	       (vcpu == ALL_VCPUS || selection_has_vcpu(selection, vcpu));
}

/* Parses a code: a plain number, or "UNKNOWN(number)" as a report prints it. */
static bool parse_code(const char *word, uint64_t *code)
{
	const size_t prefix = strlen(REASON_UNKNOWN "(");
	const size_t length = strlen(word);
	char digits[REASON_NAME_SIZE];

	if (strncasecmp(word, REASON_UNKNOWN "(", prefix) != 0 || word[length - 1] != ')')
		return number_parse_c(word, code);
	snprintf(digits, sizeof(digits), "%.*s", (int)(length - prefix - 1), word + prefix);
	return number_parse(digits, code);
}

/* "0x40200000:W" will do for "0x40200000+2M:W". */
static bool names_region(const char *word, const char *name)
{
	const char *size = strstr(name, "+2M:");

	return size && !strncasecmp(word, name, (size_t)(size - name)) &&
	       !strcasecmp(word + (size - name), size + strlen("+2M"));
}

static bool lists_reason(const struct name_list *list, struct reason reason)
{
	for (size_t i = 0; i < list->nr_names; i++) {
		const char *word = list->names[i];
		uint64_t code;

		if (!strcasecmp(word, reason.name) || !strcasecmp(word, reason.description ?: ""))
			return true;
		if (parse_code(word, &code) && code == reason.code && !reason.is_other)
			return true;
		if (names_region(word, reason.name))
			return true;
	}
	return false;
}

bool selection_has_reason(const struct selection *selection, const struct event *event,
			  uint64_t raw)
{
	const struct name_list *list = &selection->reasons;

	if (selection->omits_idle && reason_decode(event, raw).is_idle)
		return false;
	return !list->nr_names || lists_reason(list, reason_decode(event, raw)) ||
	       lists_reason(list, reason_decode(event, reason_coarse(event, raw)));
}

static int fail_unknown_reason(const char *word, const struct event *event,
			       const char *backend_name)
{
	const char *noun = event->kind == EVENT_VMEXIT ? "exit" : event->name;
	char similar[160] = "";

	for (size_t i = 0; i < event->reasons.nr_names; i++) {
		const char *name = event->reasons.names[i].name;
		const size_t used = strlen(similar);

		if ((strcasestr(name, word) || !strncasecmp(word, name, strlen(name))) &&
		    used + strlen(name) + strlen(", ") < sizeof(similar))
			snprintf(similar + used, sizeof(similar) - used, "%s%s", used ? ", " : "",
				 name);
	}
	if (similar[0])
		return fail_usage("--reason: %s has no %s '%s'; try %s", backend_name, noun, word,
				  similar);
	return fail_usage(
		"--reason: %s has no %s '%s'; use a name as the report prints it, or a code",
		backend_name, noun, word);
}

static bool is_reason_of_any(const char *word, const struct event *const *events, size_t nr_events)
{
	uint64_t code;

	for (size_t i = 0; i < nr_events; i++)
		if (parse_code(word, &code) ? code <= (events[i]->code_mask ?: KEY_CODE_MASK) :
					      reason_may_be(events[i], word))
			return true;
	return false;
}

const char *selection_unknown_reason(const struct selection *selection,
				     const struct event *const *events, size_t nr_events)
{
	for (size_t i = 0; i < selection->reasons.nr_names; i++)
		if (!is_reason_of_any(selection->reasons.names[i], events, nr_events))
			return selection->reasons.names[i];
	return NULL;
}

int selection_check_reasons(const struct selection *selection, const struct event *const *events,
			    size_t nr_events, const char *backend_name)
{
	const char *word = selection_unknown_reason(selection, events, nr_events);

	return word ? fail_unknown_reason(word, events[0], backend_name) : 0;
}
