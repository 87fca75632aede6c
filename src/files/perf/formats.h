/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The tracefs format files of KVM's tracepoints, which perf embeds in perf.data. */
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

/* A parsed format file, with only its integer fields. */
struct format_layout {
	uint32_t id;
	char name[FORMAT_NAME_SIZE]; /* empty if the file could not be parsed */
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

/* Reads perf's "tracing data", maybe not to its end. -EBADMSG comes with no message. */
int formats_read(struct formats *formats, struct input *input);

/* Returns NULL if there is none. */
const struct format_file *formats_find(const struct formats *formats,
				       const struct tracepoint *tracepoint);

/* The result's size is 0 if there is no such field, or @name is NULL. */
struct field_place layout_place(const struct format_layout *layout, const char *name);

/* Reads the names that the recorded kernel has for @event's codes; see kernel_names.h. */
int formats_read_names(const struct formats *formats, const struct event *event,
		       struct kernel_names *names);
