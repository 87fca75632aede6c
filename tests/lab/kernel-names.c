// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Prints each name in the running kernel's format files beside ours, for every back end and event
 * of this architecture: BACKEND, EVENT, CODE, THEIRS and OURS, between tabs.
 */
#include <inttypes.h>
#include <stdio.h>

#include "src/host/kernel_names.h"
#include "src/host/tracefs.h"

static void compare(const struct backend *backend, const struct event *ours)
{
	struct event nameless = *ours;
	struct event *theirs;

	nameless.reasons = (struct reason_table){};
	theirs = named_event_new(&nameless, tracefs_events());
	for (size_t i = 0; theirs && i < theirs->reasons.nr_names; i++) {
		const struct reason_name *entry = &theirs->reasons.names[i];

		printf("%s\t%s\t%#" PRIx64 "\t%s\t%s\n", backend->module, ours->name, entry->code,
		       entry->name, reason_decode(ours, entry->code).name);
	}
	named_event_free(theirs);
}

int main(void)
{
	for (const struct backend *const *backend = arch_native()->backends; *backend; backend++)
		for (const struct event *const *event = (*backend)->events; *event; event++)
			compare(*backend, *event);
	return 0;
}
