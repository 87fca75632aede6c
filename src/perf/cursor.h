/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reads numbers of either byte order. Past the end it gives zeros, and remembers. */
#pragma once

#include <endian.h>
#include <string.h>

#include "src/files/input.h"

struct cursor {
	const uint8_t *next;
	size_t left;
	bool is_big_endian;
	bool has_overrun;
};

static inline struct cursor cursor_over(struct bytes bytes, bool is_big_endian)
{
	return (struct cursor){ .next = bytes.data,
				.left = bytes.size,
				.is_big_endian = is_big_endian };
}

static inline struct bytes cursor_take(struct cursor *cursor, uint64_t size)
{
	const struct bytes taken = { cursor->next, size <= cursor->left ? size : 0 };

	cursor->has_overrun |= taken.size != size;
	cursor->next += taken.size;
	cursor->left = cursor->has_overrun ? 0 : cursor->left - taken.size;
	return taken;
}

/* Of up to 8 bytes. */
static inline uint64_t cursor_number(struct cursor *cursor, size_t size)
{
	const struct bytes bytes = cursor_take(cursor, size);
	uint8_t wide[8] = {};
	uint64_t number;

	if (bytes.size)
		memcpy(&wide[cursor->is_big_endian ? sizeof(wide) - size : 0], bytes.data, size);
	memcpy(&number, wide, sizeof(number));
	return cursor->is_big_endian ? be64toh(number) : le64toh(number);
}

static inline uint32_t cursor_u32(struct cursor *cursor)
{
	return (uint32_t)cursor_number(cursor, 4);
}

static inline uint64_t cursor_u64(struct cursor *cursor)
{
	return cursor_number(cursor, 8);
}
