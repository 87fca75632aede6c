// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/serve/textfile.h"

#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/base/log.h"

static const char *folder_of(const struct textfile *file, char copy[PATH_MAX])
{
	snprintf(copy, PATH_MAX, "%s", file->path);
	return dirname(copy);
}

static int fail_to_write(const struct textfile *file, int err)
{
	return fail(
		err,
		"cannot write %s (%s); give --textfile a path in a folder that this user may write to",
		file->path, strerror(-err));
}

static int write_all(int fd, const char *text, size_t size)
{
	for (size_t done = 0; done < size;) {
		const ssize_t written = write(fd, text + done, size - done);

		if (written < 0)
			return -errno;
		done += (size_t)written;
	}
	return 0;
}

/* Replaces the file atomically. Returns 0 or a negative errno, and prints no message. */
static int replace(const char *path, const char *text, size_t size)
{
	char temp_path[PATH_MAX + sizeof(".XXXXXX")];
	int err;
	int fd;

	/*
	 * node_exporter reads only *.prom, so it ignores the temporary name. It runs as another
	 * user, so the file must be readable by all.
	 */
	snprintf(temp_path, sizeof(temp_path), "%.*s.XXXXXX", PATH_MAX, path);
	fd = mkstemp(temp_path);
	if (fd < 0)
		return -errno;
	err = fchmod(fd, 0644) ? -errno : write_all(fd, text, size);
	if (close(fd) && !err)
		err = -errno;
	if (!err && rename(temp_path, path))
		err = -errno;
	if (err)
		unlink(temp_path);
	return err;
}

static int publish(struct textfile *file, const char *text, size_t size)
{
	const int err = replace(file->path, text, size);

	if (err && !file->was_written)
		return fail_to_write(file, err);
	if (err && !file->is_failing)
		warning("cannot write %s (%s); still counting, and will try again", file->path,
			strerror(-err));
	if (!err && file->is_failing)
		notice("%s is being written again", file->path);
	file->was_written = true;
	file->is_failing = err;
	return 0;
}

int textfile_check(const struct textfile *file)
{
	char copy[PATH_MAX];
	struct stat there;

	/* rename() would replace a symlink or a device, such as /dev/stdout. */
	if (!lstat(file->path, &there) && !S_ISREG(there.st_mode))
		return fail(
			-EINVAL,
			"%s is not a regular file; give --textfile a name such as kvmstat.prom in node_exporter's folder",
			file->path);
	if (faccessat(AT_FDCWD, folder_of(file, copy), W_OK, AT_EACCESS))
		return fail_to_write(file, -errno);
	return 0;
}

int textfile_write(struct textfile *file, struct exporter *exporter)
{
	char *text;
	size_t size;
	int err = exporter_render(exporter, &text, &size);

	err = err ?: publish(file, text, size);
	free(text);
	return err;
}

void textfile_remove(const struct textfile *file)
{
	if (file->was_written)
		unlink(file->path);
}

bool textfile_is_in_foreign_folder(const struct textfile *file)
{
	char copy[PATH_MAX];
	struct stat folder;

	return stat(folder_of(file, copy), &folder) || folder.st_uid != geteuid();
}
