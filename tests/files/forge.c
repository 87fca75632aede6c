// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * forge [--big] [--pipe] [--zstd] <SCRIPT: prints a file of perf's, for what no machine of the lab
 * would write. The tests have perf itself read some of them. A script's lines are:
 *
 *   format SYSTEM NAME FIELD:SIZE...   these come first
 *   print TEXT                         what the last format prints
 *   NAME NS PID THREAD CPU VALUE...    a sample
 *   name NS PID TEXT
 *   fork NS PID PARENT
 *   death NS PID
 *   lost COUNT
 *   round
 *   clock SECONDS                      with --pipe: the samples' time 0, in seconds since 1970
 */
#include <err.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <zstd.h>

enum {
	MAX_FORMATS = 16,
	MAX_FIELDS = 12,
	FIRST_ID = 100,
	COMMON_SIZE = 8,
	TRAILER_SIZE = 32,
	ATTRIBUTE_SIZE = 128,
	/* Not a multiple of anything, so that records straddle the compressed ones. */
	COMPRESSED_CHUNK = 1001,
};

struct format {
	char system[32];
	char name[48];
	char fields[1024];
	char printing[512];
	uint32_t sizes[MAX_FIELDS];
	size_t nr_fields;
	size_t size;
};

struct buffer {
	FILE *stream;
	char *bytes;
	size_t size;
};

static struct format formats[MAX_FORMATS];
static size_t nr_formats;
static bool is_big, is_piped, is_compressed;

static void buffer_open(struct buffer *buffer)
{
	buffer->stream = open_memstream(&buffer->bytes, &buffer->size);
	if (!buffer->stream)
		err(1, "open_memstream");
}

static void put(FILE *out, size_t size, uint64_t number)
{
	for (size_t i = 0; i < size; i++)
		putc_unlocked(i < 8 ? (int)(number >> 8 * (is_big ? MIN(size, 8) - 1 - i : i) &
					    0xff) :
				      0,
			      out);
}

static void put_text(FILE *out, const char *text, size_t size)
{
	fputs(text, out);
	for (size_t i = strlen(text); i < size; i++)
		fputc('\0', out);
}

static void put_head(FILE *out, uint32_t type, size_t body_size)
{
	put(out, 4, type);
	put(out, 2, PERF_RECORD_MISC_KERNEL);
	put(out, 2, 8 + body_size);
}

static char *word(void)
{
	char *next = strtok(NULL, " \n");

	if (!next)
		errx(2, "a line is too short");
	return next;
}

static uint64_t number(void)
{
	return strtoull(word(), NULL, 0);
}

static void add_format(void)
{
	struct format *format = &formats[nr_formats++];

	snprintf(format->system, sizeof(format->system), "%s", word());
	snprintf(format->name, sizeof(format->name), "%s", word());
	snprintf(format->printing, sizeof(format->printing), "\"\"");
	format->size = COMMON_SIZE;
	for (char *field; (field = strtok(NULL, " \n"));) {
		const char *name = strsep(&field, ":");
		const uint32_t size = (uint32_t)strtoul(field, NULL, 10);

		sprintf(strchr(format->fields, '\0'),
			"\tfield:u%u %s;\toffset:%zu;\tsize:%u;\tsigned:0;\n", 8 * size, name,
			format->size, size);
		format->sizes[format->nr_fields++] = size;
		format->size += size;
	}
}

static void put_sample(FILE *out, size_t place)
{
	const struct format *format = &formats[place];
	const size_t raw_size = roundup(format->size + 4, 8) - 4;
	const uint64_t ns = number();

	put_head(out, PERF_RECORD_SAMPLE, 40 + 4 + raw_size);
	put(out, 8, 0);
	put(out, 4, number());
	put(out, 4, number());
	put(out, 8, ns);
	put(out, 8, FIRST_ID + place);
	put(out, 4, number());
	put(out, 4, 0);
	put(out, 4, raw_size);
	put(out, 2, FIRST_ID + place);
	put(out, COMMON_SIZE - 2, 0);
	for (size_t i = 0; i < format->nr_fields; i++)
		put(out, format->sizes[i], number());
	put(out, raw_size - format->size, 0);
}

static void put_trailer(FILE *out, uint64_t ns)
{
	put(out, 8, 0);
	put(out, 8, ns);
	put(out, 8, FIRST_ID);
	put(out, 8, 0);
}

static void put_process(FILE *out, uint32_t type)
{
	const uint64_t ns = number();
	const uint64_t pid = number();
	const uint64_t other = type == PERF_RECORD_FORK ? number() : pid;

	put_head(out, type, 24 + TRAILER_SIZE);
	put(out, 4, pid);
	put(out, 4, other);
	if (type == PERF_RECORD_COMM) {
		put_text(out, word(), 16);
	} else {
		put(out, 4, pid);
		put(out, 4, other);
		put(out, 8, ns);
	}
	put_trailer(out, ns);
}

static void put_line(FILE *out, char *line)
{
	const char *verb = strtok(line, " \t\n");
	size_t place = 0;

	while (verb && place < nr_formats && strcmp(formats[place].name, verb) != 0)
		place++;
	if (!verb)
		return;
	if (place < nr_formats) {
		put_sample(out, place);
	} else if (!strcmp(verb, "format")) {
		add_format();
	} else if (!strcmp(verb, "print")) {
		snprintf(formats[nr_formats - 1].printing, sizeof(formats->printing), "%s",
			 strtok(NULL, "\n"));
	} else if (!strcmp(verb, "round")) {
		put_head(out, 68, 0);
	} else if (!strcmp(verb, "clock")) {
		put_head(out, 80, 32);
		put(out, 8, 29);
		put(out, 8, 0);
		put(out, 8, number() * 1000000000);
		put(out, 8, 0);
	} else if (!strcmp(verb, "lost")) {
		put_head(out, PERF_RECORD_LOST, 16 + TRAILER_SIZE);
		put(out, 8, FIRST_ID);
		put(out, 8, number());
		put_trailer(out, 0);
	} else if (!strcmp(verb, "name")) {
		put_process(out, PERF_RECORD_COMM);
	} else if (!strcmp(verb, "fork")) {
		put_process(out, PERF_RECORD_FORK);
	} else if (!strcmp(verb, "death")) {
		put_process(out, PERF_RECORD_EXIT);
	} else {
		errx(2, "there is no format %s", verb);
	}
}

static void compress(struct buffer *records)
{
	ZSTD_CCtx *context = ZSTD_createCCtx();
	struct buffer packed;

	buffer_open(&packed);
	for (size_t done = 0; done < records->size; done += COMPRESSED_CHUNK) {
		ZSTD_inBuffer in = { records->bytes + done,
				     MIN(records->size - done, COMPRESSED_CHUNK), 0 };
		char bytes[2 * COMPRESSED_CHUNK];
		ZSTD_outBuffer out = { bytes, sizeof(bytes), 0 };

		if (ZSTD_compressStream2(context, &out, &in, ZSTD_e_flush))
			errx(1, "cannot compress");
		put_head(packed.stream, 81, out.pos);
		fwrite(bytes, 1, out.pos, packed.stream);
	}
	ZSTD_freeCCtx(context);
	fclose(packed.stream);
	free(records->bytes);
	*records = packed;
}

static void put_file(FILE *out, const char *text)
{
	put(out, 8, strlen(text));
	fputs(text, out);
}

static void put_tracing_data(FILE *out)
{
	put_text(out, "\x17\x08\x44tracing0.6", 14);
	put(out, 1, is_big);
	put(out, 1, 8);
	put(out, 4, 4096);
	put_text(out, "header_page", 12);
	put_file(out, "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
		      "\tfield: local_t commit;\toffset:8;\tsize:8;\tsigned:1;\n"
		      "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
		      "\tfield: char data;\toffset:16;\tsize:4080;\tsigned:1;\n");
	put_text(out, "header_event", 13);
	put_file(out, "");
	put(out, 4, 0);
	put(out, 4, nr_formats);
	for (size_t i = 0; i < nr_formats; i++) {
		char text[2048];

		snprintf(text, sizeof(text),
			 "name: %.47s\nID: %zu\nformat:\n\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n%.1023s\nprint fmt: %.511s\n",
			 formats[i].name, FIRST_ID + i, formats[i].fields, formats[i].printing);
		put_text(out, formats[i].system, strlen(formats[i].system) + 1);
		put(out, 4, 1);
		put_file(out, text);
	}
	/* No symbols, no printk formats and no names of threads. */
	put(out, 16, 0);
	put(out, (size_t)(-ftell(out) & 7), 0);
}

static void put_attribute(size_t place)
{
	const int stamps_all = 18;

	put(stdout, 4, PERF_TYPE_TRACEPOINT);
	put(stdout, 4, ATTRIBUTE_SIZE);
	put(stdout, 8, FIRST_ID + place);
	put(stdout, 8, 1);
	put(stdout, 8,
	    PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_CPU |
		    PERF_SAMPLE_RAW);
	put(stdout, 8, 0);
	put(stdout, 8, 1ULL << (is_big ? 63 - stamps_all : stamps_all));
	put(stdout, ATTRIBUTE_SIZE - 48, 0);
}

static void print_piped(const struct buffer *tracing, const struct buffer *records)
{
	put(stdout, 8, 16);
	for (size_t i = 0; i < nr_formats; i++) {
		put_head(stdout, 64, ATTRIBUTE_SIZE + 8);
		put_attribute(i);
		put(stdout, 8, FIRST_ID + i);
	}
	put_head(stdout, 66, 8);
	put(stdout, 4, tracing->size);
	put(stdout, 4, 0);
	fwrite(tracing->bytes, 1, tracing->size, stdout);
	fwrite(records->bytes, 1, records->size, stdout);
}

static void put_section(uint64_t offset, uint64_t size)
{
	put(stdout, 8, offset);
	put(stdout, 8, size);
}

static void print_sections(const struct buffer *tracing, const struct buffer *records)
{
	const uint64_t ids = 104;
	const uint64_t attributes = ids + 8 * nr_formats;
	const uint64_t data = attributes + (ATTRIBUTE_SIZE + 16) * nr_formats;
	const uint64_t features = data + records->size + 48;

	put(stdout, 8, ids);
	put(stdout, 8, ATTRIBUTE_SIZE + 16);
	put_section(attributes, data - attributes);
	put_section(data, records->size);
	put_section(0, 0);
	put(stdout, 32, 1 << 1 | 1 << 3 | 1 << 9); /* the tracing data, the host and the CPU */
	for (size_t i = 0; i < nr_formats; i++)
		put(stdout, 8, FIRST_ID + i);
	for (size_t i = 0; i < nr_formats; i++) {
		put_attribute(i);
		put_section(ids + 8 * i, 8);
	}
	fwrite(records->bytes, 1, records->size, stdout);
	put_section(features, tracing->size);
	put_section(features + tracing->size, 4 + 64);
	put_section(features + tracing->size + 4 + 64, 4 + 64);
	fwrite(tracing->bytes, 1, tracing->size, stdout);
	put(stdout, 4, 64);
	put_text(stdout, "forge", 64);
	put(stdout, 4, 64);
	put_text(stdout, "GenuineIntel,6,85,4", 64);
}

int main(int argc, char **argv)
{
	struct buffer records;
	struct buffer tracing;
	char line[1024];

	for (int i = 1; i < argc; i++) {
		is_big |= !strcmp(argv[i], "--big");
		is_piped |= !strcmp(argv[i], "--pipe");
		is_compressed |= !strcmp(argv[i], "--zstd");
	}
	buffer_open(&records);
	while (fgets(line, sizeof(line), stdin))
		put_line(records.stream, line);
	fclose(records.stream);
	if (is_compressed)
		compress(&records);
	buffer_open(&tracing);
	put_tracing_data(tracing.stream);
	fclose(tracing.stream);

	fputs(is_big ? "2ELIFREP" : "PERFILE2", stdout);
	(is_piped ? print_piped : print_sections)(&tracing, &records);
	free(tracing.bytes);
	free(records.bytes);
	return fflush(stdout) ? 1 : 0;
}
