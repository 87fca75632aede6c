/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Another program's command line. Where an option is repeated, the last one counts. */
#pragma once

#include <stdbool.h>

#include "src/model/vm.h"

/* Arguments that are each ended by a NUL, unless the last was cut short. @end points at a NUL. */
struct cmdline {
	const char *start;
	const char *end;
};

/* Without its folder. */
const char *cmdline_program(const struct cmdline *cmdline);

/* Whether @text is part of some argument. */
bool cmdline_mentions(const struct cmdline *cmdline, const char *text);

/* The value of "OPTION VALUE" or "OPTION=VALUE", or "". */
const char *cmdline_value(const struct cmdline *cmdline, const char *option);

/* One value in an option of QEMU's form, "-option KEY=VALUE,...", where ",," is a comma. */
struct item_spec {
	const char *option; /* it may be given with one more dash */
	const char *key;    /* with its "=" */
	bool is_implied;    /* a first item that has no key is this one */
};

struct item {
	char text[VM_NAME_SIZE];
};

/* Empty if it is not there. */
struct item cmdline_item(const struct cmdline *cmdline, const struct item_spec *spec);
