// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/record/part_file.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/base/log.h"
#include "src/files/recording/part_name.h"
#include "src/session/stop_signals.h"

enum { FIFO_POLL_MS = 50 };

struct path {
	char text[PATH_MAX];
};

static struct path path_of(const struct part_file *part_file, uint64_t part)
{
	struct path path;

	if (part_file->spec->part_size)
		snprintf(path.text, sizeof(path.text), "%s.%0*" PRIu64, part_file->spec->path,
			 PART_DIGITS, part);
	else
		snprintf(path.text, sizeof(path.text), "%s", part_file->spec->path);
	return path;
}

static uint64_t size_of(const struct part_file *part_file, uint64_t part)
{
	struct stat status;

	return lstat(path_of(part_file, part).text, &status) ? 0 : (uint64_t)status.st_size;
}

static bool is_stdout(const struct part_file *part_file)
{
	return !strcmp(part_file->spec->path, "-");
}

/* A FIFO or a character device. Writing to one overwrites nothing, so it needs no --force. */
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

/* If the directory entry @name is a part of this recording, widens first_part..part to cover it. */
static void extend_part_range(struct part_file *part_file, const char *name)
{
	const char *slash = strrchr(part_file->spec->path, '/');
	const uint64_t part = part_number_of(name, slash ? slash + 1 : part_file->spec->path);

	if (!part)
		return;
	part_file->older_size += part_file->spec->max_size ? size_of(part_file, part) : 0;
	part_file->first_part = part_file->part ? MIN(part_file->first_part, part) : part;
	part_file->part = MAX(part_file->part, part);
}

static int find_parts(struct part_file *part_file)
{
	struct path path = path_of(part_file, 0);
	DIR *folder = opendir(dirname(path.text));

	if (!folder)
		return fail_to_create(path_of(part_file, 1).text, errno);
	for (const struct dirent *entry; (entry = readdir(folder));)
		extend_part_range(part_file, entry->d_name);
	closedir(folder);
	if (part_file->part && !part_file->spec->may_overwrite)
		return fail(-EEXIST,
			    "%s exists; name another file with -o, or go on after it with --force",
			    path_of(part_file, part_file->part).text);
	return 0;
}

static int check_path(const struct part_file *part_file)
{
	const char *path = part_file->spec->path;
	struct path copy = path_of(part_file, 0);
	struct stat status;

	if (is_stream(path))
		return 0;
	if (!lstat(path, &status) && !S_ISREG(status.st_mode) && !S_ISLNK(status.st_mode))
		return fail(-EINVAL, "%s is a folder or a device; give -o the name of a file",
			    path);
	if (!lstat(path, &status) && !part_file->spec->may_overwrite)
		return fail_exists(path);
	if (faccessat(AT_FDCWD, dirname(copy.text), W_OK, AT_EACCESS))
		return fail_to_create(path, errno);
	return 0;
}

int part_file_init(struct part_file *part_file, const struct record_spec *spec)
{
	*part_file = (struct part_file){ .spec = spec, .fd = -1, .first_part = 1 };
	if (strlen(spec->path) > PATH_MAX - sizeof(".18446744073709551615"))
		return fail_usage("-o: the path is too long; give a shorter one");
	if (spec->nr_kept && !spec->part_size)
		return fail_usage("--keep counts parts; add --rotate SIZE");
	if (is_stdout(part_file) && spec->part_size)
		return fail_usage("--rotate makes files; give -o a name for them");
	if (is_stdout(part_file) && isatty(STDOUT_FILENO))
		return fail_usage("a recording is no text; pipe it somewhere, or give -o a file");
	if (is_stdout(part_file))
		return 0;
	return spec->part_size ? find_parts(part_file) : check_path(part_file);
}

/* Without this, a power cut could lose the new directory entry, and all the synced data with it. */
static void sync_folder(struct path path)
{
	const int fd = open(dirname(path.text), O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd >= 0) {
		fsync(fd);
		close(fd);
	}
}

static void remove_old_file(const struct record_spec *spec)
{
	struct path old;

	snprintf(old.text, sizeof(old.text), "%s.old", spec->path);
	if (!spec->keeps_old || rename(spec->path, old.text))
		unlink(spec->path);
}

/* O_EXCL follows no symlink, so another user cannot make root write somewhere else. */
static int create(struct part_file *part_file)
{
	const struct path path = path_of(part_file, ++part_file->part);

	if (part_file->spec->may_overwrite && !part_file->spec->part_size)
		remove_old_file(part_file->spec);
	memcpy(part_file->path, path.text, sizeof(part_file->path));
	part_file->fd = open(path.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	if (part_file->fd < 0)
		return errno == EEXIST ? fail_exists(path.text) : fail_to_create(path.text, errno);
	part_file->is_regular = true;
	part_file->size = part_file->synced_size = 0;
	if (!part_file->spec->skips_sync)
		sync_folder(path);
	return 0;
}

/* A FIFO opens only once it has a reader. If we are stopped before that, the recording is lost. */
static int open_stream(struct part_file *part_file, const char *path)
{
	int fd;

	while ((fd = open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC)) < 0 && errno == ENXIO) {
		part_file->had_no_reader = stop_signals_have_come();
		if (part_file->had_no_reader)
			return open("/dev/null", O_WRONLY | O_CLOEXEC);
		poll(NULL, 0, FIFO_POLL_MS);
	}
	if (fd >= 0)
		fcntl(fd, F_SETFL, 0);
	return fd;
}

int part_file_open(struct part_file *part_file)
{
	const char *path = part_file->spec->path;

	if (!is_stdout(part_file) && (part_file->spec->part_size || !is_stream(path)))
		return create(part_file);
	snprintf(part_file->path, sizeof(part_file->path), "%s",
		 is_stdout(part_file) ? "standard output" : path);
	part_file->fd = is_stdout(part_file) ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 3) :
					       open_stream(part_file, path);
	stop_signals_watch_output(part_file->fd);
	return part_file->fd < 0 ? fail_to_create(part_file->path, errno) : 0;
}

void part_file_close(struct part_file *part_file)
{
	stop_signals_watch_output(-1);
	if (part_file->fd >= 0)
		close(part_file->fd);
	part_file->fd = -1;
}

static const char *cure_for(const struct record_spec *spec, int error)
{
	if (error == EFBIG)
		return "raise 'ulimit -f', or give --rotate a size below it";
	if (error != ENOSPC && error != EDQUOT)
		return "check the disk";
	if (spec->nr_kept)
		return "make room, or lower --keep";
	return spec->part_size ? "make room, or bound the number of parts with --keep" :
				 "make room, or bound the size with --rotate and --keep";
}

static int fail_to_write(const struct part_file *part_file, int error)
{
	if (error == EPIPE)
		return -EPIPE;
	if (part_file->is_regular && ftruncate(part_file->fd, (off_t)part_file->synced_size))
		warning("%s ends in a part of an interval, which readers skip", part_file->path);
	return fail(-error, "cannot write to %s (%s); the intervals before this one are whole; %s",
		    part_file->path, strerror(error), cure_for(part_file->spec, error));
}

int part_file_write(struct part_file *part_file, const uint8_t *bytes, size_t size)
{
	const int err = part_file->fd < 0 ? create(part_file) : 0;

	while (!err && size) {
		const ssize_t written = write(part_file->fd, bytes, size);

		if (written < 0)
			return fail_to_write(part_file, errno);
		bytes += written;
		size -= (size_t)written;
		part_file->size += (uint64_t)written;
	}
	return err;
}

/* Leaves room for another frame of @frame_size. The newest part always stays. */
static bool has_too_much(const struct part_file *part_file, uint64_t frame_size)
{
	const struct record_spec *spec = part_file->spec;

	if (spec->nr_kept && part_file->part - part_file->first_part >= spec->nr_kept)
		return true;
	return spec->max_size && part_file->first_part < part_file->part &&
	       part_file->older_size + part_file->size + frame_size > spec->max_size;
}

static void delete_oldest(struct part_file *part_file)
{
	const struct path path = path_of(part_file, part_file->first_part);
	const uint64_t size = size_of(part_file, part_file->first_part++);

	part_file->older_size -= MIN(size, part_file->older_size);
	if (unlink(path.text) && errno != ENOENT)
		warning("cannot delete %s (%s)", path.text, strerror(errno));
}

int part_file_end_frame(struct part_file *part_file)
{
	const struct record_spec *spec = part_file->spec;
	const uint64_t frame_size = part_file->size - part_file->synced_size;

	if (part_file->is_regular && !spec->skips_sync && fdatasync(part_file->fd))
		return fail_to_write(part_file, errno);
	part_file->synced_size = part_file->size;

	/* Delete old parts only after the sync, so that an empty part never replaces one. */
	while (has_too_much(part_file, frame_size))
		delete_oldest(part_file);
	if (spec->part_size && part_file->size >= spec->part_size)
		part_file_close(part_file);
	return 0;
}

int part_file_check_reader(const struct part_file *part_file)
{
	if (!part_file->had_no_reader && !stop_signals_have_cut_output())
		return 0;
	return fail(-EIO, "nobody read %s, so the recording is lost from there on",
		    part_file->path);
}
