// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* For libFuzzer: reads its input as a guest's kallsyms, as its modules, and as its vmlinux. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "src/decode/symbols/guest_kernel.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Looks up addresses in and near what @read_list finds, and what a vmlinux at @image adds. */
static void look_up_some(const char *path,
			 int (*read_list)(struct guest_kernel *, FILE *, const char *),
			 const char *image)
{
	FILE *stream = fopen(path, "r");
	struct guest_kernel kernel = {};
	int err;

	if (!stream)
		abort();
	err = read_list ? read_list(&kernel, stream, path) : 0;
	if (!err && image)
		err = guest_kernel_add_image(&kernel, image);
	for (size_t i = 0; i < kernel.symbols.nr_items && !err; i++)
		guest_kernel_find(&kernel, kernel.symbols.items[i].address + i);
	for (size_t i = 0; i < kernel.nr_modules && !err; i++)
		guest_kernel_find(&kernel, kernel.modules[i].address + i);
	guest_kernel_free(&kernel);
	fclose(stream);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const int fd = memfd_create("input", 0);
	char path[32];

	if (fd < 0 || write(fd, data, size) != (ssize_t)size)
		abort();
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	look_up_some(path, guest_kernel_read_kallsyms, NULL);
	look_up_some(path, guest_kernel_read_modules, NULL);
	look_up_some(path, NULL, path);
	look_up_some(path, guest_kernel_read_kallsyms, path);
	build_id_of_notes(path);
	close(fd);
	return 0;
}
