/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Finds options in a VMM's /proc/PID/cmdline. If an option is repeated, the last one counts. */
#pragma once

#include <stdbool.h>

#include "src/model/vm.h"

/* NUL-terminated arguments; the last may be truncated. @end points at a NUL. */
struct cmdline {
	const char *start;
	const char *end;
};

/* The base name of argv[0]. */
const char *cmdline_program(const struct cmdline *cmdline);

/* What follows @prefix in the last argument that starts with it, or "". */
const char *cmdline_last(const struct cmdline *cmdline, const char *prefix);

/* Whether @text is part of some argument. */
bool cmdline_mentions(const struct cmdline *cmdline, const char *text);

/* The value of "OPTION VALUE" or "OPTION=VALUE", or "". */
const char *cmdline_value(const struct cmdline *cmdline, const char *option);

/* One value in an option of QEMU's form, "-option KEY=VALUE,...", where ",," is a comma. */
struct cmdline_item_spec {
	const char *option; /* such as "-name", which also matches "--name" */
	const char *key;    /* with its "=" */
	bool is_implied;    /* the key may be omitted in the first item, as in "-name foo" */
};

struct cmdline_item {
	char text[VM_NAME_SIZE];
};

/* The item's value, or empty text if the command line lacks it. */
struct cmdline_item cmdline_item(const struct cmdline *cmdline,
				 const struct cmdline_item_spec *spec);
