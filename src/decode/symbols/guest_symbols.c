// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Implements symbols.h: picks a VM's own symbols under --guestmount, or else the common ones. */
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/base/index.h"
#include "src/base/log.h"
#include "src/base/macros.h"
#include "src/base/text.h"
#include "src/decode/symbols.h"
#include "src/decode/symbols/guest_kernel.h"

/* Without this many kernel addresses, a lack of names proves nothing before the run has ended. */
enum { ENOUGH_LOOKUPS = 16 };

#define KASLR_CURE \
	"KASLR moves the kernel at each boot, so give the /proc/kallsyms of that VM's own boot, and no System.map"

struct guest {
	struct vm *vm;
	struct guest_kernel mounted; /* empty if the VM has no folder */
	bool had_last_read;
	bool is_misfit;
	bool has_name;	   /* some address of its kernel has had one */
	size_t nr_lookups; /* of such addresses */
};

struct guest_symbols {
	const struct guest_files *files;
	struct guest_kernel common;
	struct guest *guests; /* each is added, and its folder read, when it is first needed */
	size_t nr_guests;
	size_t nr_after_pruning;
	struct index index; /* by the VM's id */
};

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

static int read_files(struct guest_kernel *common, const struct guest_files *files)
{
	struct stat status;
	int err = 0;

	if (files->mount && (stat(files->mount, &status) || !S_ISDIR(status.st_mode)))
		return fail(
			-ENOTDIR,
			"--guestmount: there is no folder %s; give one that has each guest's root under its VM's pid",
			files->mount);
	if (files->kallsyms)
		err = read_list(common, files->kallsyms, guest_kernel_read_kallsyms);
	if (!err && files->modules)
		err = read_list(common, files->modules, guest_kernel_read_modules);
	if (!err && files->modules && !common->nr_modules)
		return fail(
			-EINVAL,
			"%s lists no module; make it with 'cat /proc/modules' in the guest, since scp copies that file as empty, or leave --guestmodules out",
			files->modules);
	if (!err && files->vmlinux)
		err = guest_kernel_add_image(common, files->vmlinux);
	if (!err && files->vmlinux && !files->kallsyms)
		warning("%s gives the right names only if the guest was booted with nokaslr; otherwise add --guestkallsyms, for which its line with _stext is enough",
			files->vmlinux);
	return err;
}

int guest_symbols_new(const struct guest_files *files, struct guest_symbols **result)
{
	*result = NULL;
	if (!guest_files_are_given(files))
		return 0;
	*result = calloc(1, sizeof(**result));
	if (!*result)
		return fail_no_memory();
	(*result)->files = files;
	return read_files(&(*result)->common, files);
}

static void warn_if_nothing_fits(struct guest *guest)
{
	if (guest->has_name || guest->is_misfit || !guest->nr_lookups)
		return;
	warning("the symbols name none of the kernel addresses of %s; " KASLR_CURE,
		guest->vm->name);
	guest->has_name = true;
}

static void guest_free(struct guest *guest)
{
	warn_if_nothing_fits(guest);
	guest_kernel_free(&guest->mounted);
	vm_put(guest->vm);
}

void guest_symbols_free(struct guest_symbols *symbols)
{
	if (!symbols)
		return;
	for (size_t i = 0; i < symbols->nr_guests; i++)
		guest_free(&symbols->guests[i]);
	free(symbols->guests);
	index_free(&symbols->index);
	guest_kernel_free(&symbols->common);
	free(symbols);
}

/* The guest controls these files. Accept only regular ones, as a FIFO or device could block. */
static int read_mounted(const struct guest_symbols *symbols, struct guest *guest, const char *file,
			list_reader *read_stream)
{
	char path[PATH_MAX];
	struct stat status;

	snprintf(path, sizeof(path), "%s/%d/proc/%s", symbols->files->mount, guest->vm->pid, file);
	if (lstat(path, &status) || !S_ISREG(status.st_mode))
		return -ENOENT;
	return read_list(&guest->mounted, path, read_stream);
}

static void mount_guest(const struct guest_symbols *symbols, struct guest *guest)
{
	const int err = read_mounted(symbols, guest, "kallsyms", guest_kernel_read_kallsyms);

	if (err == -ENOENT && !symbols->common.symbols.nr_items)
		warning("there is no file %s/%d/proc/kallsyms, so that VM's addresses stay numbers; mount its root there",
			symbols->files->mount, guest->vm->pid);
	if (err)
		guest_kernel_free(&guest->mounted);
	else
		read_mounted(symbols, guest, "modules", guest_kernel_read_modules);
}

static void remove_ended(struct guest_symbols *symbols)
{
	size_t nr_kept = 0;

	index_clear(&symbols->index);
	for (size_t place = 0; place < symbols->nr_guests; place++) {
		struct guest *each = &symbols->guests[place];

		if (each->vm->has_ended || each->had_last_read) {
			guest_free(each);
			continue;
		}
		index_add(&symbols->index, each->vm->id, nr_kept);
		symbols->guests[nr_kept++] = *each;
	}
	symbols->nr_guests = symbols->nr_after_pruning = nr_kept;
}

/* Returns NULL if out of memory. */
static struct guest *find_or_add(struct guest_symbols *symbols, struct vm *vm)
{
	struct guest *guest;

	index_for_each(guest, &symbols->index, vm->id, symbols->guests)
		if (guest->vm == vm)
			return guest;
	/* A mounted guest takes megabytes. The others can wait, for a constant cost each. */
	if (symbols->files->mount || symbols->nr_guests > 2 * symbols->nr_after_pruning)
		remove_ended(symbols);
	guest = index_push(&symbols->index, vm->id, symbols->guests, symbols->nr_guests);
	if (!guest)
		return NULL;
	*guest = (struct guest){ .vm = vm_get(vm) };
	if (symbols->files->mount && vm->pid)
		mount_guest(symbols, guest);
	return guest;
}

/* An address in the kernel's image, but outside the code that the symbols describe, is proof. */
static void check_fit(struct guest *guest, const struct guest_kernel *kernel,
		      const struct guest_layout *layout, uint64_t address, bool is_named)
{
	const bool is_in_image = address >= layout->image_start && address < layout->image_end;

	if (is_in_image && guest_kernel_lacks_code_at(kernel, address)) {
		warning("%s runs kernel code at %#" PRIx64
			", where the symbols have none, so any names that it got are wrong, and it gets no more; " KASLR_CURE,
			guest->vm->name, address);
		guest->is_misfit = true;
	} else if (is_in_image || (!layout->image_end && address >> 63)) {
		guest->has_name |= is_named;
		if (++guest->nr_lookups == ENOUGH_LOOKUPS)
			warn_if_nothing_fits(guest);
	}
}

struct code_place guest_symbols_find(struct guest_symbols *symbols, const struct arch *arch,
				     struct vm *vm, uint64_t address)
{
	struct guest *guest = symbols ? find_or_add(symbols, vm) : NULL;
	const struct guest_kernel *kernel;
	struct code_place place;

	if (!guest)
		return (struct code_place){};
	guest->had_last_read = vm->is_ending;
	kernel = guest->mounted.symbols.nr_items ? &guest->mounted : &symbols->common;
	place = guest_kernel_find(kernel, address);
	if (!guest->is_misfit && kernel->symbols.nr_items)
		check_fit(guest, kernel, &arch->guest_layout, address, place.function);
	if (guest->is_misfit)
		place.function = place.module = NULL;
	return place;
}

const char *guest_symbols_build_id(const struct guest_symbols *symbols)
{
	return symbols ? symbols->common.id.text : "";
}
