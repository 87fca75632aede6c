/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Finds tracefs, and parses the format files of tracepoints with libtraceevent. */
#pragma once

#include <event-parse.h>

#include "arch/arch.h"
#include "bpf/shared/layout.h"

/* KVM's longest format files have about 8 kB. */
enum { MAX_FORMAT_SIZE = 64 * 1024 };

struct trace_format {
	struct tep_handle *parser;
	struct tep_event *event;
};

/* The path of tracefs's events folder, or NULL with errno set: EACCES if we may not enter it. */
const char *tracefs_events(void);

bool tracefs_has(const char *events, const struct tracepoint *tracepoint);

/*
 * Returns 0, or a negative errno with no message: ENOENT if there is no such tracepoint, EBADMSG if
 * its format cannot be parsed. The caller frees @format even on failure.
 */
int trace_format_read(struct trace_format *format, const char *events,
		      const struct tracepoint *tracepoint);

/* The same, given the @text of a format file. It may truncate @text. */
int trace_format_parse(struct trace_format *format, char *text, const char *system);
void trace_format_free(struct trace_format *format);

/* A field's offset and size in the trace record. The size is 0 if it is missing or no integer. */
struct field_place trace_format_place(const struct trace_format *format, const char *field_name);
