/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#pragma once

#include <string.h>

/* Windows puts it before UTF-8. */
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* Returns NULL if @text does not start with @prefix. */
static inline const char *after_prefix(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}
