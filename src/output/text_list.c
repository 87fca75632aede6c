// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Prints the table of the command "list" in text. */
#include <ctype.h>
#include <inttypes.h>
#include <sys/param.h>

#include "src/base/text.h"
#include "src/output/text.h"
#include "src/output/text_table.h"

/* A label that no VM has gets no column, and has a width of 0. */
struct widths {
	int name;
	int labels[NR_VM_LABELS];
};

static struct vm_names headings(void)
{
	struct vm_names all = { .name = "NAME" };

	for (enum vm_label label = 0; label < NR_VM_LABELS; label++)
		for (size_t i = 0; vm_label_names[label][i]; i++)
			all.labels[label][i] = (char)toupper(vm_label_names[label][i]);
	return all;
}

static int widen(int width, const char *heading, const char *cell)
{
	const int needed = *cell ? MAX(text_width(heading), text_width(cell)) : 0;

	return MAX(width, needed);
}

static struct widths measure(const struct vm_list *list, const struct vm_names *heading)
{
	struct widths widths = { .name = text_width(heading->name) };

	for (size_t i = 0; i < list->nr_processes; i++) {
		const struct vm_names *names = &list->processes[i].names;

		widths.name = widen(widths.name, heading->name, names->name);
		for (enum vm_label label = 0; label < NR_VM_LABELS; label++)
			widths.labels[label] = widen(widths.labels[label], heading->labels[label],
						     names->labels[label]);
	}
	return widths;
}

/* A cell is padded only once another follows, so that no line ends in blanks. */
static void print_names(FILE *stream, const struct widths *widths, const struct vm_names *names)
{
	int padding = widths->name - text_width(names->name);

	fputs(names->name, stream);
	for (enum vm_label label = 0; label < NR_VM_LABELS; label++) {
		const char *cell = *names->labels[label] ? names->labels[label] : "-";

		if (!widths->labels[label])
			continue;
		fprintf(stream, "%*s  %s", padding, "", cell);
		padding = widths->labels[label] - text_width(cell);
	}
	fputc('\n', stream);
}

static int line_width(const struct widths *widths)
{
	int width = (int)strlen("     PID  VMS  VCPUS  ") + widths->name;

	for (enum vm_label label = 0; label < NR_VM_LABELS; label++)
		width += widths->labels[label] ? 2 + widths->labels[label] : 0;
	return width;
}

/* Labels are shown whole or not at all, as part of one selects no VM. */
static int print_narrow(FILE *stream, const struct vm_list *list, const struct widths *widths,
			const struct vm_names *heading)
{
	struct text_table table = {};

	text_table_add_column(&table, (struct text_column){ "PID", NEED_ALWAYS, false, 0 });
	text_table_add_column(&table, (struct text_column){ "VMS", NEED_ALWAYS, false, 0 });
	text_table_add_column(&table, (struct text_column){ "VCPUS", NEED_ALWAYS, false, 0 });
	text_table_add_column(&table, (struct text_column){ "NAME", NEED_ALWAYS, true, 0 });
	for (enum vm_label label = 0; label < NR_VM_LABELS; label++)
		if (widths->labels[label])
			text_table_add_column(&table,
					      (struct text_column){ heading->labels[label],
								    NEED_ASKED_FOR, false, 0 });
	for (size_t i = 0; i < list->nr_processes; i++) {
		const struct vm_process *process = &list->processes[i];

		text_table_add_cell(&table, "%d", process->pid);
		text_table_add_cell(&table, "%" PRIu32, process->nr_vms);
		text_table_add_cell(&table, "%" PRIu32, process->nr_vcpus);
		text_table_add_cell(&table, "%s", process->names.name);
		for (enum vm_label label = 0; label < NR_VM_LABELS; label++)
			if (widths->labels[label])
				text_table_add_cell(&table,
						    *process->names.labels[label] ? "%s" : "-",
						    process->names.labels[label]);
	}
	return text_table_finish(&table, stream, terminal_width());
}

int text_list(const struct output *output, const struct vm_list *list)
{
	const struct vm_names heading = headings();
	const struct widths widths = measure(list, &heading);

	if (output->is_terminal && line_width(&widths) > terminal_width())
		return print_narrow(output->stream, list, &widths, &heading);
	fprintf(output->stream, "%8s %4s %6s  ", "PID", "VMS", "VCPUS");
	print_names(output->stream, &widths, &heading);
	for (size_t i = 0; i < list->nr_processes; i++) {
		const struct vm_process *process = &list->processes[i];

		fprintf(output->stream, "%8d %4" PRIu32 " %6" PRIu32 "  ", process->pid,
			process->nr_vms, process->nr_vcpus);
		print_names(output->stream, &widths, &process->names);
	}
	return 0;
}
