// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/output/text_standings.h"

#include <inttypes.h>

#include "src/base/number.h"

static size_t nr_to_print(const struct view *view)
{
	return view->snapshot->is_followed ? 0 : view->nr_standings;
}

static void print_whose(FILE *stream, const char *lead, const struct standing *standing)
{
	fprintf(stream, "%s: pid %d (%s)", lead, standing->vm->pid, standing->vm->name);
	if (standing->vcpu != ALL_VCPUS)
		fprintf(stream, ", VCPU %" PRIu32, standing->vcpu);
}

void guest_times_print(FILE *stream, const struct view *view)
{
	bool has_any = false;

	for (size_t i = 0; i < nr_to_print(view); i++) {
		const struct standing *standing = view->standings[i];

		if (!standing->watched_ns)
			continue;
		print_whose(stream, "In the guest", standing);
		fprintf(stream, ", %.2f%% of %s\n", 100 * standing_guest_share(standing),
			duration_format(standing->watched_ns).text);
		has_any = true;
	}
	if (has_any)
		fputc('\n', stream);
}

void stuck_print(FILE *stream, const struct standing *standing)
{
	print_whose(stream, "Stuck", standing);
	fprintf(stream, ", in %s for %s so far\n", reason_label(&standing->stuck_in).text,
		duration_format(standing->stalled_ns).text);
}

static void print_pause(FILE *stream, const struct standing *standing)
{
	print_whose(stream, "Paused", standing);
	fprintf(stream, ", for %s%s\n",
		duration_format(standing->stalled_ns ?: standing->paused_ns).text,
		standing->stalled_ns ? " so far" : " of this report");
}

size_t stalls_print(FILE *stream, const struct view *view)
{
	size_t nr_lines = 0;

	for (size_t i = 0; i < nr_to_print(view); i++) {
		const struct standing *standing = view->standings[i];

		if (standing_is_stuck(standing))
			stuck_print(stream, standing);
		else if (standing_was_paused(standing))
			print_pause(stream, standing);
		else
			continue;
		nr_lines++;
	}
	return nr_lines;
}
