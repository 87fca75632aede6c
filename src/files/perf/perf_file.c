// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/files/perf/perf_file.h"

#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/param.h>
#include <unistd.h>
#include <zstd.h>

#include "src/base/log.h"
#include "src/files/perf/pairing.h"
#include "src/files/perf/probes.h"
#include "src/files/perf/queue.h"

/* The record types that the perf tool adds to the kernel's (enum perf_user_event_type). */
enum {
	RECORD_ATTRIBUTE = 64,
	RECORD_TRACING_DATA = 66,
	RECORD_BUILD_ID = 67,
	RECORD_FINISHED_ROUND = 68,
	RECORD_AUXTRACE = 71,
	RECORD_FEATURE = 80,
	RECORD_COMPRESSED = 81,
	RECORD_COMPRESSED_2 = 83,
};

enum {
	RECORD_HEADER_SIZE = 8,
	UNPACKED_SIZE = 2 * (UINT16_MAX + 1),
	/* In PERF_RECORD_LOST_SAMPLES: the user's BPF filter dropped the samples on purpose. */
	LOST_TO_BPF = 1 << 15,
	/* A round is one pass over perf's buffers. perf sorts across two, at times too few. */
	NR_HELD_ROUNDS = 3,
};

struct perf_record {
	uint32_t type;
	uint16_t misc;
	uint16_t size;
	struct bytes body;
};

struct perf_reader {
	struct file_reader *file_reader;
	struct input *input;
	struct perf_header header;
	struct probes probes;
	struct queue queue;
	struct pairing pairing;
	bool is_pairing;
	bool is_scanning;	/* the samples only extend "segment" */
	struct segment segment; /* in the samples' own clock; its run is a hash of their times */
	uint64_t round_ends_ns[NR_HELD_ROUNDS]; /* latest sample time by round, newest first */
	uint64_t nr_lost;			/* the sum of the PERF_RECORD_LOST records */
	uint64_t nr_lost_unplaced; /* the part of nr_lost that no SAMPLE_LOSS has yet */
	uint64_t nr_lost_in_all;   /* from PERF_RECORD_LOST_SAMPLES, which perf writes at the end */
	ZSTD_DCtx *decompressor;
	size_t nr_unpacked;
	uint8_t unpacked[UNPACKED_SIZE + INPUT_SLACK];
};

bool is_perf_file(struct input *input)
{
	const struct bytes start = input_peek(input, 8);

	return start.size >= 8 &&
	       (!memcmp(start.data, "PERFILE2", 8) || !memcmp(start.data, "2ELIFREP", 8));
}

static int enqueue(struct perf_reader *reader, const struct perf_sample *sample)
{
	if (sample->ns > MAX_SAMPLE_NS)
		return -EBADMSG;
	if (reader->is_scanning)
		return 0;
	*queue_room(&reader->queue) = *sample;
	return queue_commit(&reader->queue, 1);
}

static int bind_probes(struct perf_reader *reader)
{
	return reader->probes.arch ? 0 :
				     probes_init(&reader->probes, &reader->header,
						 reader->file_reader, reader->input->name);
}

static int scan_sample(struct segment *segment, uint64_t ns)
{
	segment->start_ns = segment->sequence++ ? MIN(segment->start_ns, ns) : ns;
	segment->end_ns = MAX(segment->end_ns, ns);
	segment->run = segment->run * 31 + ns;
	return 0;
}

static int take_sample(struct perf_reader *reader, const struct perf_record *record)
{
	const bool follows_loss = reader->nr_lost_unplaced;
	struct perf_sample *room = queue_room(&reader->queue);
	struct perf_sample *made = room + follows_loss;
	const int count = bind_probes(reader) ?:
				  probes_apply(&reader->probes, &reader->header, record->body,
					       record->misc, made);

	if (count <= 0 || made->ns > MAX_SAMPLE_NS)
		return count <= 0 ? count : -EBADMSG;
	if (reader->is_scanning)
		return scan_sample(&reader->segment, made->ns);
	/* Give the loss the time of the next sample, which follows it in the same CPU's buffer. */
	if (follows_loss)
		*room = (struct perf_sample){ .ns = made->ns,
					      .first = reader->nr_lost_unplaced,
					      .kind = SAMPLE_LOSS };
	reader->nr_lost_unplaced = 0;
	reader->round_ends_ns[0] = MAX(reader->round_ends_ns[0], made->ns);
	return queue_commit(&reader->queue, (size_t)count + follows_loss);
}

/* Only cycle samples need the names of threads. They are kept as if each were a process. */
static int enqueue_task(struct perf_reader *reader, struct perf_sample sample,
			uint32_t parent_thread)
{
	if (sample.pid == sample.thread)
		return enqueue(reader, &sample);
	sample.pid = sample.thread;
	if (sample.kind == SAMPLE_FORK)
		sample.first = parent_thread;
	return cycles_bind(&reader->header) ? enqueue(reader, &sample) : 0;
}

static int take_name(struct perf_reader *reader, struct byte_cursor body)
{
	struct perf_sample sample = { .ns = header_time_of(&reader->header, body),
				      .kind = SAMPLE_NAME };

	sample.pid = cursor_u32(&body);
	sample.thread = cursor_u32(&body);
	memcpy(sample.name, body.next, strnlen((const char *)body.next, MIN(body.left, COMM_SIZE)));
	/* The records that perf synthesizes for existing processes have no valid time. */
	if (sample.ns > MAX_SAMPLE_NS)
		sample.ns = 0;
	return enqueue_task(reader, sample, 0);
}

static int take_fork_or_exit(struct perf_reader *reader, enum sample_kind kind,
			     struct byte_cursor body)
{
	struct perf_sample sample = { .pid = cursor_u32(&body), .kind = kind };
	uint32_t parent_thread;

	sample.first = cursor_u32(&body);
	sample.thread = cursor_u32(&body);
	parent_thread = cursor_u32(&body);
	sample.ns = cursor_u64(&body);
	return enqueue_task(reader, sample, parent_thread);
}

static int begin_pairing(struct perf_reader *reader)
{
	const struct perf_header *header = &reader->header;
	const struct file_metadata metadata = {
		.arch = reader->probes.arch,
		.backend = reader->probes.backend ?: reader->probes.arch->backends[0],
		.host = header->host,
		.run = reader->segment.run,
		.times_whole_exits = reader->probes.selection.times_whole_exits,
		.lacks_times = reader->probes.lacks_entries,
		.counts_from_boot = !header->has_dates,
	};

	if (reader->is_pairing)
		return 0;
	reader->is_pairing = true;
	reader->probes.backend = metadata.backend;
	reader->pairing.realtime_offset_ns = header->has_dates ? header->realtime_offset_ns : 0;
	return file_reader_set_metadata(reader->file_reader, &metadata) ?:
		       pairing_begin(&reader->pairing);
}

static int release(struct perf_reader *reader, uint64_t limit_ns)
{
	return begin_pairing(reader) ?:
		       queue_release(&reader->queue, limit_ns, pairing_take, &reader->pairing);
}

static int finish_round(struct perf_reader *reader)
{
	uint64_t *ends_ns = reader->round_ends_ns;
	const uint64_t limit_ns = ends_ns[NR_HELD_ROUNDS - 1];

	memmove(&ends_ns[1], ends_ns, (NR_HELD_ROUNDS - 1) * sizeof(*ends_ns));
	/* queue_release() moves every sample that stays queued, so wait until a third are new. */
	if (reader->is_scanning || !reader->probes.backend || reader->header.is_of_folder ||
	    reader->queue.nr_samples < 3 * reader->queue.nr_sorted / 2)
		return 0;
	return release(reader, limit_ns);
}

/* Handles the record types that may also occur inside a compressed record. */
static int take_record(struct perf_reader *reader, const struct perf_record *record)
{
	struct byte_cursor body = cursor_over(record->body, reader->header.is_big_endian);

	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		return take_sample(reader, record);
	case PERF_RECORD_COMM:
		return take_name(reader, body);
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return cycles_take_mapping(&reader->pairing.cycles, body, record->misc,
					   record->type == PERF_RECORD_MMAP2);
	case PERF_RECORD_FORK:
		return take_fork_or_exit(reader, SAMPLE_FORK, body);
	case PERF_RECORD_EXIT:
		return take_fork_or_exit(reader, SAMPLE_DEATH, body);
	case PERF_RECORD_LOST:
		cursor_u64(&body);
		reader->nr_lost -= reader->nr_lost_unplaced;
		reader->nr_lost_unplaced += cursor_u64(&body);
		reader->nr_lost += reader->nr_lost_unplaced;
		return 0;
	case PERF_RECORD_LOST_SAMPLES:
		reader->nr_lost_in_all += record->misc & LOST_TO_BPF ? 0 : cursor_u64(&body);
		return 0;
	case RECORD_FINISHED_ROUND:
		return finish_round(reader);
	default:
		return 0;
	}
}

/* Returns -EAGAIN if @bytes has only part of the record, or -EBADMSG; both with no message. */
static inline int parse_record(struct perf_record *record, struct bytes bytes, bool is_big_endian)
{
	record->size = RECORD_HEADER_SIZE;
	if (bytes.size < record->size)
		return -EAGAIN;
	record->type = (uint32_t)number_at(bytes.data, 4, is_big_endian);
	record->misc = (uint16_t)number_at(bytes.data + 4, 2, is_big_endian);
	record->size = (uint16_t)number_at(bytes.data + 6, 2, is_big_endian);
	if (record->size < RECORD_HEADER_SIZE || record->type > UINT8_MAX)
		return -EBADMSG;
	record->body = (struct bytes){ bytes.data + RECORD_HEADER_SIZE,
				       record->size - RECORD_HEADER_SIZE };
	return bytes.size < record->size ? -EAGAIN : 0;
}

static int take_unpacked(struct perf_reader *reader)
{
	struct bytes rest = { reader->unpacked, reader->nr_unpacked };
	struct perf_record record;
	int err;

	while (!(err = parse_record(&record, rest, reader->header.is_big_endian))) {
		err = take_record(reader, &record);
		if (err)
			return err;
		rest = (struct bytes){ rest.data + record.size, rest.size - record.size };
	}
	memmove(reader->unpacked, rest.data, rest.size);
	reader->nr_unpacked = rest.size;
	return err == -EAGAIN ? 0 : err;
}

/* The compressed records form one zstd stream, so an inner record may span two of them. */
static int take_compressed(struct perf_reader *reader, struct bytes bytes)
{
	ZSTD_inBuffer in = { .src = bytes.data, .size = bytes.size };
	bool is_full = true;
	int err = 0;

	reader->decompressor = reader->decompressor ?: ZSTD_createDCtx();
	if (!reader->decompressor)
		return fail_no_memory();
	while (!err && (in.pos < in.size || is_full)) {
		ZSTD_outBuffer out = { reader->unpacked, UNPACKED_SIZE, reader->nr_unpacked };

		if (ZSTD_isError(ZSTD_decompressStream(reader->decompressor, &out, &in)))
			return -EBADMSG;
		reader->nr_unpacked = out.pos;
		is_full = out.pos == out.size;
		err = take_unpacked(reader);
	}
	return err;
}

/* Handles a top-level record. Tracing data and AUX traces have a payload after the record. */
static int take_outer_record(struct perf_reader *reader, const struct perf_record *record)
{
	struct byte_cursor body = cursor_over(record->body, reader->header.is_big_endian);

	switch (record->type) {
	case RECORD_ATTRIBUTE:
		return header_add_attribute(&reader->header, body);
	case RECORD_FEATURE:
		return header_add_feature(&reader->header, body);
	case RECORD_BUILD_ID:
		return header_add_build_id(&reader->header, body, record->misc);
	case RECORD_TRACING_DATA:
		return header_add_formats(&reader->header, reader->input, cursor_u32(&body));
	case RECORD_AUXTRACE:
		return input_skip(reader->input, cursor_u64(&body)) ? 0 : -EAGAIN;
	case RECORD_COMPRESSED:
		return take_compressed(reader, record->body);
	case RECORD_COMPRESSED_2:
		return take_compressed(reader, cursor_take(&body, cursor_u64(&body)));
	default:
		return take_record(reader, record);
	}
}

/* Fast path: nearly all records are samples, so parse them straight from the input buffer. */
static int take_buffered_samples(struct perf_reader *reader)
{
	struct bytes rest = input_peek(reader->input, 0);
	const uint8_t *start = rest.data;
	struct perf_record record;
	int err = 0;

	rest.size = MIN(rest.size, reader->header.data_end - input_position(reader->input));
	while (!parse_record(&record, rest, reader->header.is_big_endian) &&
	       record.type == PERF_RECORD_SAMPLE) {
		err = take_sample(reader, &record);
		if (err)
			break;
		rest = (struct bytes){ rest.data + record.size, rest.size - record.size };
	}
	input_skip(reader->input, (size_t)(rest.data - start));
	return err;
}

/* Records have no marker to resynchronize on, so reading stops at the first damage. */
static int read_records(struct perf_reader *reader)
{
	struct input *input = reader->input;
	uint64_t position = 0;
	int err = 0;

	while (!err && (position = input_position(input)) < reader->header.data_end) {
		struct bytes bytes = input_peek(input, RECORD_HEADER_SIZE);
		struct perf_record record;

		if (!bytes.size && reader->header.is_piped)
			return 0;
		err = parse_record(&record, bytes, reader->header.is_big_endian);
		if (err == -EAGAIN)
			err = parse_record(&record, input_peek(input, record.size),
					   reader->header.is_big_endian);
		if (err)
			break;
		input_skip(input, record.size);
		err = take_outer_record(reader, &record);
		if (!err && input_position(input) < reader->header.data_end) {
			err = take_buffered_samples(reader);
			position = input_position(input);
		}
	}
	if (err != -EBADMSG && err != -EAGAIN)
		return err;
	if (fail_if_joined(input))
		return -EINVAL;
	if (reader->is_scanning)
		return 0;
	warning("%s is %s at byte %" PRIu64 "; the rest is left out", input->name,
		err == -EAGAIN ? "cut short" : "damaged", position);
	reader->file_reader->is_damaged |= err == -EBADMSG || !reader->header.is_piped;
	return 0;
}

/* The samples of "data" are in "data.0" and so on, each with a zstd stream of its own. */
static int read_folder(struct perf_reader *reader)
{
	struct input *first = reader->input;
	char path[PATH_MAX + 16];
	int err = 0;

	for (uint32_t number = 0; !err; number++) {
		struct input part;

		snprintf(path, sizeof(path), "%s.%" PRIu32, first->path, number);
		if (access(path, F_OK) && errno == ENOENT)
			return number ?
				       0 :
				       fail(-ENODATA,
					    "%s has its samples in files beside it, but there is no %s.0; name or copy the whole folder that perf wrote",
					    first->name, first->name);
		ZSTD_freeDCtx(reader->decompressor);
		reader->decompressor = NULL;
		reader->nr_unpacked = 0;
		err = input_open(&part, path);
		reader->input = &part;
		reader->header.data_end = part.size;
		err = err ?: read_records(reader);
		reader->file_reader->is_damaged |= part.error != 0;
		reader->input = first;
		input_close(&part);
	}
	return err;
}

static int finish(struct perf_reader *reader)
{
	const uint64_t nr_lost = MAX(reader->nr_lost, reader->nr_lost_in_all);
	int err = bind_probes(reader) ?: release(reader, UINT64_MAX);

	if (!err && nr_lost)
		warning("perf lost %" PRIu64
			" events while it wrote %s, and the exits that were then under way are left out; give it a larger -m, or use 'kvmstat-bpf record'",
			nr_lost, reader->input->name);
	if (!err && reader->probes.has_cycles && !reader->file_reader->take_build_id)
		cycles_warn(&reader->pairing.cycles, reader->input->name);
	if (!err && reader->probes.lacks_entries && !reader->file_reader->take_build_id)
		notice("%s has exits but no entries, so it gives counts and no times; for those, record with 'perf kvm stat record' or 'kvmstat-bpf record'",
		       reader->input->name);
	/* perf reports its own losses, but its file need not say whether there was a filter. */
	if (!err && reader->pairing.nr_lone_entries)
		notice("%s has %" PRIu64
		       " entries with no exit before them, so it holds only some of the exits; perf's --filter leaves out the others, or the kernel does not trace them",
		       reader->input->name, reader->pairing.nr_lone_entries);
	return err   ?:
		       pairing_end(&reader->pairing,
				   nr_lost - reader->nr_lost + reader->nr_lost_unplaced);
}

static int open_and_read(struct file_reader *file_reader, struct input *input,
			 struct perf_reader *reader)
{
	int err;

	reader->file_reader = reader->header.file_reader = reader->pairing.file_reader =
		file_reader;
	reader->pairing.cycles = (struct cycles){ file_reader, &reader->header,
						  .tasks = &reader->pairing.perf_tasks };
	reader->input = input;
	reader->pairing.selection = &reader->probes.selection;
	reader->pairing.formats = &reader->header.formats;
	err = queue_init(&reader->queue, QUEUE_CAPACITY) ?: header_read(&reader->header, input);
	err = err ?: read_records(reader);
	return err || !reader->header.is_of_folder ? err : read_folder(reader);
}

static void perf_reader_free(struct perf_reader *reader)
{
	ZSTD_freeDCtx(reader->decompressor);
	pairing_free(&reader->pairing);
	queue_free(&reader->queue);
	header_free(&reader->header);
	free(reader);
}

int perf_read(struct file_reader *file_reader, struct input *input, uint64_t run)
{
	struct perf_reader *reader = calloc(1, sizeof(*reader));
	int err;

	if (!reader)
		return fail_no_memory();
	reader->segment.run = run;
	err = open_and_read(file_reader, input, reader) ?: finish(reader);
	perf_reader_free(reader);
	return err;
}

static int add_segment(const struct perf_reader *reader, uint32_t file, struct segments *segments)
{
	const struct perf_header *header = &reader->header;
	const uint64_t offset_ns = header->has_dates ? header->realtime_offset_ns : 0;
	struct segment segment = reader->segment;

	if (!segment.sequence) {
		warning("%s has no samples", reader->input->name);
		return 0;
	}
	segment.start_ns = (segment.start_ns + offset_ns) & MAX_SAMPLE_NS;
	segment.end_ns = MAX((segment.end_ns + offset_ns) & MAX_SAMPLE_NS, segment.start_ns + 1);
	segment.run = hash_text(segment.run, header->host.hostname);
	segment.file = file;
	segment.is_perf = true;
	return segments_add(segments, segment, header->host.hostname) ? 0 : fail_no_memory();
}

int perf_scan(struct file_reader *file_reader, struct input *input, uint32_t file,
	      struct segments *segments, bool *has_dates)
{
	struct perf_reader *reader = calloc(1, sizeof(*reader));
	int err;

	if (!reader)
		return fail_no_memory();
	reader->is_scanning = true;
	err = open_and_read(file_reader, input, reader) ?: bind_probes(reader);
	err = err ?: add_segment(reader, file, segments);
	*has_dates = reader->header.has_dates;
	perf_reader_free(reader);
	return err;
}
