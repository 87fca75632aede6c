/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the kernel says of its tracepoints in their format files. */
#pragma once

#include <event-parse.h>

#include "arch/arch.h"
#include "bpf/shared/layout.h"

/* KVM's longest have about 8 kB. */
enum { MAX_FORMAT_SIZE = 64 * 1024 };

struct trace_format {
	struct tep_handle *parser;
	struct tep_event *event;
};

/* The folder of the events, or NULL with errno set: EACCES if it is there, but closed to us. */
const char *tracefs_events(void);

bool tracefs_has(const char *events, const struct tracepoint *tracepoint);

/*
 * Returns a negative errno in silence: ENOENT if there is no such tracepoint, and EBADMSG if its
 * file makes no sense. The caller frees @format even then.
 */
int trace_format_read(struct trace_format *format, const char *events,
		      const struct tracepoint *tracepoint);

/* The same from a format file's @text, which it may cut short. */
int trace_format_parse(struct trace_format *format, char *text, const char *system);
void trace_format_free(struct trace_format *format);

/* Where the tracepoint's record has this field. The size is 0 unless it is there and is a number. */
struct field_place trace_format_place(const struct trace_format *format, const char *field_name);
