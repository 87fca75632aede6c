// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/record/rolling.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/base/log.h"

/* Old parts are deleted whole, so a full folder has all but one in so many of its size. */
enum { MIN_PARTS = 32 };

int rolling_init(struct rolling_recording *rolling, const char *folder, uint64_t max_size,
		 const struct selection *selection)
{
	*rolling = (struct rolling_recording){
		.folder = folder,
		/* Waiting for a slow disk would hold up the caller's other work. */
		.spec = { .path = rolling->stem,
			  .part_size = max_size / MIN_PARTS,
			  .max_size = max_size,
			  .may_overwrite = true,
			  .skips_sync = true },
	};
	snprintf(rolling->stem, sizeof(rolling->stem), "%s/exits", folder);
	return frame_writer_init(&rolling->writer, NULL, selection);
}

void rolling_free(struct rolling_recording *rolling)
{
	if (rolling->folder)
		frame_writer_free(&rolling->writer);
}

/* The folder is read for each new part, as someone may have deleted parts, or all of it. */
static int ready_part(struct rolling_recording *rolling)
{
	if (rolling->writer.part_file.fd >= 0)
		return 0;
	rolling->part_ns = 0;
	if (mkdir(rolling->folder, 0777) && errno != EEXIST)
		return -errno;
	if (faccessat(AT_FDCWD, rolling->folder, W_OK, AT_EACCESS))
		return -errno;
	return part_file_init(&rolling->writer.part_file, &rolling->spec);
}

static int write_interval(struct rolling_recording *rolling, const struct interval *interval)
{
	struct part_file *file = &rolling->writer.part_file;
	const int err = frame_writer_add(&rolling->writer, interval);
	struct stat status;

	rolling->part_ns += interval->duration_ns;
	if (err && file->fd >= 0 && !file->synced_size)
		unlink(file->path);
	if (err || rolling->part_ns >= MAX_PART_NS ||
	    (!fstat(file->fd, &status) && !status.st_nlink))
		part_file_close(file);
	return err;
}

/* The writer's own messages are those of "record", and would come again for each interval. */
static void try_to_write(struct rolling_recording *rolling, const struct interval *interval)
{
	struct log_buffer unheard = { .defers_stderr = true };
	int err;

	log_buffer_open(&unheard);
	err = ready_part(rolling);
	if (interval && err)
		rolling->writer.sequence++;
	else if (interval)
		err = write_interval(rolling, interval);
	unheard.nr_lines = 0;
	log_buffer_close();

	if (err && !rolling->is_failing)
		warning("cannot record in %s (%s); %s. The metrics go on, and each interval is tried",
			rolling->folder, strerror(err == -EUSAGE ? ENAMETOOLONG : -err),
			err == -ENOSPC || err == -EDQUOT ?
				"make room, or lower --record-size" :
				"give --record a folder that this user can write to");
	else if (!err && rolling->is_failing)
		notice("recording in %s again", rolling->folder);
	rolling->is_failing = err;
}

void rolling_check(struct rolling_recording *rolling)
{
	try_to_write(rolling, NULL);
}

void rolling_add(struct rolling_recording *rolling, const struct interval *interval)
{
	try_to_write(rolling, interval);
}
