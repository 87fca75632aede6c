// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The part of symbols.h that names the host kernel's addresses. */
#include <stdlib.h>
#include <string.h>

#include "src/base/log.h"
#include "src/decode/symbols.h"
#include "src/decode/symbols/guest_kernel.h"

struct host_symbols {
	struct guest_kernel kernel; /* any kernel's list has the same form */
};

int host_symbols_new(const char *path, struct host_symbols **result)
{
	FILE *stream;
	int err;

	*result = calloc(1, sizeof(**result));
	if (!*result)
		return fail_no_memory();
	if (!path)
		return symbols_read_host(&(*result)->kernel.symbols);
	stream = fopen(path, "re");
	if (!stream)
		return fail(-EIO, "cannot open %s (%s); check the path", path, strerror(errno));
	err = guest_kernel_read_kallsyms(&(*result)->kernel, stream, path);
	fclose(stream);
	return err;
}

void host_symbols_free(struct host_symbols *symbols)
{
	if (symbols)
		guest_kernel_free(&symbols->kernel);
	free(symbols);
}

struct code_place host_symbols_find(const struct host_symbols *symbols, uint64_t address)
{
	return symbols ? guest_kernel_find(&symbols->kernel, address) : (struct code_place){};
}

bool host_symbols_begin_at(const struct host_symbols *symbols, uint64_t address)
{
	const struct symbols *all = &symbols->kernel.symbols;

	for (size_t i = 0; i < all->nr_items; i++)
		if (all->items[i].address == address && strstr(all->items[i].name, "text"))
			return true;
	return false;
}

void host_build_id(char text[FACT_SIZE])
{
	snprintf(text, FACT_SIZE, "%.*s", FACT_SIZE - 1,
		 build_id_of_notes("/sys/kernel/notes").text);
}
