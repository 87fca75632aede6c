/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The names of a rotated recording's parts: STEM.000001 and up. */
#pragma once

#include <string.h>

#include "src/base/number.h"

enum { PART_DIGITS = 6 };

/* Returns 0 unless @name is that of a part of @stem. A NULL @stem stands for any. */
static inline uint64_t part_number_of(const char *name, const char *stem)
{
	const char *dot = strrchr(name, '.');
	uint64_t number;

	if (!dot || !number_parse(dot + 1, &number))
		return 0;
	if (stem && (name + strlen(stem) != dot || strncmp(name, stem, strlen(stem)) != 0))
		return 0;
	/* Neither FILE.1 nor FILE.20260102 is a part. */
	if (strlen(dot + 1) != PART_DIGITS && (strlen(dot + 1) != PART_DIGITS + 1 || dot[1] == '0'))
		return 0;
	return number;
}
