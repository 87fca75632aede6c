// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Implements symbols.h: picks a VM's own symbols under --guestmount, or else the common ones. */
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/base/log.h"
#include "src/base/macros.h"
#include "src/base/text.h"
#include "src/decode/symbols.h"
#include "src/decode/symbols/guest_kernel.h"

struct mounted_guest {
	pid_t pid;
	struct guest_kernel kernel; /* empty if the VM has no folder */
};

struct guest_symbols {
	const struct guest_files *files;
	struct guest_kernel common;
	struct mounted_guest *mounted; /* each is read when it is first needed */
	size_t nr_mounted;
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

void guest_symbols_free(struct guest_symbols *symbols)
{
	if (!symbols)
		return;
	for (size_t i = 0; i < symbols->nr_mounted; i++)
		guest_kernel_free(&symbols->mounted[i].kernel);
	free(symbols->mounted);
	guest_kernel_free(&symbols->common);
	free(symbols);
}

/* The guest controls these files. Accept only regular ones, as a FIFO or device could block. */
static int read_mounted(const struct guest_symbols *symbols, struct mounted_guest *guest,
			const char *file, list_reader *read_stream)
{
	char path[PATH_MAX];
	struct stat status;

	snprintf(path, sizeof(path), "%s/%d/proc/%s", symbols->files->mount, guest->pid, file);
	if (lstat(path, &status) || !S_ISREG(status.st_mode))
		return -ENOENT;
	return read_list(&guest->kernel, path, read_stream);
}

static void mount_guest(const struct guest_symbols *symbols, struct mounted_guest *guest)
{
	const int err = read_mounted(symbols, guest, "kallsyms", guest_kernel_read_kallsyms);

	if (err == -ENOENT && !symbols->common.symbols.nr_items)
		warning("there is no file %s/%d/proc/kallsyms, so that VM's addresses stay numbers; mount its root there",
			symbols->files->mount, guest->pid);
	if (err)
		guest_kernel_free(&guest->kernel);
	else
		read_mounted(symbols, guest, "modules", guest_kernel_read_modules);
}

static const struct guest_kernel *kernel_of(struct guest_symbols *symbols, pid_t pid)
{
	struct mounted_guest *guest = NULL;

	for (size_t i = 0; i < symbols->nr_mounted && !guest; i++)
		if (symbols->mounted[i].pid == pid)
			guest = &symbols->mounted[i];
	if (!guest && symbols->files->mount && pid) {
		guest = array_push(symbols->mounted, symbols->nr_mounted);
		if (guest) {
			*guest = (struct mounted_guest){ .pid = pid };
			mount_guest(symbols, guest);
		}
	}
	return guest && guest->kernel.symbols.nr_items ? &guest->kernel : &symbols->common;
}

struct code_place guest_symbols_find(struct guest_symbols *symbols, pid_t pid, uint64_t address)
{
	return symbols ? guest_kernel_find(kernel_of(symbols, pid), address) :
			 (struct code_place){};
}

const char *guest_symbols_build_id(const struct guest_symbols *symbols)
{
	return symbols ? symbols->common.id.text : "";
}
