// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/files/perf/pairing.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "bpf/shared/pending_event.h"
#include "src/base/log.h"
#include "src/model/reason.h"
#include "src/model/row_delta.h"

/* When this many rows are in use, they are flushed to the interval, whose rows are far smaller. */
enum { MAX_COUNTS = 8192 };

struct perf_row {
	struct vm *vm;
	uint32_t vcpu;
	struct row_counters row;
};

static void clear_counts(struct pairing *pairing)
{
	for (size_t i = 0; i < pairing->nr_counts; i++)
		vm_put(pairing->counts[i].vm);
	pairing->nr_counts = 0;
	index_clear(&pairing->index);
}

void pairing_free(struct pairing *pairing)
{
	clear_counts(pairing);
	free(pairing->counts);
	index_free(&pairing->index);
	interval_free(&pairing->interval);
	perf_tasks_free(&pairing->perf_tasks);
	cycles_free(&pairing->cycles);
	for (size_t kind = 0; kind < NR_EVENT_KINDS; kind++)
		free(pairing->names[kind]);
}

static void open_interval(struct pairing *pairing, uint64_t start_ns)
{
	struct interval *interval = &pairing->interval;

	interval_free(interval);
	interval->start_ns = interval->end_ns = start_ns;
	for (size_t i = 0; i < pairing->nr_events; i++)
		interval_snapshot_of(interval, pairing->events[i])->max_rows =
			pairing->file_reader->max_rows;
}

int pairing_begin(struct pairing *pairing)
{
	const struct selection *selection = pairing->selection;
	const struct backend *backend = pairing->file_reader->metadata.backend;
	const int err = selection_check_events(selection, backend, backend->name);

	if (err)
		return err;
	pairing->perf_tasks.host = file_reader_host(pairing->file_reader,
						    &pairing->file_reader->metadata.host);
	pairing->nr_events = selection_nr_events(selection);
	for (size_t i = 0; i < pairing->nr_events; i++) {
		pairing->events[i] = file_reader_event(pairing->file_reader,
						       selection_event(selection, backend, i));
		if (!pairing->events[i])
			return fail_no_memory();
		pairing->kinds |= EVENT_BIT(pairing->events[i]->kind);
	}
	open_interval(pairing, 0);
	bucket_table_fill(&pairing->bucket_table);
	pairing->counts = malloc(MAX_COUNTS * sizeof(*pairing->counts));
	return pairing->counts && !index_reserve(&pairing->index, MAX_COUNTS) ? 0 :
										fail_no_memory();
}

/* The file's kernel may know a code that our table lacks. */
static int learn_name(struct pairing *pairing, const struct event *event, uint64_t key)
{
	struct kernel_names **names = &pairing->names[event->kind];
	struct reason reason = reason_decode(event, key);
	int err = 0;

	if (strncmp(reason.name, REASON_UNKNOWN "(", strlen(REASON_UNKNOWN "(")) != 0)
		return 0;
	if (!*names) {
		*names = calloc(1, sizeof(**names));
		err = *names ? formats_read_names(pairing->formats, event, *names) :
			       fail_no_memory();
	}
	for (size_t i = 0; !err && i < (*names)->nr_items; i++) {
		const struct kernel_name *name = &(*names)->items[i];

		if (name->code != reason.code || reason_find(event, name->text))
			continue;
		memcpy(reason.name, name->text, sizeof(reason.name));
		return name_cache_add(event->name_cache, key, &reason) ? 0 : fail_no_memory();
	}
	return err;
}

static int flush_row(struct pairing *pairing, struct perf_row *count)
{
	struct snapshot *snapshot = interval_find(&pairing->interval, count->row.id.kind);
	struct row row = { .vm = count->vm, .vcpu = count->vcpu, .reason = count->row.id.key };
	struct row_baseline start = {};
	struct row_delta delta;
	int err = row_delta_take(&start, &count->row, &delta);

	row_baseline_free(&start);
	row.stats = delta.stats;
	if (err || !view_reduce_row(pairing->file_reader->view, &row))
		return err;
	return learn_name(pairing, snapshot->event, row.reason) ?: snapshot_add_row(snapshot, &row);
}

static int flush_rows(struct pairing *pairing)
{
	int err = 0;

	for (size_t i = 0; i < pairing->nr_counts && !err; i++)
		err = flush_row(pairing, &pairing->counts[i]);
	clear_counts(pairing);
	return err;
}

static struct row_counters *row_of(const struct perf_vcpu *vcpu, enum event_kind kind, uint64_t key)
{
	struct pairing *pairing = vcpu->pairing;
	const uint64_t folded = key ^ (uint64_t)vcpu->slot.serial << 36 ^ (uint64_t)kind << 32;
	struct perf_row *count;

	index_for_each(count, &pairing->index, folded, pairing->counts) {
		if (count->row.id.key == key && count->vcpu == vcpu->id && count->vm == vcpu->vm &&
		    count->row.id.kind == kind)
			return &count->row;
	}
	if (pairing->nr_counts == MAX_COUNTS)
		pairing->error = flush_rows(pairing);
	index_add(&pairing->index, folded, pairing->nr_counts);
	count = &pairing->counts[pairing->nr_counts++];
	*count = (struct perf_row){
		.vm = vm_get(vcpu->vm),
		.vcpu = vcpu->id,
		.row = { .id = { .key = key, .kind = kind }, .min_ns = NO_MIN_NS },
	};
	return &count->row;
}

static void add_sample(const struct perf_vcpu *vcpu, enum event_kind kind, uint64_t key,
		       uint64_t ns)
{
	row_counters_add(row_of(vcpu, kind, key), ns, &vcpu->pairing->bucket_table);
}

static void drop(struct pairing *pairing, uint32_t kinds, enum drop_cause cause, uint64_t count)
{
	for (size_t i = 0; i < pairing->nr_events; i++)
		if (kinds >> pairing->events[i]->kind & 1)
			pairing->interval.snapshots[i].drops[cause] += count;
}

/* The time of the vCPU's latest sample, plus 1 as the time 0 would mean IN_GUEST. */
static uint64_t vcpu_now_ns(const struct perf_vcpu *vcpu)
{
	return vcpu->last_ns + 1;
}

/* The next four functions mirror those of the same names in bpf/extended/ and bpf/classic.bpf.c. */
static void event_end(struct perf_vcpu *vcpu, enum event_kind kind, uint64_t now_ns)
{
	struct pending_event *pending = &vcpu->pending_events[kind];
	const enum drop_cause cause = pending_event_drop_cause(pending, &vcpu->slot, now_ns);

	if (!pending->is_open)
		return;
	pending->is_open = false;
	if (cause == NOT_DROPPED)
		add_sample(vcpu, kind, pending->key,
			   pending_event_duration_ns(pending, &vcpu->slot, now_ns));
	else
		drop(vcpu->pairing, EVENT_BIT(kind), cause, 1);
}

static void events_end_all(struct perf_vcpu *vcpu, uint64_t now_ns)
{
	for (; vcpu->slot.hit_events; vcpu->slot.hit_events &= vcpu->slot.hit_events - 1)
		event_end(vcpu, (enum event_kind)__builtin_ctz(vcpu->slot.hit_events), now_ns);
}

static void on_event_hit(struct perf_vcpu *vcpu, const struct perf_sample *sample)
{
	const struct file_reader *reader = vcpu->pairing->file_reader;
	const struct hook_args args = { sample->first, sample->second, vcpu->slot.reason,
					reader->metadata.backend->events[0]->backend_id };
	const struct event_hit hit = reader->metadata.arch->hit(sample->hook, &args);
	struct pending_event *pending = &vcpu->pending_events[hit.kind];
	uint32_t steps;

	if (sample->hook == HOOK_MMIO)
		pending_fault_is_mmio(&vcpu->pending_events[EVENT_FAULT], &vcpu->slot, args.first);
	if (!vcpu->is_known || !(vcpu->pairing->kinds & EVENT_BIT(hit.kind)))
		return;
	steps = pending_event_hit(pending, &vcpu->slot, hit.kind, &hit,
				  vcpu->pairing->selection->times_whole_exits);
	if (steps & THEN_END)
		event_end(vcpu, hit.kind, vcpu_now_ns(vcpu));
	if (steps & THEN_BEGIN)
		pending_event_begin(pending, &hit, vcpu_now_ns(vcpu), (struct breakdown){});
}

static void on_entry(struct perf_vcpu *vcpu)
{
	const struct event *exits = vcpu->pairing->file_reader->metadata.backend->events[0];
	struct slot *slot = &vcpu->slot;

	events_end_all(vcpu, vcpu_now_ns(vcpu));
	vcpu->pairing->nr_lone_entries += slot_is_in_guest(slot) && vcpu->is_known;
	if (!slot_is_in_guest(slot) && vcpu->pairing->kinds & EVENT_BIT(EVENT_VMEXIT))
		add_sample(vcpu, EVENT_VMEXIT, reason_canonical(exits, slot->reason),
			   exit_duration_ns(slot, vcpu_now_ns(vcpu)));
	slot->exit_ns = IN_GUEST;
	vcpu->is_known = true;
}

static void drop_pending_exit(struct perf_vcpu *vcpu)
{
	events_end_all(vcpu, END_UNSEEN);
	if (!slot_is_in_guest(&vcpu->slot))
		drop(vcpu->pairing, EVENT_BIT(EVENT_VMEXIT), DROP_ENTRY_UNSEEN, 1);
}

/* After lost samples, which may include this exit's entry and the next exit, drop the exit. */
static void give_up_exit(struct perf_vcpu *vcpu)
{
	drop_pending_exit(vcpu);
	vcpu->slot.exit_ns = IN_GUEST;
	vcpu->is_known = false;
}

static void dispatch_hook(struct perf_vcpu *vcpu, const struct perf_sample *sample)
{
	const struct file_metadata *metadata = &vcpu->pairing->file_reader->metadata;
	const struct arch *arch = metadata->arch;
	const enum hook_role role = hook_infos[sample->hook].role;
	struct slot *slot = &vcpu->slot;

	if (role == ROLE_EXIT && metadata->lacks_times) {
		add_sample(vcpu, EVENT_VMEXIT,
			   reason_canonical(metadata->backend->events[0],
					    arch->reason(sample->hook, sample->first,
							 sample->second)),
			   0);
	} else if (role == ROLE_EXIT) {
		if (!slot_is_in_guest(slot))
			drop_pending_exit(vcpu);
		slot->reason = arch->reason(sample->hook, sample->first, sample->second);
		slot->exit_ns = vcpu_now_ns(vcpu);
		vcpu->is_known = true;
	} else if (role == ROLE_ENTRY) {
		on_entry(vcpu);
	} else if (role == ROLE_REFINE) {
		exit_refine(slot, arch->reason(sample->hook, sample->first, sample->second),
			    metadata->backend->events[0]->only_refined_reason);
	} else {
		on_event_hit(vcpu, sample);
	}
}

static int take_hook(struct pairing *pairing, const struct perf_sample *sample)
{
	const struct selection *selection = pairing->selection;
	struct perf_vcpu *vcpu;
	const int err = perf_tasks_find(&pairing->perf_tasks, sample,
					&pairing->file_reader->last_vm_id, &vcpu);

	if (err == -ENOSPC && sample->hook == HOOK_EXIT)
		drop(pairing, pairing->kinds, DROP_VCPUS_FULL, 1);
	if (!vcpu)
		return err == -ENOSPC ? 0 : err;
	if (!vcpu->pairing)
		vcpu->is_selected = selection_has_vm(selection, vcpu->vm);
	vcpu->pairing = pairing;

	/* A sample that came too late to be sorted counts as lost. */
	if (sample->ns < vcpu->last_ns && vcpu->is_selected) {
		drop(pairing, pairing->kinds, DROP_MISSED, 1);
		give_up_exit(vcpu);
		return 0;
	}
	vcpu->last_ns = sample->ns;
	if (!vcpu->is_selected)
		return 0;
	if (vcpu->nr_losses != pairing->nr_losses)
		give_up_exit(vcpu);
	vcpu->nr_losses = pairing->nr_losses;
	dispatch_hook(vcpu, sample);
	return pairing->error;
}

static int emit_interval(struct pairing *pairing)
{
	struct interval *interval = &pairing->interval;
	const uint64_t end_ns = interval->end_ns;
	int err = flush_rows(pairing);

	interval->duration_ns = end_ns - interval->start_ns;
	err = err ?: pairing->file_reader->take(pairing->file_reader, interval);
	open_interval(pairing, end_ns);
	return err;
}

/* Emits every interval that ends at or before @now_ns. */
static int advance(struct pairing *pairing, uint64_t now_ns)
{
	struct file_reader *file_reader = pairing->file_reader;
	struct interval *interval = &pairing->interval;
	int err = 0;

	if (!pairing->cut_ns) {
		interval->start_ns = now_ns;
		pairing->cut_ns = file_reader->next_cut_ns(file_reader, now_ns, now_ns);
	}
	while (!err && now_ns >= pairing->cut_ns) {
		interval->end_ns = pairing->cut_ns;
		err = emit_interval(pairing);
		pairing->cut_ns = file_reader->next_cut_ns(file_reader, interval->start_ns, now_ns);
	}
	interval->end_ns = MAX(interval->end_ns, now_ns);
	return err;
}

int pairing_take(void *context, const struct perf_sample *sample)
{
	struct pairing *pairing = context;
	int err;

	if (sample->kind >= SAMPLE_NAME)
		return perf_tasks_update(&pairing->perf_tasks, sample);
	err = advance(pairing, (sample->ns + pairing->realtime_offset_ns) & MAX_SAMPLE_NS);
	/* A row's buckets have 32 bits, so flush every 2^32 samples. */
	if (!err && !++pairing->nr_taken)
		err = flush_rows(pairing);
	if (err || sample->kind == SAMPLE_HOOK)
		return err ?: take_hook(pairing, sample);
	if (sample->kind == SAMPLE_CYCLES)
		return cycles_count(&pairing->cycles, &pairing->interval, sample);
	pairing->nr_losses++;
	drop(pairing, pairing->kinds, DROP_MISSED, sample->first);
	return 0;
}

int pairing_end(struct pairing *pairing, uint64_t nr_lost)
{
	drop(pairing, pairing->kinds, DROP_MISSED, nr_lost);
	return emit_interval(pairing);
}
