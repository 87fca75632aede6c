// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/base/progress.h"

#include <inttypes.h>
#include <unistd.h>

#include "src/base/clock.h"
#include "src/base/number.h"

#define PATIENCE_NS (500 * NSEC_PER_MSEC)
#define REDRAW_NS (100 * NSEC_PER_MSEC)

static uint64_t due_ns = NEVER;
static bool is_shown;

void progress_begin(void)
{
	due_ns = isatty(STDERR_FILENO) ? monotonic_ns() + PATIENCE_NS : NEVER;
}

void progress_show(const char *name, uint64_t done, uint64_t total)
{
	static const char bar[] = "##############################";
	const int width = sizeof(bar) - 1;
	const double share = MIN(percent(done, total), 100);

	if (due_ns == NEVER || monotonic_ns() < due_ns)
		return;
	due_ns = monotonic_ns() + REDRAW_NS;
	is_shown = true;
	if (total)
		fprintf(stderr, "\r[%-*.*s] %3.0f%% of %.36s\033[K", width,
			(int)(share * width / 100), bar, share, name);
	else
		fprintf(stderr, "\r%" PRIu64 " MiB of %.36s\033[K", done >> 20, name);
}

void progress_hide(void)
{
	if (is_shown)
		fputs("\r\033[K", stderr);
	is_shown = false;
}
