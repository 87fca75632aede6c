// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Unlinked temporary files, for piped input and for sorting samples. Declared in input.h. */
#include "src/files/input.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/base/log.h"

static const char *folder(void)
{
	const char *path = getenv("TMPDIR");

	return path && *path ? path : "/tmp";
}

static int fail_temporary(int error)
{
	return fail(-EIO, "cannot use a temporary file in %s (%s)%s", folder(), strerror(error),
		    *limit_cure(error) ? limit_cure(error) : "; set TMPDIR to a folder with room");
}

int temporary_open(void)
{
	char path[PATH_MAX];
	int fd;

	snprintf(path, sizeof(path), "%s/kvmstat-bpf.XXXXXX", folder());
	fd = mkostemp(path, O_CLOEXEC);
	if (fd < 0)
		return fail_temporary(errno);
	unlink(path);
	return fd;
}

int temporary_write(int fd, const void *bytes, size_t size, uint64_t offset)
{
	for (size_t done = 0; done < size;) {
		const ssize_t written = pwrite(fd, (const char *)bytes + done, size - done,
					       (off_t)(offset + done));

		if (written < 0)
			return fail_temporary(errno);
		done += (size_t)written;
	}
	return 0;
}

int temporary_read(int fd, void *bytes, size_t size, uint64_t offset)
{
	const ssize_t length = pread(fd, bytes, size, (off_t)offset);

	return length == (ssize_t)size ? 0 : fail_temporary(length < 0 ? errno : EIO);
}
