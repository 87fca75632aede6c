// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/base/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "src/base/progress.h"

static struct log_book *open_book;

static void print_line(const char *line)
{
	progress_hide();
	/* One write, as a command that we run shares this stream. */
	fprintf(stderr, "kvmstat-bpf: %s\n", line);
}

static void keep_line(struct log_book *book, const char *line)
{
	if (book->nr_lines == LOG_BOOK_LINES)
		memmove(book->lines, &book->lines[1], --book->nr_lines * sizeof(*book->lines));
	snprintf(book->lines[book->nr_lines++], LOG_LINE_SIZE, "%s", line);
	book->nr_logged++;
}

void log_line(const char *prefix, const char *format, ...)
{
	char line[LOG_LINE_SIZE];
	const size_t used = (size_t)snprintf(line, sizeof(line), "%s", prefix);
	va_list args;

	va_start(args, format);
	vsnprintf(line + used, sizeof(line) - used, format, args);
	va_end(args);
	if (open_book)
		keep_line(open_book, line);
	if (!open_book || !open_book->holds_back)
		print_line(line);
}

int fail_errno(const char *action)
{
	const int error = errno ?: EIO;

	return fail(-error, "cannot %s: %s", action, strerror(error));
}

void log_book_open(struct log_book *book)
{
	open_book = book;
}

void log_book_close(void)
{
	for (size_t i = 0; open_book && open_book->holds_back && i < open_book->nr_lines; i++)
		print_line(open_book->lines[i]);
	open_book = NULL;
}
