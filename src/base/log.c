// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/base/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void log_line(const char *prefix, const char *format, ...)
{
	char message[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(message, sizeof(message), format, args);
	va_end(args);
	/* One write, as a command that we run shares this stream. */
	fprintf(stderr, "kvmstat-bpf: %s%s\n", prefix, message);
}

int fail_errno(const char *action)
{
	const int error = errno ?: EIO;

	return fail(-error, "cannot %s: %s", action, strerror(error));
}
