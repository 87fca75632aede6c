/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Keeps the lines of recordings between their scan and their reading. Each interval becomes a zstd
 * frame of its own, so intervals can be read in any order, whether they came from a pipe or from
 * the middle of a repacked file. The first few MiB stay in memory, and more go to a temporary file.
 */
#pragma once

#include "src/files/recording/lines.h"

struct spool;

/* Returns NULL if out of memory. */
struct spool *spool_new(void);
void spool_free(struct spool *spool);

/* Adds @line to the current frame. A LINE_END ends the frame. */
int spool_write(struct spool *spool, const struct line_item *line);

/* Where the next frame will begin. Valid only between frames. */
uint64_t spool_size(const struct spool *spool);

void spool_seek(struct spool *spool, uint64_t frame_offset);

/* The text of @line is valid until the next call. */
int spool_read(struct spool *spool, struct line_item *line);
