// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/recording/sink.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/base/log.h"
#include "src/base/number.h"
#include "src/base/prefix.h"

enum { PART_DIGITS = 6 };

struct path {
	char text[PATH_MAX];
};

static struct path path_of(const struct sink *sink, uint64_t part)
{
	struct path path;

	if (sink->spec->part_size)
		snprintf(path.text, sizeof(path.text), "%s.%0*" PRIu64, sink->spec->path,
			 PART_DIGITS, part);
	else
		snprintf(path.text, sizeof(path.text), "%s", sink->spec->path);
	return path;
}

static bool is_stdout(const struct sink *sink)
{
	return !strcmp(sink->spec->path, "-");
}

/* Writing to these replaces nothing. */
static bool is_stream(const char *path)
{
	struct stat status;

	return !stat(path, &status) && (S_ISFIFO(status.st_mode) || S_ISCHR(status.st_mode));
}

static int fail_exists(const char *path)
{
	return fail(-EEXIST, "%s exists; name another file with -o, or replace it with --force",
		    path);
}

static int fail_to_create(const char *path, int error)
{
	return fail(-error,
		    "cannot create %s (%s); give -o a file in a folder that you can write to", path,
		    strerror(error));
}

static void note_part(struct sink *sink, const char *name)
{
	const char *slash = strrchr(sink->spec->path, '/');
	const char *suffix = after_prefix(name, slash ? slash + 1 : sink->spec->path);
	uint64_t part;

	if (!suffix || *suffix != '.' || !number_parse(suffix + 1, &part) || !part)
		return;
	/* Neither FILE.1 nor FILE.20260102 is ours to delete. */
	if (strlen(suffix + 1) != PART_DIGITS &&
	    (strlen(suffix + 1) != PART_DIGITS + 1 || suffix[1] == '0'))
		return;
	sink->first_part = sink->part ? MIN(sink->first_part, part) : part;
	sink->part = MAX(sink->part, part);
}

static int find_parts(struct sink *sink)
{
	struct path path = path_of(sink, 0);
	DIR *folder = opendir(dirname(path.text));

	if (!folder)
		return fail_to_create(path_of(sink, 1).text, errno);
	for (const struct dirent *entry; (entry = readdir(folder));)
		note_part(sink, entry->d_name);
	closedir(folder);
	if (sink->part && !sink->spec->may_overwrite)
		return fail(-EEXIST,
			    "%s exists; name another file with -o, or go on after it with --force",
			    path_of(sink, sink->part).text);
	return 0;
}

static int check_path(const struct sink *sink)
{
	const char *path = sink->spec->path;
	struct path copy = path_of(sink, 0);
	struct stat status;

	if (is_stream(path))
		return 0;
	if (!lstat(path, &status) && !S_ISREG(status.st_mode) && !S_ISLNK(status.st_mode))
		return fail(-EINVAL, "%s is a folder or a device; give -o the name of a file",
			    path);
	if (!lstat(path, &status) && !sink->spec->may_overwrite)
		return fail_exists(path);
	if (faccessat(AT_FDCWD, dirname(copy.text), W_OK, AT_EACCESS))
		return fail_to_create(path, errno);
	return 0;
}

int sink_init(struct sink *sink, const struct record_spec *spec)
{
	*sink = (struct sink){ .spec = spec, .fd = -1, .first_part = 1 };
	if (strlen(spec->path) > PATH_MAX - sizeof(".18446744073709551615"))
		return fail_usage("-o: the path is too long; give a shorter one");
	if (spec->nr_kept && !spec->part_size)
		return fail_usage("--keep counts parts; add --rotate SIZE");
	if (is_stdout(sink) && spec->part_size)
		return fail_usage("--rotate makes files; give -o a name for them");
	if (is_stdout(sink) && isatty(STDOUT_FILENO))
		return fail_usage("a recording is no text; pipe it somewhere, or give -o a file");
	if (is_stdout(sink))
		return 0;
	return spec->part_size ? find_parts(sink) : check_path(sink);
}

/* Or a power cut could take the file's name, and with it all that was synced. */
static void sync_folder(struct path path)
{
	const int fd = open(dirname(path.text), O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd >= 0) {
		fsync(fd);
		close(fd);
	}
}

static void make_way(const struct record_spec *spec)
{
	struct path old;

	snprintf(old.text, sizeof(old.text), "%s.old", spec->path);
	if (!spec->keeps_old || rename(spec->path, old.text))
		unlink(spec->path);
}

/* O_EXCL follows no link, so nobody can make root write somewhere else. */
static int create(struct sink *sink)
{
	const struct path path = path_of(sink, ++sink->part);

	if (sink->spec->may_overwrite && !sink->spec->part_size)
		make_way(sink->spec);
	memcpy(sink->path, path.text, sizeof(sink->path));
	sink->fd = open(path.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	if (sink->fd < 0)
		return errno == EEXIST ? fail_exists(path.text) : fail_to_create(path.text, errno);
	sink->is_regular = true;
	sink->size = sink->sealed_size = 0;
	sync_folder(path);
	return 0;
}

int sink_open(struct sink *sink)
{
	const char *path = sink->spec->path;

	if (!is_stdout(sink) && (sink->spec->part_size || !is_stream(path)))
		return create(sink);
	snprintf(sink->path, sizeof(sink->path), "%s", is_stdout(sink) ? "standard output" : path);
	sink->fd = is_stdout(sink) ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3) :
				     open(path, O_WRONLY | O_CLOEXEC);
	return sink->fd < 0 ? fail_to_create(sink->path, errno) : 0;
}

void sink_close(struct sink *sink)
{
	if (sink->fd >= 0)
		close(sink->fd);
	sink->fd = -1;
}

static int fail_to_write(const struct sink *sink, int error)
{
	if (error == EPIPE)
		return -EPIPE;
	if (sink->is_regular && ftruncate(sink->fd, (off_t)sink->sealed_size))
		warning("%s ends in a part of an interval, which readers skip", sink->path);
	return fail(
		-error,
		"cannot write to %s (%s); the intervals before this one are whole; make room, or bound the size with --rotate and --keep",
		sink->path, strerror(error));
}

int sink_write(struct sink *sink, const uint8_t *bytes, size_t size)
{
	const int err = sink->fd < 0 ? create(sink) : 0;

	while (!err && size) {
		const ssize_t written = write(sink->fd, bytes, size);

		if (written < 0)
			return fail_to_write(sink, errno);
		bytes += written;
		size -= (size_t)written;
		sink->size += (uint64_t)written;
	}
	return err;
}

int sink_seal(struct sink *sink)
{
	const struct record_spec *spec = sink->spec;

	if (sink->is_regular && fdatasync(sink->fd))
		return fail_to_write(sink, errno);
	sink->sealed_size = sink->size;

	/* Only now, so that an old part never makes way for an empty one. */
	for (; spec->nr_kept && sink->part - sink->first_part >= spec->nr_kept; sink->first_part++)
		if (unlink(path_of(sink, sink->first_part).text) && errno != ENOENT)
			warning("cannot delete %s (%s)", path_of(sink, sink->first_part).text,
				strerror(errno));
	if (spec->part_size && sink->size >= spec->part_size)
		sink_close(sink);
	return 0;
}
