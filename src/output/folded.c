// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Folded stacks, which flame graphs are drawn from: "web-1;native_io_delay;io 1200". */
#include <inttypes.h>
#include <string.h>

#include "src/base/log.h"
#include "src/base/number.h"
#include "src/output/output.h"

/* A semicolon separates frames and cannot be escaped, so one within @text becomes a comma. */
static void print_frame(FILE *stream, const char *before, const char *text, size_t length)
{
	fputs(before, stream);
	for (size_t i = 0; i < length; i++)
		fputc(text[i] == ';' ? ',' : text[i], stream);
}

static void print_stack(FILE *stream, const struct event *event, const struct group *group,
			const struct reason *reason)
{
	const struct reason_label label = reason_label(reason);
	const char *colon = event->kind == EVENT_CODE ? strrchr(label.text, ':') : NULL;

	print_frame(stream, "", group->vm->name, strlen(group->vm->name));
	if (group->has_vcpu && group->vcpu != NO_VCPU)
		fprintf(stream, ";vCPU %" PRIu32, group->vcpu);
	if (event->kind != EVENT_CODE && event->kind != EVENT_CYCLES)
		fprintf(stream, ";%s", event->name);
	print_frame(stream, ";", label.text,
		    colon ? (size_t)(colon - label.text) : strlen(label.text));
	if (colon)
		print_frame(stream, ";", colon + 1, strlen(colon + 1));
}

static int folded_report(const struct output *output, const struct view *view)
{
	const bool weighs_time = !strcmp(view->spec->sort_key->name, "total");

	for (size_t i = 0; i < view->nr_groups; i++) {
		const struct group *group = &view->groups[i];

		for (const struct line *line = group->lines; line < group->lines + group->nr_lines;
		     line++) {
			print_stack(output->stream, view->snapshot->event, group, &line->reason);
			fprintf(output->stream, " %s\n",
				number_format(weighs_time ? line->stats->total_ns :
							    line->stats->samples)
					.text);
		}
	}
	if (snapshot_dropped(view->snapshot))
		warning("%" PRIu64 " lost events are in no stack",
			snapshot_dropped(view->snapshot));
	return 0;
}

const struct format format_folded = {
	.name = "folded",
	.report = folded_report,
};
