/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Everything that is not a result goes to stderr, through here. */
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Beside the errnos: the command line is wrong. */
enum { EUSAGE = 4096 };

void log_line(const char *prefix, const char *format, ...) __attribute__((format(printf, 2, 3)));

#define notice(...) log_line("", __VA_ARGS__)
#define warning(...) log_line("warning: ", __VA_ARGS__)

/* Reports the cause and the cure, and yields @error for the callers to pass up in silence. */
#define fail(error, ...) (log_line("", __VA_ARGS__), (error))
#define fail_no_memory() fail(-ENOMEM, "out of memory")
#define fail_usage(...) fail(-EUSAGE, __VA_ARGS__)

/* Reports a system call that had no reason to fail. Never returns 0. */
int fail_errno(const char *action);

enum {
	LOG_LINE_SIZE = 1024,
	LOG_BUFFER_LINES = 32,
};

/* The latest lines, for a command that has the screen to itself. Zeroed, it is empty. */
struct log_buffer {
	char lines[LOG_BUFFER_LINES][LOG_LINE_SIZE]; /* the oldest first */
	size_t nr_lines;
	size_t nr_logged;
	bool holds_back; /* stderr gets nothing until the book is closed */
};

/* Copies each line to @buffer, which it borrows until log_buffer_close(). */
void log_buffer_open(struct log_buffer *buffer);
void log_buffer_close(void);

/* A bar on stderr, if that is a terminal and the work takes long enough to need one. */

void progress_begin(void);

/* Cheap enough to call for each buffer. @total is 0 if it is unknown. */
void progress_show(const char *name, uint64_t done, uint64_t total);

/* Call before printing anything else. The next progress_show() brings the bar back. */
void progress_hide(void);
