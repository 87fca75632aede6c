// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/files/perf/probes.h"

#include <linux/perf_event.h>
#include <sys/param.h>

#include "src/base/log.h"
#include "src/files/perf/cycles.h"

#define HOW_TO_RECORD "record them with 'perf kvm stat record -a' or 'kvmstat-bpf record -o FILE'"

/* If the tracepoint was recorded twice, returns the first attribute. */
static struct attribute *attribute_for(const struct perf_header *header, uint64_t format_id)
{
	for (size_t i = 0; i < header->nr_attributes; i++)
		if (header->attributes[i].type == PERF_TYPE_TRACEPOINT &&
		    header->attributes[i].config == format_id)
			return &header->attributes[i];
	return NULL;
}

/* Returns NULL unless @tracepoint was recorded. */
static const struct format_layout *find_layout(const struct perf_header *header,
					       const struct tracepoint *tracepoint)
{
	const struct format_file *file = formats_find(&header->formats, tracepoint);

	return file && attribute_for(header, file->layout.id) ? &file->layout : NULL;
}

/* Identifies the architecture by its exit tracepoint and reason field, a pair unique to each. */
static const struct arch *recognize(const struct perf_header *header)
{
	const struct arch *const *arch = arches;

	for (; *arch; arch++) {
		const struct tracepoint *exit = &(*arch)->backends[0]->events[0]->hooks[HOOK_EXIT];
		const struct format_layout *layout = find_layout(header, exit);

		if (layout && layout_place(layout, exit->fields[RECORD_FIRST]).size)
			break;
	}
	return *arch;
}

struct probe_binding {
	struct probes *probes;
	struct perf_header *header;
	const struct event *event;
	const char *file_name;
};

static int bind_hook(const struct probe_binding *binding, enum hook hook, bool is_needed)
{
	const struct tracepoint *tracepoint = &binding->event->hooks[hook];
	const struct format_layout *layout = find_layout(binding->header, tracepoint);
	struct attribute *attribute = layout ? attribute_for(binding->header, layout->id) : NULL;
	struct probe probe = {};

	if (!tracepoint->name || (!attribute && !is_needed))
		return 0;
	if (!attribute)
		return fail(
			-ENODATA,
			"%s lacks %s:%s, which the event %s needs; record with 'perf kvm stat record -e %s:%s'",
			binding->file_name, tracepoint->system, tracepoint->name,
			binding->event->name, tracepoint->system, tracepoint->name);
	if (!attribute_is_traced(attribute))
		return fail(-ENODATA,
			    "the samples of %s lack their threads, times or fields; " HOW_TO_RECORD,
			    binding->file_name);

	/* The vCPU id is optional: older kernels lack it, and the thread id is used instead. */
	for (enum record_field i = 0; i < NR_RECORD_FIELDS; i++) {
		probe.places[i] = layout_place(layout, tracepoint->fields[i]);
		probe.min_size = MAX(probe.min_size,
				     (size_t)probe.places[i].offset + probe.places[i].size);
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
	attribute->hooks |= 1ULL << hook;
	return 0;
}

static int bind_exits(const struct probe_binding *binding)
{
	int err = 0;

	for (enum hook hook = 0; hook < NR_HOOKS && !err; hook++) {
		const enum hook_role role = hook_infos[hook].role;

		if (role == ROLE_EXIT || role == ROLE_ENTRY || role == ROLE_REFINE)
			err = bind_hook(binding, hook,
					role == ROLE_EXIT || (role == ROLE_ENTRY &&
							      !binding->probes->lacks_entries));
	}
	return err;
}

static int bind_event_hits(const struct probe_binding *binding, bool times_whole_exits)
{
	bool has_hits = false;
	int err = 0;

	for (enum hook hook = 0; hook < NR_HOOKS && !err; hook++) {
		const struct tracepoint *tracepoint = &binding->event->hooks[hook];

		if (hook_infos[hook].role != ROLE_EVENT_HIT || !tracepoint->name ||
		    tracepoint->needs_raw || (hook == HOOK_FAST_MMIO && !times_whole_exits))
			continue;
		has_hits = true;
		err = bind_hook(binding, hook, hook != HOOK_FAST_MMIO && !tracepoint->is_optional);
	}
	if (err || has_hits)
		return err;
	return fail(
		-ENOTSUP,
		"the event %s cannot be had from a file of perf's; use 'kvmstat-bpf record --event %s'",
		binding->event->name, binding->event->name);
}

static bool is_recorded(const struct perf_header *header, const struct event *event)
{
	for (enum hook hook = 0; event && hook < NR_HOOKS; hook++) {
		const struct tracepoint *tracepoint = &event->hooks[hook];

		if (tracepoint->name && !tracepoint->is_optional && hook != HOOK_FAST_MMIO &&
		    (tracepoint->needs_raw || !find_layout(header, tracepoint)))
			return false;
	}
	return event;
}

/* Of the events that say what an exit was for. */
static void select_recorded_events(struct probes *probes, const struct perf_header *header)
{
	static const char *const names[] = {
		"mmio", "ioport", "msr", "cpuid", "hypercall", "sysreg"
	};
	struct selection *selection = &probes->selection;

	selection->times_whole_exits = true;
	selection->event_names[0] = "vmexit";
	selection->nr_event_names = 1;
	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (is_recorded(header, event_find(probes->arch->backends[0], names[i])))
			selection->event_names[selection->nr_event_names++] = names[i];
}

static int bind_tracepoints(struct probes *probes, struct perf_header *header,
			    const char *file_name)
{
	const struct backend *const *backends = probes->arch->backends;
	const struct tracepoint *hooks = backends[0]->events[0]->hooks;
	const struct selection *selection = &probes->selection;
	struct probe_binding binding = { probes, header, .file_name = file_name };
	int err = 0;

	probes->isa = layout_place(find_layout(header, &hooks[HOOK_EXIT]), "isa");
	/* Exits alone can be counted. Any other event is refused for the lack of entries. */
	probes->lacks_entries = !find_layout(header, &hooks[HOOK_ENTRY]) &&
				selection_nr_events(selection) == 1 &&
				selection_event(selection, backends[0], 0)->kind == EVENT_VMEXIT;
	/* An architecture's back ends agree on the hooks that they share. */
	for (size_t i = 0; backends[i] && !err; i++) {
		binding.event = backends[i]->events[0];
		err = binding.event ? bind_exits(&binding) : 0;
	}
	for (size_t i = 0; i < selection->nr_event_names && !err; i++) {
		binding.event = event_find(backends[0], selection->event_names[i]);
		if (binding.event->kind != EVENT_VMEXIT &&
		    !event_has(binding.event->kind, IS_SAMPLED))
			err = bind_event_hits(&binding, selection->times_whole_exits);
	}
	return err;
}

/* Without a tracepoint to go by, the header's machine and CPU say whose samples they are. */
static void recognize_machine(struct probes *probes, const struct perf_header *header)
{
	enum { ISA_SVM = 2 };
	const char *machine = header->machine;
	const bool has_svm = !strcmp(header->host.cpu_vendor, "AuthenticAMD") ||
			     !strcmp(header->host.cpu_vendor, "HygonGenuine");

	probes->arch = arch_find(!strcmp(machine, "x86_64")  ? "x86" :
				 !strcmp(machine, "aarch64") ? "arm64" :
							       machine);
	for (size_t i = 0; probes->arch && probes->arch->backends[i]; i++)
		if (!i || (has_svm && probes->arch->backends[i]->isa == ISA_SVM))
			probes->backend = probes->arch->backends[i];
}

static void select_events(struct probes *probes, const struct perf_header *header,
			  const struct file_reader *reader, bool has_exits)
{
	struct selection *selection = &probes->selection;

	if (reader->keeps_all_threads) {
		selection->event_names[0] = "cycles";
		selection->event_names[1] = "host";
		selection->nr_event_names = 2;
	} else if (!has_exits && !selection->nr_event_names) {
		selection->event_names[selection->nr_event_names++] = "cycles";
	} else if (has_exits && reader->wants_everything) {
		select_recorded_events(probes, header);
	}
}

int probes_init(struct probes *probes, struct perf_header *header, const struct file_reader *reader,
		const char *file_name)
{
	const struct selection *selection = &probes->selection;
	const struct arch *arch_of_exits = recognize(header);
	const bool has_cycles = cycles_bind(header);
	bool needs_exits = false;
	int err;

	*probes = (struct probes){ .selection = reader->view->selection, .arch = arch_of_exits };
	if (!arch_of_exits && has_cycles)
		recognize_machine(probes, header);
	if (!probes->arch && has_cycles)
		return fail(
			-ENOTSUP,
			"%s is from a machine '%s', whose KVM this tool does not know; read it with perf",
			file_name, header->machine);
	if (!probes->arch)
		return fail(-ENODATA, "%s has no exit events; " HOW_TO_RECORD, file_name);
	select_events(probes, header, reader, arch_of_exits);
	err = selection_check_events(selection, probes->arch->backends[0], probes->arch->name);
	for (size_t i = 0; i < selection_nr_events(selection) && !err; i++) {
		const bool is_sampled =
			event_has(selection_event(selection, probes->arch->backends[0], i)->kind,
				  IS_SAMPLED);

		probes->has_cycles |= is_sampled;
		needs_exits |= !is_sampled;
	}
	if (!err && probes->has_cycles && !has_cycles)
		return fail(
			-ENODATA,
			"%s has exits, but no samples of code; read it with 'kvmstat-bpf kvm stat report', or record with 'perf kvm record'",
			file_name);
	if (!err && needs_exits && !arch_of_exits)
		return fail(-ENODATA, "%s has no exit events, only samples of code; " HOW_TO_RECORD,
			    file_name);
	return err || !needs_exits ? err : bind_tracepoints(probes, header, file_name);
}

/* Loads 8 bytes and shifts, to avoid a branch. May read into the next record or INPUT_SLACK. */
static __always_inline uint64_t field_of(struct bytes fields, struct field_place place,
					 bool is_big_endian)
{
	const uint64_t word = number_at(fields.data + place.offset, sizeof(word), is_big_endian);
	/* Shift twice by half, as a missing field would need an undefined shift by 64. */
	const uint32_t half_of_spare = 32 - 4 * place.size;

	return (is_big_endian ? word : word << half_of_spare << half_of_spare) >> half_of_spare >>
	       half_of_spare;
}

static void choose_backend(struct probes *probes, struct bytes fields, bool is_big_endian)
{
	const struct backend *const *backend = probes->arch->backends;
	const bool has_isa = fields.size >= (size_t)probes->isa.offset + probes->isa.size;
	const uint64_t isa = has_isa ? field_of(fields, probes->isa, is_big_endian) : 0;

	while (backend[1] && (*backend)->isa && (*backend)->isa != isa)
		backend++;
	probes->backend = *backend;
}

int probes_apply(struct probes *probes, struct perf_header *header, struct bytes record,
		 uint16_t misc, struct perf_sample samples[NR_HOOKS])
{
	const struct attribute *attribute = header_attribute_of(header, record);
	const bool is_big = header->is_big_endian;
	struct perf_sample *sample = samples;
	struct bytes fields;

	if (!attribute)
		return -EBADMSG;
	if (!attribute->hooks && attribute->is_cycles && probes->has_cycles)
		return cycles_parse(attribute, cursor_over(record, is_big), misc, sample) ?
			       1 :
			       -EBADMSG;
	if (!attribute->hooks)
		return 0;
	fields = attribute_find_fields(attribute, record, is_big);
	for (uint64_t hooks = attribute->hooks; hooks; hooks &= hooks - 1) {
		const enum hook hook = (enum hook)__builtin_ctzll(hooks);
		const struct field_place *places = probes->by_hook[hook].places;
		const uint8_t *ids = record.data + attribute->pid_offset;

		if (!fields.data || fields.size < probes->by_hook[hook].min_size)
			return -EBADMSG;
		*sample++ = (struct perf_sample){
			.pid = (uint32_t)number_at(ids, 4, is_big),
			.thread = (uint32_t)number_at(ids + 4, 4, is_big),
			.ns = number_at(ids + 8, 8, is_big),
			.first = field_of(fields, places[RECORD_FIRST], is_big),
			.second = field_of(fields, places[RECORD_SECOND], is_big),
			.vcpu_id = places[RECORD_VCPU_ID].size ?
					   (uint32_t)field_of(fields, places[RECORD_VCPU_ID],
							      is_big) :
					   NO_VCPU_ID,
			.hook = hook,
		};
		if (!probes->backend && hook == HOOK_EXIT)
			choose_backend(probes, fields, is_big);
	}
	return (int)(sample - samples);
}
