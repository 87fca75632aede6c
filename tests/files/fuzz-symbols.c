// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* For libFuzzer: reads its input as a guest's kallsyms, as its modules, and as its vmlinux. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "src/inside/guests.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void name_some(const struct guest_spec *spec)
{
	char name[REASON_NAME_SIZE];
	struct guests guests;

	if (!guests_init(&guests, spec)) {
		for (size_t i = 0; i < guests.common.symbols.nr_items; i++)
			guests_name(&guests, 1, guests.common.symbols.items[i].address + i, ":io",
				    name);
		for (size_t i = 0; i < guests.common.nr_modules; i++)
			guests_name(&guests, 1, guests.common.modules[i].address + i, "", name);
	}
	guests_free(&guests);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const int fd = memfd_create("input", 0);
	char path[32];

	if (fd < 0 || write(fd, data, size) != (ssize_t)size)
		abort();
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	name_some(&(struct guest_spec){ .kallsyms = path });
	name_some(&(struct guest_spec){ .modules = path });
	name_some(&(struct guest_spec){ .vmlinux = path });
	name_some(&(struct guest_spec){ .kallsyms = path, .vmlinux = path });
	build_id_of_notes(path);
	close(fd);
	return 0;
}
