/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Opens a file with no name in $TMPDIR or /tmp. Returns its descriptor, or a negative errno. */
int scratch_open(void);

/* These two move all @size bytes, or fail. */
int scratch_write(int fd, const void *bytes, size_t size, uint64_t offset);
int scratch_read(int fd, void *bytes, size_t size, uint64_t offset);
