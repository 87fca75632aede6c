// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/base/log.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "src/base/clock.h"
#include "src/base/number.h"

#define PROGRESS_DELAY_NS (500 * NSEC_PER_MSEC)
#define REDRAW_NS (100 * NSEC_PER_MSEC)

static struct log_buffer *open_buffer;
static uint64_t due_ns = NEVER;
static bool is_shown;

void progress_begin(void)
{
	const bool is_deferred = open_buffer && open_buffer->defers_stderr;

	due_ns = isatty(STDERR_FILENO) && !is_deferred ? monotonic_ns() + PROGRESS_DELAY_NS : NEVER;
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

static void print_line(const char *line)
{
	progress_hide();
	/* A single write, as the child of "-- COMMAND" shares stderr with us. */
	fprintf(stderr, "kvmstat-bpf: %s\n", line);
}

static void keep_line(struct log_buffer *buffer, const char *line)
{
	if (buffer->nr_lines == LOG_BUFFER_LINES)
		memmove(buffer->lines, &buffer->lines[1],
			--buffer->nr_lines * sizeof(*buffer->lines));
	snprintf(buffer->lines[buffer->nr_lines++], LOG_LINE_SIZE, "%s", line);
	buffer->nr_logged++;
}

static bool has_line(const struct log_buffer *buffer, const char *line)
{
	for (size_t i = 0; i < buffer->nr_lines; i++)
		if (!strcmp(buffer->lines[i], line))
			return true;
	return false;
}

void log_line(const char *prefix, const char *format, ...)
{
	char line[LOG_LINE_SIZE];
	const size_t used = (size_t)snprintf(line, sizeof(line), "%s", prefix);
	va_list args;

	va_start(args, format);
	vsnprintf(line + used, sizeof(line) - used, format, args);
	va_end(args);
	if (open_buffer && has_line(open_buffer, line))
		return;
	if (open_buffer)
		keep_line(open_buffer, line);
	if (!open_buffer || !open_buffer->defers_stderr)
		print_line(line);
}

const char *limit_cure(int error)
{
	if (error == EMFILE)
		return "; raise 'ulimit -n'";
	return error == EFBIG ? "; raise 'ulimit -f'" : "";
}

int fail_errno(const char *action)
{
	const int error = errno ?: EIO;

	return fail(-error, "cannot %s: %s%s", action, strerror(error), limit_cure(error));
}

void log_buffer_open(struct log_buffer *buffer)
{
	open_buffer = buffer;
}

void log_buffer_close(void)
{
	for (size_t i = 0; open_buffer && open_buffer->defers_stderr && i < open_buffer->nr_lines;
	     i++)
		print_line(open_buffer->lines[i]);
	open_buffer = NULL;
}
