/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Generic macros for heap arrays and embedded structs. */
#pragma once

#include <stddef.h>
#include <stdlib.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

/* The struct of @type that has *@pointer as its @member, as in the kernel. */
#define container_of(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

/* Less than, equal to or greater than zero, as qsort() wants it. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Makes room for one more item. The capacity is implied: @count rounded up to a power of two. */
static inline void *array_make_room(void *items, size_t count, size_t item_size)
{
	if (items && (count & (count - 1)))
		return items;
	return reallocarray(items, count ? 2 * count : 1, item_size);
}

/* Adds an uninitialized item to a heap array and returns it, or NULL if memory is out. */
/* NOLINTBEGIN(bugprone-sizeof-expression): the items may be pointers. */
#define array_push(items, count)                                                        \
	({                                                                              \
		typeof(items) grown_ = array_make_room(items, count, sizeof(*(items))); \
		if (grown_)                                                             \
			(items) = grown_;                                               \
		grown_ ? &grown_[(count)++] : NULL;                                     \
	})
/* NOLINTEND(bugprone-sizeof-expression) */

/* qsort() that takes an empty array, which may be NULL. */
#define array_sort(items, count, compare)                               \
	do {                                                            \
		if ((count) > 1)                                        \
			qsort(items, count, sizeof(*(items)), compare); \
	} while (0)
