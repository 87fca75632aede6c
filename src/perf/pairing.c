// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/perf/pairing.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "arch/glossary.h"
#include "bpf/deep/spans.h"
#include "src/base/log.h"
#include "src/model/row_delta.h"

/* When they are used up, they move to the interval, where a row takes a fraction of the memory. */
enum { MAX_COUNTS = 8192 };

struct count {
	struct vm *vm;
	uint32_t vcpu;
	struct row_counters row;
};

static struct vcpu *vcpu_of(const struct slot *slot)
{
	return (struct vcpu *)slot;
}

static void forget_counts(struct pairing *pairing)
{
	for (size_t i = 0; i < pairing->nr_counts; i++)
		vm_put(pairing->counts[i].vm);
	pairing->nr_counts = 0;
	index_clear(&pairing->index);
}

void pairing_free(struct pairing *pairing)
{
	forget_counts(pairing);
	free(pairing->counts);
	index_free(&pairing->index);
	interval_free(&pairing->interval);
	census_free(&pairing->census);
	for (size_t kind = 0; kind < NR_EVENT_KINDS; kind++)
		free(pairing->names[kind]);
}

static void open_interval(struct pairing *pairing, uint64_t start_ns)
{
	struct interval *interval = &pairing->interval;

	interval_free(interval);
	interval->start_ns = interval->end_ns = start_ns;
	for (; interval->nr_events < pairing->nr_events; interval->nr_events++)
		interval->snapshots[interval->nr_events] = (struct snapshot){
			.event = pairing->events[interval->nr_events],
			.max_rows = reading_max_rows(pairing->reading),
		};
}

int pairing_begin(struct pairing *pairing)
{
	const struct options *options = pairing->reading->options;
	const struct backend *backend = pairing->reading->origin.backend;
	const int err = options_check_events(options, backend, backend->name);

	if (err)
		return err;
	pairing->nr_events = MAX(options->nr_events, 1);
	for (size_t i = 0; i < pairing->nr_events; i++) {
		pairing->events[i] =
			reading_event(pairing->reading,
				      options->nr_events ?
					      event_find(backend, options->event_names[i]) :
					      backend->events[0]);
		if (!pairing->events[i])
			return fail_no_memory();
		pairing->kinds |= 1U << pairing->events[i]->kind;
	}
	open_interval(pairing, 0);
	bucket_table_fill(&pairing->bucket_table);
	pairing->counts = malloc(MAX_COUNTS * sizeof(*pairing->counts));
	return pairing->counts ? index_reserve(&pairing->index, MAX_COUNTS) : fail_no_memory();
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
		return glossary_add(event->glossary, key, &reason) ? 0 : fail_no_memory();
	}
	return err;
}

static int settle(struct pairing *pairing, struct count *count)
{
	struct snapshot *snapshot = interval_find(&pairing->interval, count->row.id.kind);
	struct row row = { .vm = count->vm, .vcpu = count->vcpu, .reason = count->row.id.key };
	struct row_baseline start = {};
	struct row_delta delta;
	int err = row_delta_take(&start, &count->row, &delta);

	row_baseline_free(&start);
	row.stats = delta.stats;
	if (err || !view_reduce_row(&pairing->reading->options->view, &row))
		return err;
	return learn_name(pairing, snapshot->event, row.reason) ?: snapshot_add_row(snapshot, &row);
}

static int settle_all(struct pairing *pairing)
{
	int err = 0;

	for (size_t i = 0; i < pairing->nr_counts && !err; i++)
		err = settle(pairing, &pairing->counts[i]);
	forget_counts(pairing);
	return err;
}

static struct row_counters *row_of(const struct vcpu *vcpu, enum event_kind kind, uint64_t key)
{
	struct pairing *pairing = vcpu->pairing;
	const uint64_t folded = key ^ (uint64_t)vcpu->slot.serial << 36 ^ (uint64_t)kind << 32;
	struct index_search search = index_search(&pairing->index, folded);
	struct count *count;

	for (size_t place; index_next(&search, &place);) {
		count = &pairing->counts[place];
		if (count->row.id.key == key && count->vcpu == vcpu->id && count->vm == vcpu->vm &&
		    count->row.id.kind == kind)
			return &count->row;
	}
	if (pairing->nr_counts == MAX_COUNTS)
		pairing->error = settle_all(pairing);
	index_add(&pairing->index, folded, pairing->nr_counts);
	count = &pairing->counts[pairing->nr_counts++];
	*count = (struct count){
		.vm = vm_get(vcpu->vm),
		.vcpu = vcpu->id,
		.row = { .id = { .key = key, .kind = kind }, .min_ns = NO_MIN_NS },
	};
	return &count->row;
}

static void add_sample(const struct vcpu *vcpu, enum event_kind kind, uint64_t key, uint64_t ns)
{
	row_counters_add(row_of(vcpu, kind, key), ns, &vcpu->pairing->bucket_table);
}

static void drop(struct pairing *pairing, uint32_t kinds, enum drop_cause cause, uint64_t count)
{
	for (size_t i = 0; i < pairing->nr_events; i++)
		if (kinds >> pairing->events[i]->kind & 1)
			pairing->interval.snapshots[i].drops[cause] += count;
}

/* What the rules ask of whoever follows them. The time 0 would mean "in the guest". */

static __always_inline __u64 slot_now_ns(const struct slot *slot)
{
	return vcpu_of(slot)->last_ns + 1;
}

static __always_inline void slot_book(struct slot *slot, __u64 ns)
{
	const struct vcpu *vcpu = vcpu_of(slot);
	const struct event *exits = vcpu->pairing->reading->origin.backend->events[0];

	if (vcpu->pairing->kinds & 1 << EVENT_VMEXIT)
		add_sample(vcpu, EVENT_VMEXIT, reason_canonical(exits, slot->reason), ns);
}

static __always_inline void slot_drop(const struct slot *slot, __u32 kind, enum drop_cause cause)
{
	drop(vcpu_of(slot)->pairing, 1U << kind, cause, 1);
}

static __always_inline bool is_stopping(void)
{
	return false;
}

static __always_inline bool event_is_on(__u32 kind)
{
	return true;
}

static __always_inline bool times_whole_exits(const struct slot *slot)
{
	return vcpu_of(slot)->pairing->reading->options->times_whole_exits;
}

static __always_inline struct span *span_of(struct slot *slot, __u64 kind)
{
	return vcpu_of(slot)->pairing->kinds >> kind & 1 ? &vcpu_of(slot)->spans[kind] : NULL;
}

static __always_inline struct parts stopwatch_parts(const struct slot *slot)
{
	return (struct parts){};
}

static __always_inline void span_book(const struct slot *slot, struct span *span, __u32 kind,
				      __u64 now_ns)
{
	add_sample(vcpu_of(slot), kind, span->key, span_ns(slot, span, now_ns));
}

static __always_inline void span_close(struct slot *slot, __u32 kind, __u64 now_ns)
{
	span_end(slot, kind, now_ns);
}

/* Its entry and its next exit may both be among the lost, and the time would span them. */
static void give_up_exit(struct vcpu *vcpu)
{
	spans_close(&vcpu->slot, 0);
	if (!slot_is_in_guest(&vcpu->slot))
		slot_drop(&vcpu->slot, EVENT_VMEXIT, DROP_ENTRY_UNSEEN);
	vcpu->slot.exit_ns = IN_GUEST;
	vcpu->is_known = false;
}

static void follow(struct vcpu *vcpu, const struct sample *sample)
{
	const struct origin *origin = &vcpu->pairing->reading->origin;
	const enum hook hook = sample->hook;
	struct slot *slot = &vcpu->slot;

	if (hook == HOOK_EXIT) {
		if (!slot_is_in_guest(slot))
			spans_close(slot, 0);
		slot->reason = origin->arch->code(hook, sample->first, sample->second);
		exit_begin(slot);
		vcpu->is_known = true;
	} else if (hook == HOOK_ENTRY || hook == HOOK_REENTRY) {
		if (slot->marked)
			spans_close(slot, slot_now_ns(slot));
		if (vcpu->is_known)
			exit_end(slot, exit_time_ns(slot, slot_now_ns(slot)));
		vcpu->is_known = true;
	} else if (hook < HOOK_ENTRY) {
		exit_refine(slot, origin->arch->code(hook, sample->first, sample->second));
	} else if (vcpu->is_known) {
		const struct clues clues = { sample->first, sample->second, slot->reason,
					     origin->backend->events[0]->reader };
		const struct mark mark = origin->arch->mark(hook, &clues);

		span_mark(slot, &mark, slot_now_ns(slot));
	}
}

static int take_hook(struct pairing *pairing, const struct sample *sample)
{
	const struct selection *selection = &pairing->reading->options->view.selection;
	struct vcpu *vcpu;
	const int err = census_find(&pairing->census, sample, &pairing->reading->last_vm_id, &vcpu);

	if (err == -ENOSPC && sample->hook == HOOK_EXIT)
		drop(pairing, pairing->kinds, DROP_VCPUS_FULL, 1);
	if (!vcpu)
		return err == -ENOSPC ? 0 : err;
	if (!vcpu->pairing)
		vcpu->is_selected = selection_has_vm(selection, vcpu->vm);
	vcpu->pairing = pairing;

	/* It came too late to be sorted, so it is as good as lost. */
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
	follow(vcpu, sample);
	return pairing->error;
}

static int hand_over(struct pairing *pairing)
{
	struct interval *interval = &pairing->interval;
	int err = settle_all(pairing);

	for (size_t i = 0; i < interval->nr_events; i++) {
		interval->snapshots[i].end_realtime_ns = interval->end_ns;
		interval->snapshots[i].duration_ns = interval->end_ns - interval->start_ns;
	}
	err = err ?: pairing->reading->take(pairing->reading, pairing->input, interval);
	open_interval(pairing, interval->end_ns);
	return err;
}

static int advance(struct pairing *pairing, uint64_t now_ns)
{
	struct reading *reading = pairing->reading;
	struct interval *interval = &pairing->interval;
	int err = 0;

	if (!pairing->cut_ns) {
		interval->start_ns = now_ns;
		pairing->cut_ns = reading->next_cut_ns(reading, now_ns, now_ns);
	}
	while (!err && now_ns >= pairing->cut_ns) {
		interval->end_ns = pairing->cut_ns;
		err = hand_over(pairing);
		pairing->cut_ns = reading->next_cut_ns(reading, interval->start_ns, now_ns);
	}
	interval->end_ns = MAX(interval->end_ns, now_ns);
	return err;
}

int pairing_take(void *context, const struct sample *sample)
{
	struct pairing *pairing = context;
	int err;

	if (sample->kind != SAMPLE_HOOK && sample->kind != SAMPLE_LOSS)
		return census_note(&pairing->census, sample);
	err = advance(pairing, (sample->ns + pairing->realtime_offset_ns) & MAX_SAMPLE_NS);
	/* A row's buckets have 32 bits. */
	if (!err && !++pairing->nr_taken)
		err = settle_all(pairing);
	if (err || sample->kind == SAMPLE_HOOK)
		return err ?: take_hook(pairing, sample);
	pairing->nr_losses++;
	drop(pairing, pairing->kinds, DROP_MISSED, sample->first);
	return 0;
}

int pairing_end(struct pairing *pairing, uint64_t nr_lost)
{
	drop(pairing, pairing->kinds, DROP_MISSED, nr_lost);
	return hand_over(pairing);
}
