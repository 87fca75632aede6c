/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The format files of KVM's tracepoints, which perf copies into its own. */
#pragma once

#include "bpf/shared/layout.h"
#include "src/files/input.h"
#include "src/host/kernel_names.h"

enum {
	MAX_FORMATS = 512,
	MAX_FORMAT_FIELDS = 24,
	FORMAT_NAME_SIZE = 48,
};

struct format_field {
	char name[FORMAT_NAME_SIZE];
	struct field_place place;
};

/* Only the fields that hold a number. */
struct format_layout {
	uint32_t id;
	char name[FORMAT_NAME_SIZE]; /* empty if its file made no sense */
	struct format_field fields[MAX_FORMAT_FIELDS];
};

struct format_file {
	char system[FORMAT_NAME_SIZE];
	char *text;
	struct format_layout layout;
};

/* Zeroed, it is empty. */
struct formats {
	struct format_file *files;
	size_t nr_files;
};

void formats_free(struct formats *formats);

/* Reads perf's "tracing data", and may leave some of it unread. Fails in silence with EBADMSG. */
int formats_read(struct formats *formats, struct input *input);

/* Returns NULL if there is none. */
const struct format_file *formats_find(const struct formats *formats,
				       const struct tracepoint *tracepoint);

/* Has no size if there is no such field, or @name is NULL. */
struct field_place layout_place(const struct format_layout *layout, const char *name);

/* What the file's kernel calls @event's codes. */
int formats_read_names(const struct formats *formats, const struct event *event,
		       struct kernel_names *names);
