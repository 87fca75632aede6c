// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <unistd.h>

#include "src/base/log.h"

ssize_t file_read(char *buffer, size_t size, const char *path_format, ...)
{
	char path[PATH_MAX];
	size_t length = 0;
	ssize_t got;
	va_list args;
	int fd;

	va_start(args, path_format);
	vsnprintf(path, sizeof(path), path_format, args);
	va_end(args);

	buffer[0] = '\0';
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	do {
		got = read(fd, buffer + length, size - 1 - length);
		if (got > 0)
			length += (size_t)got;
	} while (got > 0 && length < size - 1);
	buffer[length] = '\0';
	got = got < 0 ? -errno : (ssize_t)length;
	close(fd);
	return got;
}

int stream_flush(FILE *stream)
{
	if (!fflush(stream) && !ferror(stream))
		return 0;
	return errno == EPIPE ? -EPIPE : fail_errno("write the output");
}
