// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/inside/guests.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/base/array.h"
#include "src/base/log.h"
#include "src/base/prefix.h"
#include "src/base/printable.h"

/* Where Linux links a program that is not position-independent. Firmware runs below. */
#define LOWEST_PROGRAM_ADDRESS 0x400000

typedef int list_reader(struct guest_kernel *kernel, FILE *stream, const char *name);

static int read_list(struct guest_kernel *kernel, const char *path, list_reader *read_stream)
{
	FILE *stream = fopen(path, "re");
	int err;

	if (!stream)
		return fail(-EIO, "cannot open %s (%s); check the path", path, strerror(errno));
	err = read_stream(kernel, stream, path);
	fclose(stream);
	return err;
}

int guests_init(struct guests *guests, const struct guest_spec *spec)
{
	struct guest_kernel *common = &guests->common;
	struct stat status;
	int err = 0;

	*guests = (struct guests){ .spec = spec };
	if (spec->mount && (stat(spec->mount, &status) || !S_ISDIR(status.st_mode)))
		return fail(
			-ENOTDIR,
			"--guestmount: there is no folder %s; give one that has each guest's root under its VM's pid",
			spec->mount);
	if (spec->kallsyms)
		err = read_list(common, spec->kallsyms, guest_kernel_read_kallsyms);
	if (!err && spec->modules)
		err = read_list(common, spec->modules, guest_kernel_read_modules);
	if (!err && spec->vmlinux)
		err = guest_kernel_add_image(common, spec->vmlinux);
	if (!err && spec->vmlinux && !spec->kallsyms)
		warning("%s gives the right names only if the guest was booted with nokaslr; otherwise add --guestkallsyms, for which its line with _stext is enough",
			spec->vmlinux);
	return err;
}

void guests_free(struct guests *guests)
{
	for (size_t i = 0; i < guests->nr_mounted; i++)
		guest_kernel_free(&guests->mounted[i].kernel);
	free(guests->mounted);
	guest_kernel_free(&guests->common);
}

/* The guest decides what these are, and a pipe or a device could hold us for ever. */
static int read_mounted(const struct guests *guests, struct mounted_guest *guest, const char *file,
			list_reader *read_stream)
{
	char path[PATH_MAX];
	struct stat status;

	snprintf(path, sizeof(path), "%s/%d/proc/%s", guests->spec->mount, guest->pid, file);
	if (lstat(path, &status) || !S_ISREG(status.st_mode))
		return -ENOENT;
	return read_list(&guest->kernel, path, read_stream);
}

static void mount_guest(const struct guests *guests, struct mounted_guest *guest)
{
	const int err = read_mounted(guests, guest, "kallsyms", guest_kernel_read_kallsyms);

	if (err == -ENOENT && !guests->common.symbols.nr_items)
		warning("there is no file %s/%d/proc/kallsyms, so that VM's addresses stay numbers; mount its root there",
			guests->spec->mount, guest->pid);
	if (err)
		guest_kernel_free(&guest->kernel);
	else
		read_mounted(guests, guest, "modules", guest_kernel_read_modules);
}

static const struct guest_kernel *kernel_of(struct guests *guests, pid_t pid)
{
	struct mounted_guest *guest = NULL;

	for (size_t i = 0; i < guests->nr_mounted && !guest; i++)
		if (guests->mounted[i].pid == pid)
			guest = &guests->mounted[i];
	if (!guest && guests->spec->mount && pid) {
		guest = array_push(guests->mounted, guests->nr_mounted);
		if (guest) {
			*guest = (struct mounted_guest){ .pid = pid };
			mount_guest(guests, guest);
		}
	}
	return guest && guest->kernel.symbols.nr_items ? &guest->kernel : &guests->common;
}

static bool is_in_upper_half(uint64_t address)
{
	return address >> 63;
}

/* No record has the guest's privilege, so this goes by where 64-bit systems keep things. */
static const char *realm_of(const struct guest_kernel *kernel, uint64_t address)
{
	const struct symbols *symbols = &kernel->symbols;
	const bool has_64_bits = symbols->nr_items &&
				 is_in_upper_half(symbols->items[symbols->nr_items - 1].address);

	if (is_in_upper_half(address))
		return "kernel";
	/* There, each has an address space of its own. */
	if (!strcmp(ARCH_NAME, "s390x"))
		return NULL;
	return address > UINT32_MAX || (has_64_bits && address >= LOWEST_PROGRAM_ADDRESS) ? "user" :
											    NULL;
}

bool guests_name(struct guests *guests, pid_t pid, uint64_t address, const char *suffix,
		 char name[REASON_NAME_SIZE])
{
	const struct guest_kernel *kernel = kernel_of(guests, pid);
	const struct code_place place = guest_kernel_find(kernel, address);
	const char *realm = place.module ?: place.function ? NULL : realm_of(kernel, address);
	char stem[2 * REASON_NAME_SIZE];
	char number[24];

	snprintf(number, sizeof(number), "0x%" PRIx64, address);
	snprintf(stem, sizeof(stem), realm ? "%s [%s]" : "%s", place.function ?: number, realm);
	printable_copy(name, REASON_NAME_SIZE - strnlen(suffix, REASON_NAME_SIZE / 2), stem);
	strncat(name, suffix, REASON_NAME_SIZE / 2);
	return place.function || realm;
}

bool guests_rename(struct guests *guests, pid_t pid, struct reason *reason)
{
	const char *digits = after_prefix(reason->name, "0x");
	char name[REASON_NAME_SIZE];

	if (!digits || reason->is_nested || !guest_spec_is_given(guests->spec) ||
	    !guests_name(guests, pid, strtoull(digits, NULL, 16), strchrnul(digits, ':'), name))
		return false;
	memcpy(reason->name, name, sizeof(name));
	return true;
}
