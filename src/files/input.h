/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Buffered input from a file or a pipe, with peeking and seeking; and temporary files. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
	INPUT_NAME_SIZE = 256,
	MAX_PEEK = 128 * 1024,
	INPUT_LOOKBACK = 256 * 1024,
	INPUT_SLACK = 8, /* padding that may be read past the last byte; its value is undefined */
};

struct input {
	char name[INPUT_NAME_SIZE]; /* printable */
	const char *path;	    /* borrowed */
	int fd;
	int pipe_fd; /* is read once "fd", a copy of its start, has ended; or -1 */
	int error;   /* a read error, already reported; callers then see the end of the input */
	bool is_seekable;
	bool is_drained; /* read() has reached the end, or failed */
	uint64_t size;	 /* 0 for a pipe */
	uint64_t offset; /* of the buffer's first byte */
	uint8_t *buffer;
	size_t next; /* buffer[next] to buffer[end - 1] are not yet consumed */
	size_t end;
};

struct bytes {
	const uint8_t *data;
	size_t size;
};

/* "-" is standard input. The caller closes @input even if this fails. */
int input_open(struct input *input, const char *path);
void input_close(struct input *input);

/*
 * Returns all buffered bytes without consuming them: at least @size (up to MAX_PEEK), unless the
 * input ends first. They are valid until the next call.
 */
struct bytes input_peek(struct input *input, size_t size);

/* Returns false if the input ends first. */
bool input_skip(struct input *input, uint64_t size);

static inline uint64_t input_position(const struct input *input)
{
	return input->offset + input->next;
}

/* A pipe can go back by INPUT_LOOKBACK at most. Returns false if @position is out of reach. */
bool input_seek(struct input *input, uint64_t position);

/* Copies a pipe to a temporary file. Call it before skipping anything. */
int input_make_seekable(struct input *input);

/* The same, but @input stays a pipe if we wait for it for a second in all, or it exceeds 1 GiB. */
int input_make_seekable_if_quick(struct input *input);

/* Opens a file with no name in $TMPDIR or /tmp. Returns its descriptor, or a negative errno. */
int temporary_open(void);

/* These two transfer all @size bytes, or fail. */
int temporary_write(int fd, const void *bytes, size_t size, uint64_t offset);
int temporary_read(int fd, void *bytes, size_t size, uint64_t offset);
