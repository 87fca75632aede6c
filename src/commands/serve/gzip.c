// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/serve/gzip.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#include "src/base/log.h"

enum {
	GZIP_WINDOW_BITS = 16 + MAX_WBITS,
	MEMORY_LEVEL = 8, /* zlib's default */
	CHUNK_SIZE = 64 << 10,
};

bool gzip_is_accepted(const char *codings)
{
	for (const char *next = codings ?: ""; *next; next += strspn(next, ", \t")) {
		const size_t length = strcspn(next, ",");
		const char *quality = memchr(next, '=', length);

		if (strcspn(next, ",; \t") == strlen("gzip") &&
		    !strncasecmp(next, "gzip", strlen("gzip")))
			return !quality || strtod(quality + 1, NULL) > 0;
		next += length;
	}
	return false;
}

int gzip_pack(struct evbuffer *packed, struct evbuffer *text)
{
	z_stream stream = { .next_in = evbuffer_pullup(text, -1),
			    .avail_in = (uInt)evbuffer_get_length(text) };
	int result = deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS, MEMORY_LEVEL,
				  Z_DEFAULT_STRATEGY);
	uint8_t chunk[CHUNK_SIZE];

	while (result == Z_OK) {
		stream.next_out = chunk;
		stream.avail_out = sizeof(chunk);
		result = deflate(&stream, Z_FINISH);
		if (evbuffer_add(packed, chunk, sizeof(chunk) - stream.avail_out))
			result = Z_MEM_ERROR;
	}
	deflateEnd(&stream);
	return result == Z_STREAM_END ? 0 : fail_no_memory();
}
