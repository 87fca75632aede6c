// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/model/filter_text.h"

#include <inttypes.h>

#include "src/base/text.h"

bool selection_names_vms(const struct selection *selection)
{
	return selection->pids.nr_ranges || selection->vm_names.nr_names ||
	       selection->cgroups.nr_names;
}

void id_list_print(FILE *stream, const struct id_list *list)
{
	for (size_t i = 0; i < list->nr_ranges; i++) {
		fprintf(stream, "%s%" PRIu32, i ? "," : "", list->ranges[i].first);
		if (list->ranges[i].last != list->ranges[i].first)
			fprintf(stream, "-%" PRIu32, list->ranges[i].last);
	}
}

static void print_names(FILE *stream, const char *lead, const struct name_list *list)
{
	for (size_t i = 0; i < list->nr_names; i++)
		fprintf(stream, "%s%s", i ? "," : lead, list->names[i]);
}

void selected_vms_print(FILE *stream, const struct selection *selection)
{
	print_names(stream, "VM(s) ", &selection->vm_names);
	if (selection->pids.nr_ranges) {
		fputs(selection->vm_names.nr_names ? " of pid(s) " : "pid(s) ", stream);
		id_list_print(stream, &selection->pids);
	} else if (!selection->vm_names.nr_names) {
		fputs("all VMs", stream);
	}
	print_names(stream, " in cgroup(s) ", &selection->cgroups);
}

static void print_vms(FILE *stream, const struct selection *selection)
{
	if (selection_names_vms(selection))
		selected_vms_print(stream, selection);
}

static void print_vcpus(FILE *stream, const struct selection *selection)
{
	id_list_print(stream, &selection->vcpus);
}

static void print_reasons(FILE *stream, const struct selection *selection)
{
	print_names(stream, "", &selection->reasons);
	if (selection->omits_idle)
		fputs(selection->reasons.nr_names ? " less halts" : "all but halts", stream);
}

/* Prints into a larger buffer first, so that printable_copy() truncates between characters. */
static void print_to_text(char text[FILTER_TEXT_SIZE], const struct selection *selection,
			  void (*print)(FILE *stream, const struct selection *selection))
{
	char whole[2 * FILTER_TEXT_SIZE] = "";
	FILE *stream = fmemopen(whole, sizeof(whole) - 1, "w");

	if (stream) {
		print(stream, selection);
		fclose(stream);
	}
	printable_copy(text, FILTER_TEXT_SIZE, whole);
}

struct filter_text filter_text_of(const struct selection *selection)
{
	struct filter_text filter_text;

	print_to_text(filter_text.vms, selection, print_vms);
	print_to_text(filter_text.vcpus, selection, print_vcpus);
	print_to_text(filter_text.reasons, selection, print_reasons);
	return filter_text;
}

static void narrow(char recorded[FILTER_TEXT_SIZE], const char *chosen)
{
	char both[3 * FILTER_TEXT_SIZE];

	if (!*chosen || !strcmp(recorded, chosen))
		return;
	snprintf(both, sizeof(both), "%s%s%s", chosen, *recorded ? " among " : "", recorded);
	printable_copy(recorded, FILTER_TEXT_SIZE, both);
}

void filter_text_narrow(struct filter_text *recorded, const struct filter_text *chosen)
{
	narrow(recorded->vms, chosen->vms);
	narrow(recorded->vcpus, chosen->vcpus);
	narrow(recorded->reasons, chosen->reasons);
}
