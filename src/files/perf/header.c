// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/files/perf/header.h"

#include <inttypes.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <sys/param.h>

#include "src/base/log.h"
#include "src/base/macros.h"
#include "src/base/text.h"
#include "src/files/perf/perf_file.h"

enum {
	PIPED_HEADER_SIZE = 16,
	HEADER_SIZE = 104,
	SECTION_SIZE = 16,
	MAX_ATTRIBUTE_SIZE = 4096,
	MAX_ATTRIBUTES = 4096,
	MAX_IDS = 1 << 21,
	BUILD_ID_SIZE = 20,
	BUILD_ID_HAS_SIZE = 1 << 15, /* in a record's misc */
};

/* perf's HEADER_* feature bits. FEATURE_FOLDER is HEADER_DIR_FORMAT. */
enum feature {
	FEATURE_TRACING_DATA = 1,
	FEATURE_BUILD_ID = 2,
	FEATURE_HOSTNAME = 3,
	FEATURE_KERNEL = 4,
	FEATURE_ARCH = 6,
	FEATURE_CPUID = 9,
	FEATURE_EVENT_DESC = 12,
	FEATURE_FOLDER = 24,
	FEATURE_CLOCK = 29,
};

struct section {
	uint64_t offset;
	uint64_t size;
};

void header_free(struct perf_header *header)
{
	free(header->attributes);
	free(header->ids);
	index_free(&header->index);
	formats_free(&header->formats);
}

static const struct sample_id *find_id(const struct perf_header *header, uint64_t id)
{
	const struct sample_id *found;

	index_for_each(found, &header->index, id, header->ids)
		if (found->id == id)
			return found;
	return NULL;
}

/* perf ensures that the id has the same offset in the samples of every event. */
const struct attribute *header_attribute_of(struct perf_header *header, struct bytes sample)
{
	const size_t offset = header->attributes->id_offset;
	const struct sample_id *found;
	struct sample_id *recent;
	uint64_t id;

	if (header->nr_attributes == 1)
		return header->attributes;
	if (sample.size < offset + sizeof(id))
		return NULL;
	id = number_at(sample.data + offset, sizeof(id), header->is_big_endian);
	recent = &header->recent[id % ARRAY_SIZE(header->recent)];
	if (!id || recent->id != id) {
		found = find_id(header, id);
		if (!found)
			return NULL;
		*recent = *found;
	}
	return &header->attributes[recent->attribute];
}

uint64_t header_time_of(const struct perf_header *header, struct byte_cursor record)
{
	const struct sample_id *found;

	if (!header->nr_attributes)
		return 0;
	if (!(header->attributes->sample_type & PERF_SAMPLE_IDENTIFIER))
		return attribute_trailer_ns(header->attributes, record);
	found = find_id(header, attribute_trailer_id(header->attributes, record));
	return found ? attribute_trailer_ns(&header->attributes[found->attribute], record) : 0;
}

/* Assigns @ids to the attribute that was added last. */
static int add_ids(struct perf_header *header, struct byte_cursor ids)
{
	while (ids.left >= sizeof(uint64_t)) {
		const uint64_t id = cursor_u64(&ids);
		struct sample_id *added;

		if (header->nr_ids == MAX_IDS || find_id(header, id))
			return -EBADMSG;
		added = index_push(&header->index, id, header->ids, header->nr_ids);
		if (!added)
			return fail_no_memory();
		*added = (struct sample_id){ id, header->nr_attributes - 1 };
	}
	return 0;
}

static int take_attribute(struct perf_header *header, struct byte_cursor *cursor)
{
	struct attribute attribute;
	struct attribute *added;

	if (!attribute_parse(&attribute, cursor) || header->nr_attributes == MAX_ATTRIBUTES)
		return -EBADMSG;
	added = array_push(header->attributes, header->nr_attributes);
	if (!added)
		return fail_no_memory();
	*added = attribute;
	return 0;
}

int header_add_attribute(struct perf_header *header, struct byte_cursor record)
{
	return take_attribute(header, &record) ?: add_ids(header, record);
}

/* Reads a length-prefixed string, and cuts it at the first character that is in @ends. */
static void take_string(char fact[FACT_SIZE], struct byte_cursor *cursor, const char *ends)
{
	const struct bytes bytes = cursor_take(cursor, cursor_u32(cursor));
	char text[FACT_SIZE] = "";

	memcpy(text, bytes.data, MIN(bytes.size, sizeof(text) - 1));
	text[strcspn(text, ends)] = '\0';
	printable_copy(fact, FACT_SIZE, text);
}

int header_add_build_id(struct perf_header *header, struct byte_cursor record, uint16_t misc)
{
	struct file_reader *reader = header->file_reader;
	char text[2 * BUILD_ID_SIZE + 1] = "";
	char image[PATH_MAX] = "";
	char printable[PATH_MAX];
	struct bytes id;

	cursor_u32(&record);
	id = cursor_take(&record, BUILD_ID_SIZE + sizeof(uint32_t));
	if (record.has_overrun)
		return -EBADMSG;
	id.size = misc & BUILD_ID_HAS_SIZE ? MIN(id.data[BUILD_ID_SIZE], BUILD_ID_SIZE) :
					     BUILD_ID_SIZE;
	for (size_t i = 0; i < id.size; i++)
		sprintf(&text[2 * i], "%02x", id.data[i]);
	memcpy(image, record.next, MIN(record.left, sizeof(image) - 1));
	printable_copy(printable, sizeof(printable), image);
	if (reader->take_build_id)
		reader->take_build_id(reader, text, printable);
	return 0;
}

/* After their number and the size of an attribute: the first event's, its ids' number, its name. */
static void take_event_name(struct perf_header *header, struct byte_cursor cursor)
{
	char name[FACT_SIZE];

	cursor_u32(&cursor);
	cursor_take(&cursor, cursor_u32(&cursor));
	cursor_u32(&cursor);
	take_string(name, &cursor, "");
	if (header->nr_attributes && header->attributes->type != PERF_TYPE_TRACEPOINT)
		host_setting_add(&header->host, SAMPLED_EVENT, name);
}

static void take_feature(struct perf_header *header, uint64_t feature, struct byte_cursor cursor)
{
	if (feature == FEATURE_HOSTNAME) {
		take_string(header->host.hostname, &cursor, "");
	} else if (feature == FEATURE_KERNEL) {
		take_string(header->host.kernel, &cursor, "");
	} else if (feature == FEATURE_ARCH) {
		take_string(header->machine, &cursor, "");
	} else if (feature == FEATURE_EVENT_DESC) {
		take_event_name(header, cursor);
	} else if (feature == FEATURE_CPUID) {
		take_string(header->host.cpu_vendor, &cursor, ",-");
	} else if (feature == FEATURE_CLOCK) {
		/*
		 * After a version and a clock id: one instant in wall time and in the samples'
		 * clock.
		 */
		cursor_take(&cursor, 2 * sizeof(uint32_t));
		header->realtime_offset_ns = cursor_u64(&cursor);
		header->realtime_offset_ns -= cursor_u64(&cursor);
		header->has_dates = !cursor.has_overrun;
	}
}

int header_add_feature(struct perf_header *header, struct byte_cursor record)
{
	const uint64_t feature = cursor_u64(&record);

	take_feature(header, feature, record);
	return 0;
}

int header_add_formats(struct perf_header *header, struct input *input, uint64_t size)
{
	const uint64_t end = input_position(input) + size;
	const int err = header->formats.nr_files ? -EBADMSG : formats_read(&header->formats, input);

	if (err)
		return err;
	return input_position(input) <= end && input_skip(input, end - input_position(input)) ?
		       0 :
		       -EBADMSG;
}

/* A cursor over at most MAX_PEEK bytes of @section. has_overrun is set if the file is too short. */
static struct byte_cursor cursor_at(const struct perf_header *header, struct input *input,
				    struct section section)
{
	const bool is_there = section.size <= input->size &&
			      section.offset <= input->size - section.size &&
			      input_seek(input, section.offset);
	const size_t size = is_there ? MIN(section.size, MAX_PEEK) : 0;
	struct byte_cursor cursor = cursor_over(input_peek(input, size), header->is_big_endian);

	cursor.has_overrun = !is_there || cursor.left < size;
	cursor.left = cursor.has_overrun ? 0 : size;
	return cursor;
}

static struct section take_section(struct byte_cursor *cursor)
{
	const uint64_t offset = cursor_u64(cursor);

	return (struct section){ offset, cursor_u64(cursor) };
}

static int read_attribute(struct perf_header *header, struct input *input, struct section entry)
{
	struct byte_cursor cursor = cursor_at(header, input, entry);
	struct byte_cursor tail = cursor;
	struct section ids;
	int err;

	cursor_take(&tail, entry.size - SECTION_SIZE);
	ids = take_section(&tail);
	err = tail.has_overrun ? -EBADMSG : take_attribute(header, &cursor);
	while (!err && ids.size) {
		cursor = cursor_at(header, input, ids);
		err = cursor.has_overrun ? -EBADMSG : add_ids(header, cursor);
		ids = (struct section){ ids.offset + cursor.left, ids.size - cursor.left };
	}
	return err;
}

int fail_if_joined(struct input *input)
{
	const struct bytes next = input_peek(input, 8);

	if (!is_perf_file(input) &&
	    !(next.size >= 8 &&
	      (!memcmp(next.data, "{\"type\":", 8) || !memcmp(next.data, "\x28\xb5\x2f\xfd", 4))))
		return 0;
	return fail(-EINVAL,
		    "%s has a second file in it, from byte %" PRIu64
		    " on; perf's files cannot be joined, so name each on the command line",
		    input->name, input_position(input));
}

/* The section is a series of records, each with the usual header. */
static int read_build_ids(struct perf_header *header, struct input *input, struct section section)
{
	int err = 0;

	while (section.size && !err) {
		struct byte_cursor rest = cursor_at(header, input, section);
		const struct bytes type = cursor_take(&rest, sizeof(uint32_t));
		const uint16_t misc = (uint16_t)cursor_number(&rest, sizeof(uint16_t));
		const uint64_t size = cursor_number(&rest, sizeof(uint16_t));
		const struct bytes body = cursor_take(&rest,
						      size - (uint64_t)(rest.next - type.data));

		err = header_add_build_id(header, cursor_over(body, header->is_big_endian), misc);
		section = (struct section){ section.offset + size, section.size - size };
	}
	return err;
}

/* After the records comes a table with one section for each feature bit that is set. */
static int read_features(struct perf_header *header, struct input *input, uint64_t bits)
{
	struct section entry = { header->data_end, SECTION_SIZE };
	uint64_t file_end = header->data_end;
	int err = 0;

	for (uint64_t feature = 0; feature < 64 && !err; feature++) {
		struct byte_cursor cursor;
		struct section section;

		if (!(bits >> feature & 1))
			continue;
		cursor = cursor_at(header, input, entry);
		entry.offset += SECTION_SIZE;
		section = take_section(&cursor);
		if (!cursor.has_overrun)
			cursor = cursor_at(header, input, section);
		file_end = MAX(file_end, section.offset + section.size);
		if (feature == FEATURE_TRACING_DATA)
			err = cursor.has_overrun ? -EBADMSG : formats_read(&header->formats, input);
		else if (feature == FEATURE_BUILD_ID && header->file_reader->take_build_id)
			err = cursor.has_overrun ? -EBADMSG :
						   read_build_ids(header, input, section);
		else if (feature == FEATURE_ARCH && cursor.has_overrun && !header->formats.nr_files)
			err = -EBADMSG;
		else
			take_feature(header, feature, cursor);
	}
	if (err != -EBADMSG)
		return err || !input_seek(input, file_end) ? err : fail_if_joined(input);
	return fail(
		err,
		"%s is cut short or damaged from byte %" PRIu64
		" on, where perf puts the formats that its samples cannot be read without; copy it again",
		input->name, MIN(header->data_end, input->size));
}

static int fail_bad_header(const struct input *input)
{
	return fail(-EBADMSG,
		    "%s has a damaged header, at or before byte %" PRIu64 "; copy it again",
		    input->name, input_position(input));
}

static int read_sections(struct perf_header *header, struct input *input)
{
	struct byte_cursor cursor = cursor_at(header, input,
					      (struct section){ 16, HEADER_SIZE - 16 });
	const uint64_t entry_size = cursor_u64(&cursor);
	const struct section attributes = take_section(&cursor);
	const struct section data = take_section(&cursor);
	uint64_t features;
	int err = 0;

	take_section(&cursor);
	features = cursor_u64(&cursor);
	if (cursor.has_overrun || entry_size < PERF_ATTR_SIZE_VER0 + SECTION_SIZE ||
	    entry_size > MAX_ATTRIBUTE_SIZE ||
	    __builtin_add_overflow(data.offset, data.size, &header->data_end))
		return fail_bad_header(input);
	header->is_of_folder = features >> FEATURE_FOLDER & 1;
	if (!data.size)
		return fail(
			-ENODATA,
			"perf has not finished %s, so it lacks the formats of its samples; end perf with Ctrl-C, not SIGKILL",
			input->name);

	for (uint64_t i = 0; i < attributes.size / entry_size && !err; i++)
		err = read_attribute(header, input,
				     (struct section){ attributes.offset + i * entry_size,
						       entry_size });
	if (err)
		return err == -EBADMSG ? fail_bad_header(input) : err;
	return read_features(header, input, features) ?:
		       input_seek(input, data.offset) ? 0 :
							fail_bad_header(input);
}

int header_read(struct perf_header *header, struct input *input)
{
	struct byte_cursor cursor = cursor_over(input_peek(input, PIPED_HEADER_SIZE), false);

	/* The magic is a u64, so a big-endian file spells "PERFILE2" backwards. */
	cursor.is_big_endian = header->is_big_endian = *cursor.next != 'P';
	cursor_u64(&cursor);
	header->is_piped = cursor_u64(&cursor) == PIPED_HEADER_SIZE;
	if (!header->is_piped)
		return input_make_seekable(input) ?: read_sections(header, input);
	header->data_end = UINT64_MAX;
	input_skip(input, PIPED_HEADER_SIZE);
	return 0;
}
