// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/host/tracefs.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "src/base/file.h"
#include "src/base/macros.h"

#define FORMAT_FILE "%s/%s/%s/format"

const char *tracefs_events(void)
{
	static const char *const folders[] = {
		"/sys/kernel/tracing/events",
		"/sys/kernel/debug/tracing/events",
	};

	for (size_t i = 0; i < ARRAY_SIZE(folders); i++) {
		/* Plain access() would ignore our capabilities. */
		if (!faccessat(AT_FDCWD, folders[i], X_OK, AT_EACCESS))
			return folders[i];
		if (errno != ENOENT)
			break;
	}
	return NULL;
}

bool tracefs_has(const char *events, const struct tracepoint *tracepoint)
{
	char start[8];

	return file_read(start, sizeof(start), FORMAT_FILE, events, tracepoint->system,
			 tracepoint->name) > 0;
}

/* libtraceevent 1.7 crashes on a format that prints a field which it does not declare. */
static bool declares_what_it_prints(const char *text, const char *print_fmt)
{
	static const char name_letters[] =
		"_0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

	for (const char *use = print_fmt; (use = strstr(use, "REC->"));) {
		char scalar[64];
		char array[64];
		int length;

		use += strlen("REC->");
		length = (int)strspn(use, name_letters);
		snprintf(scalar, sizeof(scalar), " %.*s;", length, use);
		snprintf(array, sizeof(array), " %.*s[", length, use);
		if (!strstr(text, scalar) && !strstr(text, array))
			return false;
	}
	return true;
}

int trace_format_parse(struct trace_format *format, char *text, const char *system)
{
	char *print_fmt = strstr(text, "print fmt:");

	*format = (struct trace_format){ .parser = tep_alloc() };
	if (!format->parser)
		return -ENOMEM;

	/* The fields still parse if the print format is cut off, or unknown to the library. */
	if (print_fmt && !declares_what_it_prints(text, print_fmt))
		print_fmt[strlen("print fmt:")] = '\0';
	tep_set_loglevel(TEP_LOG_NONE);
	tep_parse_format(format->parser, &format->event, text, strlen(text), system);
	return format->event ? 0 : -EBADMSG;
}

int trace_format_read(struct trace_format *format, const char *events,
		      const struct tracepoint *tracepoint)
{
	char text[MAX_FORMAT_SIZE];
	const ssize_t length = file_read(text, sizeof(text), FORMAT_FILE, events,
					 tracepoint->system, tracepoint->name);

	*format = (struct trace_format){};
	return length < 0 ? (int)length : trace_format_parse(format, text, tracepoint->system);
}

void trace_format_free(struct trace_format *format)
{
	tep_free(format->parser);
	*format = (struct trace_format){};
}

struct field_place trace_format_place(const struct trace_format *format, const char *field_name)
{
	const struct tep_format_field *field = tep_find_field(format->event, field_name);

	if (!field || field->size > (int)sizeof(uint64_t) ||
	    __builtin_popcount((unsigned int)field->size) != 1 ||
	    field->offset != (uint16_t)field->offset)
		return (struct field_place){};
	return (struct field_place){ (uint16_t)field->offset, (uint16_t)field->size };
}
