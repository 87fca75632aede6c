// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/host/irq_names.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "src/base/array.h"
#include "src/base/file.h"
#include "src/base/number.h"
#include "src/base/printable.h"

enum { HANDLERS_SIZE = 128 };

static int add_line(struct irq_names *names, const char *folder, uint64_t irq)
{
	char actions[2 * HANDLERS_SIZE];
	char handlers[HANDLERS_SIZE];
	struct landmark *line;

	file_read(actions, sizeof(actions), "%s/%" PRIu64 "/actions", folder, irq);
	actions[strcspn(actions, "\n")] = '\0';
	if (!*actions)
		return 0;
	/* Commas part the handlers of a shared line, but --reason splits at those. */
	for (char *comma = actions; (comma = strchr(comma, ','));)
		*comma = '+';
	printable_copy(handlers, sizeof(handlers), actions);

	line = array_push(names->lines, names->nr_lines);
	if (!line)
		return -ENOMEM;
	*line = (struct landmark){ .first = irq, .count = 1, .name = strdup(handlers) };
	return line->name ? 0 : -ENOMEM;
}

int irq_names_read(struct irq_names *names, const char *folder)
{
	DIR *entries = opendir(folder);
	const struct dirent *entry;
	uint64_t irq;
	int err = 0;

	*names = (struct irq_names){};
	if (!entries)
		return 0;
	while (!err && (entry = readdir(entries)))
		if (number_parse(entry->d_name, &irq))
			err = add_line(names, folder, irq);
	closedir(entries);
	return err;
}

void irq_names_free(struct irq_names *names)
{
	for (size_t i = 0; i < names->nr_lines; i++)
		free((char *)names->lines[i].name);
	free(names->lines);
}
