// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Stubs for symbols.h, used instead of symbols/ when no command in the build needs it. */
#include <stddef.h>

#include "src/base/log.h"
#include "src/decode/symbols.h"

int guest_symbols_new(const struct guest_files *files, struct guest_symbols **result)
{
	*result = NULL;
	if (guest_files_are_given(files))
		return fail_usage(
			"this build leaves out guest symbols; install a package, or build with plain 'make'");
	return 0;
}

void guest_symbols_free(struct guest_symbols *symbols)
{
}

struct code_place guest_symbols_find(struct guest_symbols *symbols, const struct arch *arch,
				     struct vm *vm, uint64_t address)
{
	return (struct code_place){};
}

const char *guest_symbols_build_id(const struct guest_symbols *symbols)
{
	return "";
}
