// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/model/selection.h"

#include <stdio.h>
#include <string.h>

#include "src/base/array.h"
#include "src/base/log.h"
#include "src/base/number.h"
#include "src/base/printable.h"

void selection_free(struct selection *selection)
{
	free(selection->pids.ranges);
	free(selection->vcpus.ranges);
	free(selection->vm_names.names);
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

int name_list_add(struct name_list *list, const char *name)
{
	char(*added)[VM_NAME_SIZE] = array_push(list->names, list->nr_names);

	if (!added)
		return fail_no_memory();
	printable_copy(*added, sizeof(*added), name);
	return 0;
}

int selection_add_cgroup(struct selection *selection, const char *path)
{
	return name_list_add(&selection->cgroups, path);
}

bool selection_has_vm(const struct selection *selection, pid_t pid, const char *name)
{
	if (selection->pids.nr_ranges && !id_list_has(&selection->pids, (uint32_t)pid))
		return false;
	for (size_t i = 0; i < selection->vm_names.nr_names; i++)
		if (!strcmp(selection->vm_names.names[i], name))
			return true;
	return !selection->vm_names.nr_names;
}

bool selection_has_vcpu(const struct selection *selection, uint32_t vcpu)
{
	return !selection->vcpus.nr_ranges || id_list_has(&selection->vcpus, vcpu);
}

/* A number, bare or as the report prints one that has no name. */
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

static bool lists_reason(const struct name_list *list, struct reason reason)
{
	for (size_t i = 0; i < list->nr_names; i++) {
		const char *word = list->names[i];
		uint64_t code;

		if (parse_code(word, &code) ? code == reason.code : !strcasecmp(word, reason.name))
			return true;
	}
	return false;
}

bool selection_has_reason(const struct selection *selection, const struct event *event,
			  uint32_t raw)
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
		return fail_usage("--reason: %s has no exit '%s'; try %s", backend_name, word,
				  similar);
	return fail_usage(
		"--reason: %s has no exit '%s'; use a name as the report prints it, or a code",
		backend_name, word);
}

int selection_check_reasons(const struct selection *selection, const struct event *event,
			    const char *backend_name)
{
	for (size_t i = 0; i < selection->reasons.nr_names; i++) {
		const char *word = selection->reasons.names[i];
		uint64_t code;

		if (parse_code(word, &code) ? code > event->code_mask : !reason_find(event, word))
			return fail_unknown_reason(word, event, backend_name);
	}
	return 0;
}
