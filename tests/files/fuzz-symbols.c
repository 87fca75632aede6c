// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* For libFuzzer: reads its input as a guest's kallsyms, as its modules, and as its vmlinux. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "src/decode/symbols.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void name_some(const struct guest_files *spec)
{
	char name[REASON_NAME_SIZE];
	struct guest_symbols guest_symbols;

	if (!guest_symbols_init(&guest_symbols, spec)) {
		for (size_t i = 0; i < guest_symbols.common.symbols.nr_items; i++)
			guest_symbols_name(&guest_symbols, 1,
					   guest_symbols.common.symbols.items[i].address + i, ":io",
					   name);
		for (size_t i = 0; i < guest_symbols.common.nr_modules; i++)
			guest_symbols_name(&guest_symbols, 1,
					   guest_symbols.common.modules[i].address + i, "", name);
	}
	guest_symbols_free(&guest_symbols);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const int fd = memfd_create("input", 0);
	char path[32];

	if (fd < 0 || write(fd, data, size) != (ssize_t)size)
		abort();
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	name_some(&(struct guest_files){ .kallsyms = path });
	name_some(&(struct guest_files){ .modules = path });
	name_some(&(struct guest_files){ .vmlinux = path });
	name_some(&(struct guest_files){ .kallsyms = path, .vmlinux = path });
	build_id_of_notes(path);
	close(fd);
	return 0;
}
