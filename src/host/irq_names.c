// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/host/irq_names.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "src/base/file.h"
#include "src/base/number.h"
#include "src/base/text.h"

static void add_line(struct irq_names *names, const char *folder, uint64_t irq)
{
	char *text = names->texts[names->nr_lines];
	char actions[2 * IRQ_HANDLERS_SIZE];

	file_read(actions, sizeof(actions), "%s/%" PRIu64 "/actions", folder, irq);
	actions[strcspn(actions, "\n")] = '\0';
	/* Commas separate the handlers of a shared IRQ, but --reason splits at commas. */
	for (char *comma = actions; (comma = strchr(comma, ','));)
		*comma = '+';
	printable_copy(text, IRQ_HANDLERS_SIZE, actions);
	if (*text)
		names->lines[names->nr_lines++] = (struct named_range){ irq, 1, text };
}

static int add_lines(struct irq_names *names, const char *folder, DIR *entries)
{
	const struct dirent *entry;
	size_t capacity = 1; /* calloc() may refuse 0 */
	uint64_t irq;

	while (readdir(entries))
		capacity++;
	names->lines = calloc(capacity, sizeof(*names->lines));
	names->texts = calloc(capacity, sizeof(*names->texts));
	if (!names->lines || !names->texts)
		return -ENOMEM;

	rewinddir(entries);
	while (names->nr_lines < capacity && (entry = readdir(entries)))
		if (number_parse(entry->d_name, &irq))
			add_line(names, folder, irq);
	return 0;
}

int irq_names_read(struct irq_names *names, const char *folder)
{
	DIR *entries = opendir(folder);
	int err;

	*names = (struct irq_names){};
	if (!entries)
		return 0;
	err = add_lines(names, folder, entries);
	closedir(entries);
	return err;
}

void irq_names_free(struct irq_names *names)
{
	free(names->lines);
	free(names->texts);
}
