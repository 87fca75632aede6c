// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/perf/probes.h"

#include <linux/perf_event.h>

#include "src/base/log.h"

#define HOW_TO_RECORD "record them with 'perf kvm stat record -a' or 'kvmstat-bpf record -o FILE'"

/* Linux 6.0 adds it. */
enum { FORMAT_LOST = 1 << 4 };

static const struct attribute *attribute_for(const struct header *header, uint64_t format_id)
{
	for (size_t i = 0; i < header->nr_attributes; i++)
		if (header->attributes[i].type == PERF_TYPE_TRACEPOINT &&
		    header->attributes[i].config == format_id)
			return &header->attributes[i];
	return NULL;
}

/* Returns NULL unless it was recorded. */
static const struct layout *find_layout(const struct header *header,
					const struct tracepoint *tracepoint)
{
	const struct format_file *file = formats_find(&header->formats, tracepoint);

	return file && attribute_for(header, file->layout.id) ? &file->layout : NULL;
}

/* No two architectures have the same field in the same tracepoint for an exit's reason. */
static const struct arch *recognize(const struct header *header)
{
	const struct arch *const *arch = arches;

	for (; *arch; arch++) {
		const struct tracepoint *exit = &(*arch)->backends[0]->events[0]->hooks[HOOK_EXIT];
		const struct layout *layout = find_layout(header, exit);

		if (layout && layout_place(layout, exit->fields[RECORD_FIRST]).size)
			break;
	}
	return *arch;
}

struct binding {
	struct probes *probes;
	const struct header *header;
	const struct event *event;
	const char *file_name;
};

static int bind_hook(const struct binding *binding, enum hook hook, bool is_needed)
{
	const uint64_t needed_parts = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_RAW;
	const struct tracepoint *tracepoint = &binding->event->hooks[hook];
	const struct layout *layout = find_layout(binding->header, tracepoint);
	struct probe probe = { .format_id = layout ? layout->id : NO_FORMAT };

	if (!tracepoint->name || (!layout && !is_needed))
		return 0;
	if (!layout)
		return fail(
			-ENODATA,
			"%s lacks %s:%s, which the event %s needs; record with 'perf kvm stat record -e %s:%s'",
			binding->file_name, tracepoint->system, tracepoint->name,
			binding->event->name, tracepoint->system, tracepoint->name);
	if (~attribute_for(binding->header, layout->id)->sample_type & needed_parts)
		return fail(-ENODATA,
			    "the samples of %s lack their threads, times or fields; " HOW_TO_RECORD,
			    binding->file_name);

	/* Older kernels have no vCPU ids, and there the thread stands in. */
	for (enum record_field i = 0; i < NR_RECORD_FIELDS; i++) {
		probe.places[i] = layout_place(layout, tracepoint->fields[i]);
		if (i == RECORD_VCPU_ID || !tracepoint->fields[i] || probe.places[i].size)
			continue;
		return is_needed ?
			       fail(-ENOTSUP,
				    "in %s, %s:%s has no field '%s'; its kernel is too old, or the file is damaged",
				    binding->file_name, tracepoint->system, tracepoint->name,
				    tracepoint->fields[i]) :
			       0;
	}
	binding->probes->by_hook[hook] = probe;
	return 0;
}

static int bind_exits(const struct binding *binding)
{
	int err = 0;

	for (enum hook hook = HOOK_EXIT; hook <= HOOK_REENTRY && !err; hook++)
		err = bind_hook(binding, hook, hook == HOOK_EXIT || hook >= HOOK_ENTRY);
	return err;
}

static int bind_marks(const struct binding *binding, bool times_whole_exits)
{
	bool has_marks = false;
	int err = 0;

	for (enum hook hook = HOOK_MMIO; hook <= HOOK_SYSREG && !err; hook++) {
		const struct tracepoint *tracepoint = &binding->event->hooks[hook];

		if (!tracepoint->name || tracepoint->needs_raw ||
		    (hook == HOOK_DOORBELL && !times_whole_exits))
			continue;
		has_marks = true;
		err = bind_hook(binding, hook, hook != HOOK_DOORBELL && !tracepoint->is_optional);
	}
	if (err || has_marks)
		return err;
	return fail(
		-ENOTSUP,
		"the event %s cannot be had from a file of perf's; use 'kvmstat-bpf record --event %s'",
		binding->event->name, binding->event->name);
}

int probes_init(struct probes *probes, const struct header *header, const struct options *options,
		const char *file_name)
{
	struct binding binding = { probes, header, .file_name = file_name };
	const struct backend *const *backends;
	int err;

	*probes = (struct probes){ .arch = recognize(header) };
	if (!probes->arch)
		return fail(-ENODATA, "%s has no exit events; " HOW_TO_RECORD, file_name);
	backends = probes->arch->backends;
	for (enum hook hook = 0; hook < NR_HOOKS; hook++)
		probes->by_hook[hook].format_id = NO_FORMAT;

	/* An architecture's back ends agree on the hooks that they share. */
	err = options_check_events(options, backends[0], probes->arch->name);
	for (size_t i = 0; backends[i] && !err; i++) {
		binding.event = backends[i]->events[0];
		err = binding.event ? bind_exits(&binding) : 0;
	}
	for (size_t i = 0; i < options->nr_events && !err; i++) {
		binding.event = event_find(backends[0], options->event_names[i]);
		if (binding.event->kind != EVENT_VMEXIT)
			err = bind_marks(&binding, options->times_whole_exits);
	}

	for (enum hook hook = 0; hook < NR_HOOKS; hook++)
		if (probes->by_hook[hook].format_id != NO_FORMAT)
			probes->used[probes->nr_used++] = hook;
	probes->isa = layout_place(find_layout(header, &backends[0]->events[0]->hooks[HOOK_EXIT]),
				   "isa");
	return err;
}

static void skip_words(struct cursor *cursor, uint64_t parts)
{
	cursor_take(cursor, sizeof(uint64_t) * (size_t)__builtin_popcountll(parts));
}

/* perf sees to it that every event has its id in the same place. */
static const struct attribute *attribute_of_sample(const struct header *header,
						   struct cursor record)
{
	const uint64_t parts = header->attributes[0].sample_type;

	if (header->nr_attributes == 1)
		return header->attributes;
	if (!(parts & PERF_SAMPLE_IDENTIFIER))
		skip_words(&record, parts & (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
					     PERF_SAMPLE_ADDR));
	return header_find_id(header, cursor_u64(&record));
}

static void skip_counts(struct cursor *record, uint64_t format)
{
	const uint64_t nr_values = format & PERF_FORMAT_GROUP ? cursor_u64(record) : 1;

	skip_words(record,
		   format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
	for (uint64_t i = 0; i < nr_values && !record->has_overrun; i++)
		skip_words(record, 1 | (format & (PERF_FORMAT_ID | FORMAT_LOST)));
}

bool traced_parse(struct traced *traced, const struct header *header, struct cursor record)
{
	const struct attribute *attribute = attribute_of_sample(header, record);
	const uint64_t parts = attribute ? attribute->sample_type : 0;

	traced->format_id = NO_FORMAT;
	if (!attribute || attribute->type != PERF_TYPE_TRACEPOINT ||
	    ~parts & (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_RAW))
		return attribute;

	traced->format_id = attribute->config;
	skip_words(&record, parts & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP));
	traced->pid = cursor_u32(&record);
	traced->thread = cursor_u32(&record);
	traced->ns = cursor_u64(&record);
	skip_words(&record, parts & (PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |
				     PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD));
	if (parts & PERF_SAMPLE_READ)
		skip_counts(&record, attribute->read_format);
	if (parts & PERF_SAMPLE_CALLCHAIN)
		cursor_take(&record, sizeof(uint64_t) * cursor_u64(&record));
	traced->fields = cursor_over(cursor_take(&record, cursor_u32(&record)),
				     header->is_big_endian);
	return !record.has_overrun;
}

static uint64_t word_from_end(struct cursor record, size_t place)
{
	cursor_take(&record, record.left - place * sizeof(uint64_t));
	return cursor_u64(&record);
}

uint64_t record_time_ns(const struct header *header, struct cursor record)
{
	const struct attribute *attribute = header->nr_attributes ? header->attributes : NULL;

	if (attribute && attribute->sample_type & PERF_SAMPLE_IDENTIFIER)
		attribute = header_find_id(header, word_from_end(record, 1));
	if (!attribute || !attribute->stamps_all || !(attribute->sample_type & PERF_SAMPLE_TIME))
		return 0;
	return word_from_end(record,
			     (size_t)__builtin_popcountll(attribute->sample_type &
							  (PERF_SAMPLE_TIME | PERF_SAMPLE_ID |
							   PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU |
							   PERF_SAMPLE_IDENTIFIER)));
}

static uint64_t field_of(struct cursor fields, struct field_place place, bool *has_overrun)
{
	uint64_t number;

	cursor_take(&fields, place.offset);
	number = cursor_number(&fields, place.size);
	*has_overrun |= fields.has_overrun;
	return number;
}

static const struct backend *backend_with(const struct arch *arch, uint64_t isa)
{
	const struct backend *const *backend = arch->backends;

	while (backend[1] && (*backend)->isa && (*backend)->isa != isa)
		backend++;
	return *backend;
}

int probes_apply(struct probes *probes, const struct traced *traced,
		 struct sample samples[NR_HOOKS])
{
	bool has_overrun = false;
	int count = 0;

	for (size_t i = 0; i < probes->nr_used; i++) {
		const enum hook hook = probes->used[i];
		const struct field_place *places = probes->by_hook[hook].places;

		if (probes->by_hook[hook].format_id != traced->format_id)
			continue;
		samples[count++] = (struct sample){
			.ns = traced->ns,
			.first = field_of(traced->fields, places[RECORD_FIRST], &has_overrun),
			.second = field_of(traced->fields, places[RECORD_SECOND], &has_overrun),
			.pid = traced->pid,
			.thread = traced->thread,
			.vcpu_id = places[RECORD_VCPU_ID].size ?
					   (uint32_t)field_of(traced->fields,
							      places[RECORD_VCPU_ID],
							      &has_overrun) :
					   NO_VCPU_ID,
			.hook = hook,
		};
		if (hook == HOOK_EXIT && !probes->backend)
			probes->backend =
				backend_with(probes->arch,
					     field_of(traced->fields, probes->isa, &has_overrun));
	}
	return has_overrun ? -EBADMSG : count;
}
