/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A bounds-checked reader for either byte order. Past the end it gives 0 and sets has_overrun. */
#pragma once

#include <endian.h>
#include <string.h>

#include "src/files/input.h"

/* Reads an unsigned number of 1, 2, 4 or 8 bytes. Any other size gives 0. */
static __always_inline uint64_t number_at(const uint8_t *data, size_t size, bool is_big_endian)
{
	uint16_t half;
	uint32_t word;
	uint64_t wide;

	switch (size) {
	case 1:
		return *data;
	case 2:
		memcpy(&half, data, sizeof(half));
		return is_big_endian ? be16toh(half) : le16toh(half);
	case 4:
		memcpy(&word, data, sizeof(word));
		return is_big_endian ? be32toh(word) : le32toh(word);
	case 8:
		memcpy(&wide, data, sizeof(wide));
		return is_big_endian ? be64toh(wide) : le64toh(wide);
	default:
		return 0;
	}
}

struct byte_cursor {
	const uint8_t *next;
	size_t left;
	bool is_big_endian;
	bool has_overrun;
};

static inline struct byte_cursor cursor_over(struct bytes bytes, bool is_big_endian)
{
	return (struct byte_cursor){ .next = bytes.data,
				     .left = bytes.size,
				     .is_big_endian = is_big_endian };
}

static inline struct bytes cursor_take(struct byte_cursor *cursor, uint64_t size)
{
	const struct bytes taken = { cursor->next, size <= cursor->left ? size : 0 };

	cursor->has_overrun |= taken.size != size;
	cursor->next += taken.size;
	cursor->left = cursor->has_overrun ? 0 : cursor->left - taken.size;
	return taken;
}

static inline uint64_t cursor_number(struct byte_cursor *cursor, size_t size)
{
	const struct bytes bytes = cursor_take(cursor, size);

	return number_at(bytes.data, bytes.size, cursor->is_big_endian);
}

static inline uint32_t cursor_u32(struct byte_cursor *cursor)
{
	return (uint32_t)cursor_number(cursor, 4);
}

static inline uint64_t cursor_u64(struct byte_cursor *cursor)
{
	return cursor_number(cursor, 8);
}
