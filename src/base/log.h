/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Everything that is not a result goes to stderr, through here. */
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>

/* Beside the errnos: the command line is wrong. */
enum { EUSAGE = 4096 };

void log_line(const char *prefix, const char *format, ...) __attribute__((format(printf, 2, 3)));

#define note(...) log_line("", __VA_ARGS__)
#define warning(...) log_line("warning: ", __VA_ARGS__)

/* Reports the cause and the cure, and yields @error for the callers to pass up in silence. */
#define fail(error, ...) (log_line("", __VA_ARGS__), (error))
#define fail_no_memory() fail(-ENOMEM, "out of memory")
#define fail_usage(...) fail(-EUSAGE, __VA_ARGS__)

/* Reports a system call that had no reason to fail. Never returns 0. */
int fail_errno(const char *action);

enum {
	LOG_LINE_SIZE = 1024,
	LOG_BOOK_LINES = 32,
};

/* The latest lines, for a command that has the screen to itself. Zeroed, it is empty. */
struct log_book {
	char lines[LOG_BOOK_LINES][LOG_LINE_SIZE]; /* the oldest first */
	size_t nr_lines;
	size_t nr_logged;
	bool holds_back; /* stderr gets nothing until the book is closed */
};

/* Copies each line to @book, which it borrows until log_book_close(). */
void log_book_open(struct log_book *book);
void log_book_close(void);
