// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/files/recording/spool.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "src/base/log.h"

enum {
	TAIL_SIZE = 4 << 20,
	READ_SIZE = 16 << 10,
	COMPRESSION_LEVEL = 1,
};

struct spool {
	ZSTD_CCtx *compressor;
	ZSTD_DCtx *decompressor;
	int fd;		    /* has all that came before the tail; -1 until there is any */
	uint64_t file_size; /* so the tail's offset in the spool */
	ZSTD_outBuffer tail;
	uint64_t read_offset; /* of what follows "in" */
	ZSTD_inBuffer in;
	uint8_t read_buffer[READ_SIZE];
	uint8_t text[MAX_LINE_SIZE];
	uint8_t tail_buffer[];
};

struct spool *spool_new(void)
{
	struct spool *spool = calloc(1, sizeof(*spool) + TAIL_SIZE);

	if (!spool)
		return NULL;
	spool->fd = -1;
	spool->tail = (ZSTD_outBuffer){ .dst = spool->tail_buffer, .size = TAIL_SIZE };
	spool->compressor = ZSTD_createCCtx();
	spool->decompressor = ZSTD_createDCtx();
	if (!spool->compressor || !spool->decompressor) {
		spool_free(spool);
		return NULL;
	}
	ZSTD_CCtx_setParameter(spool->compressor, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
	return spool;
}

void spool_free(struct spool *spool)
{
	if (!spool)
		return;
	ZSTD_freeCCtx(spool->compressor);
	ZSTD_freeDCtx(spool->decompressor);
	if (spool->fd >= 0)
		close(spool->fd);
	free(spool);
}

static int flush_tail(struct spool *spool)
{
	const size_t size = spool->tail.pos;

	if (spool->fd < 0)
		spool->fd = temporary_open();
	if (spool->fd < 0)
		return spool->fd;
	spool->tail.pos = 0;
	spool->file_size += size;
	return temporary_write(spool->fd, spool->tail_buffer, size, spool->file_size - size);
}

static int compress(struct spool *spool, ZSTD_inBuffer in, ZSTD_EndDirective directive)
{
	for (;;) {
		const size_t left = ZSTD_compressStream2(spool->compressor, &spool->tail, &in,
							 directive);
		const int err = spool->tail.pos == TAIL_SIZE ? flush_tail(spool) : 0;

		if (ZSTD_isError(left))
			return fail_no_memory();
		if (err || (directive == ZSTD_e_end ? !left : in.pos == in.size))
			return err;
	}
}

int spool_write(struct spool *spool, const struct line_item *line)
{
	struct line_item header = *line;

	header.text.data = NULL;
	return compress(spool, (ZSTD_inBuffer){ &header, sizeof(header), 0 }, ZSTD_e_continue) ?:
		       compress(spool, (ZSTD_inBuffer){ line->text.data, line->text.size, 0 },
				line->result == LINE_END ? ZSTD_e_end : ZSTD_e_continue);
}

uint64_t spool_size(const struct spool *spool)
{
	return spool->file_size + spool->tail.pos;
}

void spool_seek(struct spool *spool, uint64_t frame_offset)
{
	ZSTD_DCtx_reset(spool->decompressor, ZSTD_reset_session_only);
	spool->read_offset = frame_offset;
	spool->in = (ZSTD_inBuffer){};
}

static int refill(struct spool *spool)
{
	const uint64_t offset = spool->read_offset;

	if (offset >= spool->file_size)
		spool->in = (ZSTD_inBuffer){ spool->tail_buffer + (offset - spool->file_size),
					     spool_size(spool) - offset, 0 };
	else
		spool->in = (ZSTD_inBuffer){ spool->read_buffer,
					     MIN(READ_SIZE, spool->file_size - offset), 0 };
	spool->read_offset += spool->in.size;
	if (offset >= spool->file_size)
		return 0;
	return temporary_read(spool->fd, spool->read_buffer, spool->in.size, offset);
}

static int decompress(struct spool *spool, ZSTD_outBuffer out)
{
	int err = 0;

	while (!err && out.pos < out.size) {
		if (ZSTD_isError(ZSTD_decompressStream(spool->decompressor, &out, &spool->in)))
			return fail(-EIO, "a temporary file has changed; check the disk of TMPDIR");
		if (out.pos < out.size && spool->in.pos == spool->in.size)
			err = refill(spool);
	}
	return err;
}

int spool_read(struct spool *spool, struct line_item *line)
{
	const int err = decompress(spool, (ZSTD_outBuffer){ line, sizeof(*line), 0 });

	line->text = (struct bytes){ spool->text, MIN(line->text.size, sizeof(spool->text)) };
	return err ?: decompress(spool, (ZSTD_outBuffer){ spool->text, line->text.size, 0 });
}
