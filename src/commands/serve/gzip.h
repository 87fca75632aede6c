/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The gzip content coding of HTTP. */
#pragma once

#include <event2/buffer.h>
#include <stdbool.h>

/* Whether the value of an Accept-Encoding header, or NULL for none, allows gzip. */
bool gzip_is_accepted(const char *codings);

/* Adds @text to @packed, as one gzip stream. Fails only if memory is out. */
int gzip_pack(struct evbuffer *packed, struct evbuffer *text);
