/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Checks a raw tracepoint's arguments against the kernel's BTF. They are no stable interface, and a
 * program that took one for another would load, and count nonsense.
 */
#pragma once

#include <bpf/btf.h>

#include "src/collector/requirements.h"

enum prototype_match { PROTOTYPE_ABSENT, PROTOTYPE_CURRENT, PROTOTYPE_OLDER, PROTOTYPE_UNKNOWN };

struct arguments_text {
	char text[160];
};

/* Looks only at the types that @btf adds to its base. Writes the tracepoint's arguments to @found. */
enum prototype_match prototype_match(const struct btf *btf, const struct prototype *prototype,
				     struct arguments_text *found);
