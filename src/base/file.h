/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reads small files, such as those in /proc, and flushes output. */
#pragma once

#include <stdio.h>
#include <sys/types.h>

/*
 * Reads up to @size - 1 bytes from the start of the file that @path_format names, and ends them
 * with a NUL. Returns their number, or a negative errno, which it does not log.
 */
ssize_t file_read(char *buffer, size_t size, const char *path_format, ...)
	__attribute__((format(printf, 3, 4)));

/* Logs a write error, except for -EPIPE: a reader such as head(1) may close the pipe early. */
int stream_flush(FILE *stream);
