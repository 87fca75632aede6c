/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Errors, warnings, notices and the progress bar. They all go to stderr. */
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* An error code beyond the errnos: the command line is wrong. */
enum { EUSAGE = 4096 };

void log_line(const char *prefix, const char *format, ...) __attribute__((format(printf, 2, 3)));

#define notice(...) log_line("", __VA_ARGS__)
#define warning(...) log_line("warning: ", __VA_ARGS__)

/* Logs the cause and the remedy, and yields @error, which callers pass up without logging. */
#define fail(error, ...) (log_line("", __VA_ARGS__), (error))
#define fail_no_memory() fail(-ENOMEM, "out of memory")
#define fail_usage(...) fail(-EUSAGE, __VA_ARGS__)

/* Logs errno after an unexpected failure of a system call. Returns -errno, and never 0. */
int fail_errno(const char *action);

/* Such as "; raise 'ulimit -n'" if the errno @error is that of a resource limit, and otherwise "". */
const char *limit_cure(int error);

enum {
	LOG_LINE_SIZE = 1024,
	LOG_BUFFER_LINES = 32,
};

/* The latest log lines, for a full-screen command such as "top". Zeroed, it is empty. */
struct log_buffer {
	char lines[LOG_BUFFER_LINES][LOG_LINE_SIZE]; /* the oldest first */
	size_t nr_lines;
	size_t nr_logged;
	bool defers_stderr; /* stderr gets nothing until log_buffer_close() */
};

/* Copies each line to @buffer, which it borrows until log_buffer_close(). Repeats are dropped. */
void log_buffer_open(struct log_buffer *buffer);
void log_buffer_close(void);

/* Enables a progress bar on stderr. It appears only on a terminal, and only if the work is slow. */
void progress_begin(void);

/* Cheap enough to call after each read. @total is 0 if it is unknown. */
void progress_show(const char *name, uint64_t done, uint64_t total);

/* Call before printing anything else. The next progress_show() brings the bar back. */
void progress_hide(void);
