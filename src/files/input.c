// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/files/input.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/base/clock.h"
#include "src/base/log.h"
#include "src/base/text.h"

enum { BUFFER_SIZE = 4 * INPUT_LOOKBACK };

static int fail_to_open(const struct input *input, int error)
{
	if (error == ENOENT)
		return fail(-error, "there is no file %s; check the path", input->name);
	if (error == EACCES)
		return fail(-error,
			    "%s is closed to this user; have its owner run 'chmod a+r' on it",
			    input->name);
	return fail(-error, "cannot open %s (%s)%s", input->name, strerror(error),
		    *limit_cure(error) ? limit_cure(error) : "; check the path");
}

int input_open(struct input *input, const char *path)
{
	const bool is_stdin = !strcmp(path, "-");
	struct stat status;

	*input = (struct input){ .fd = is_stdin ? dup(STDIN_FILENO) :
						  open(path, O_RDONLY | O_CLOEXEC),
				 .path = path,
				 .pipe_fd = -1 };
	printable_copy(input->name, sizeof(input->name), is_stdin ? "standard input" : path);
	if (input->fd < 0 || fstat(input->fd, &status))
		return fail_to_open(input, errno);
	if (S_ISDIR(status.st_mode))
		return fail(
			-EISDIR,
			"%s is a folder with no numbered parts of a recording, nor the file 'data' of 'perf record --threads'; name the files in it",
			input->name);
	if (isatty(input->fd))
		return fail_usage("%s is a terminal; name a file, or pipe one in", input->name);

	input->is_seekable = S_ISREG(status.st_mode) && !lseek(input->fd, 0, SEEK_CUR);
	input->size = input->is_seekable ? (uint64_t)status.st_size : 0;
	input->buffer = malloc(BUFFER_SIZE + INPUT_SLACK);
	progress_begin();
	return input->buffer ? 0 : fail_no_memory();
}

void input_close(struct input *input)
{
	progress_hide();
	if (input->fd >= 0)
		close(input->fd);
	if (input->pipe_fd >= 0)
		close(input->pipe_fd);
	free(input->buffer);
}

static void read_more(struct input *input)
{
	ssize_t length;

	/*
	 * Drop consumed bytes. A pipe keeps INPUT_LOOKBACK of them for input_seek(). A file keeps
	 * none, so reads reuse the start of the buffer, which is in the CPU's cache.
	 */
	if (input->is_seekable || input->end == BUFFER_SIZE) {
		const size_t spent = input->next - (input->is_seekable ? 0 : INPUT_LOOKBACK);

		memmove(input->buffer, input->buffer + spent, input->end - spent);
		input->offset += spent;
		input->next -= spent;
		input->end -= spent;
	}
	length = read(input->fd, input->buffer + input->end,
		      MIN(BUFFER_SIZE - input->end, MAX_PEEK));
	if (length < 0)
		input->error = fail(-EIO, "cannot read %s past byte %ju (%s); check its disk",
				    input->name, (uintmax_t)(input->offset + input->end),
				    strerror(errno));
	if (!length && input->pipe_fd >= 0) {
		close(input->fd);
		input->fd = input->pipe_fd;
		input->pipe_fd = -1;
		return;
	}
	input->is_drained = length <= 0;
	input->end += MAX(length, 0);
	progress_show(input->name, input_position(input), input->size);
}

struct bytes input_peek(struct input *input, size_t size)
{
	while (input->end - input->next < MIN(size, MAX_PEEK) && !input->is_drained)
		read_more(input);
	return (struct bytes){ input->buffer + input->next, input->end - input->next };
}

bool input_skip(struct input *input, uint64_t size)
{
	while (size > input->end - input->next) {
		size -= input->end - input->next;
		input->next = input->end;
		if (!input_peek(input, 1).size)
			return false;
	}
	input->next += size;
	return true;
}

bool input_seek(struct input *input, uint64_t position)
{
	if (position >= input->offset && position - input->offset <= input->end) {
		input->next = position - input->offset;
		return true;
	}
	if (!input->is_seekable || position > input->size ||
	    lseek(input->fd, (off_t)position, SEEK_SET) < 0)
		return false;
	input->offset = position;
	input->next = input->end = 0;
	input->is_drained = input->error;
	return true;
}

/* Whether the pipe can be read within *@patience_ns, which is reduced by the time that it took. */
static bool is_readable(const struct input *input, uint64_t *patience_ns)
{
	const struct timespec timeout = timespec_of(*patience_ns);
	struct pollfd pipe = { .fd = input->fd, .events = POLLIN };
	const uint64_t start_ns = monotonic_ns();
	const bool is_ready = input->next < input->end || input->is_drained ||
			      ppoll(&pipe, 1, &timeout, NULL);

	*patience_ns -= MIN(*patience_ns, monotonic_ns() - start_ns);
	return is_ready;
}

static int copy_pipe(struct input *input, uint64_t patience_ns, uint64_t max_size)
{
	uint64_t size = 0;
	int err = 0;
	int copy;

	if (input->is_seekable)
		return 0;
	copy = temporary_open();
	if (copy < 0)
		return copy;
	while (!err && !input->is_seekable && size < max_size && is_readable(input, &patience_ns)) {
		const struct bytes bytes = input_peek(input, 1);

		err = temporary_write(copy, bytes.data, bytes.size, size);
		input_skip(input, bytes.size);
		size += bytes.size;
		input->is_seekable = !bytes.size;
	}
	if (input->is_seekable) {
		close(input->fd);
		input->size = size;
	} else {
		input->pipe_fd = input->fd;
	}
	input->fd = copy;
	input->offset = input->next = input->end = 0;
	input->is_drained = false;
	return err ?: input->error;
}

int input_make_seekable(struct input *input)
{
	return copy_pipe(input, NEVER, UINT64_MAX);
}

int input_make_seekable_if_quick(struct input *input)
{
	return copy_pipe(input, NSEC_PER_SEC, UINT64_C(1) << 30);
}
