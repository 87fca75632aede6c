// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/top/history.h"

#include <stdlib.h>
#include <string.h>

#include "src/base/log.h"

static size_t strip_bytes(const struct strip *strip)
{
	return strip->nr_traces * sizeof(*strip->traces) + strip->nr_bins * sizeof(*strip->bins);
}

static void forget_oldest(struct history *history)
{
	struct strip *oldest = history->strips;

	history->bytes -= strip_bytes(oldest);
	free(oldest->traces);
	free(oldest->bins);
	memmove(oldest, oldest + 1, --history->nr_strips * sizeof(*oldest));
}

void history_free(struct history *history)
{
	while (history->nr_strips)
		forget_oldest(history);
}

static bool keeps_apart(const struct strip *strip, uint32_t vm_id, uint32_t vcpu)
{
	return !strip->is_summed || (vm_id == strip->apart_vm_id && vcpu == strip->apart_vcpu);
}

static int sum_vcpus(const struct strip *strip, const struct snapshot *interval,
		     struct snapshot *sums)
{
	int err = 0;

	sums->event = interval->event;
	for (size_t i = 0; i < interval->nr_rows && !err; i++) {
		struct row row = interval->rows[i];

		if (!keeps_apart(strip, row.vm->id, row.vcpu))
			row.vcpu = ALL_VCPUS;
		err = snapshot_add_row(sums, &row);
	}
	return err;
}

static int strip_fill(struct strip *strip, const struct snapshot *snapshot)
{
	struct bin scratch[NR_BANDS];
	size_t nr_bins = 0;

	for (size_t i = 0; i < snapshot->nr_rows; i++)
		nr_bins += histogram_join(&snapshot->rows[i].stats.histogram, BUCKETS_PER_BAND,
					  scratch);
	strip->traces = calloc(snapshot->nr_rows + 1, sizeof(*strip->traces));
	strip->bins = calloc(nr_bins + 1, sizeof(*strip->bins));
	if (!strip->traces || !strip->bins)
		return fail_no_memory();

	for (size_t i = 0; i < snapshot->nr_rows; i++) {
		const struct row *row = &snapshot->rows[i];

		nr_bins = histogram_join(&row->stats.histogram, BUCKETS_PER_BAND, scratch);
		memcpy(&strip->bins[strip->nr_bins], scratch, nr_bins * sizeof(*scratch));
		strip->nr_bins += nr_bins;
		strip->traces[strip->nr_traces++] = (struct trace){
			.vm_id = row->vm->id,
			.vcpu = row->vcpu,
			.reason = row->reason,
			.nr_bins = (uint8_t)nr_bins,
			.is_idle = reason_decode(snapshot->event, row->reason).is_idle,
		};
	}
	return 0;
}

int history_add(struct history *history, const struct snapshot *interval, uint64_t end_tick,
		const struct focus *focus)
{
	struct snapshot sums = {};
	struct strip *strip;
	int err;

	if (history->nr_strips == HISTORY_MAX_STRIPS)
		forget_oldest(history);
	strip = &history->strips[history->nr_strips++];
	*strip = (struct strip){
		.start_tick = history->end_tick,
		.end_tick = end_tick,
		.is_summed = interval->nr_rows > HISTORY_MAX_ROWS_APART,
		.apart_vm_id = focus->vm ? focus->vm->id : 0,
		.apart_vcpu = focus->vcpu,
	};
	err = strip->is_summed ? sum_vcpus(strip, interval, &sums) : 0;
	err = err ?: strip_fill(strip, strip->is_summed ? &sums : interval);
	snapshot_free(&sums);

	history->end_tick = end_tick;
	history->bytes += strip_bytes(strip);
	while (history->bytes > history->max_bytes && history->nr_strips > 1)
		forget_oldest(history);
	return err;
}

static void strip_plot(const struct strip *strip, const struct focus *focus, bool omits_idle,
		       struct heatmap_span span, struct heatmap *map)
{
	const struct bin *bins = strip->bins;

	if (span.first + span.length <= 0)
		return;
	if (focus->vcpu != ALL_VCPUS && !keeps_apart(strip, focus->vm->id, focus->vcpu)) {
		heatmap_mark_unknown(map, span);
		return;
	}
	for (size_t i = 0; i < strip->nr_traces; i++) {
		const struct trace *trace = &strip->traces[i];

		if (focus_has(focus, trace->vm_id, trace->vcpu, trace->reason) &&
		    !(omits_idle && trace->is_idle))
			heatmap_add(map, span, bins, trace->nr_bins);
		bins += trace->nr_bins;
	}
}

void history_plot(const struct history *history, const struct focus *focus, bool omits_idle,
		  uint64_t end_tick, struct heatmap *map)
{
	const int64_t first_tick = (int64_t)end_tick - (int64_t)map->nr_columns;
	const int64_t nr_forgotten = (int64_t)history->strips[0].start_tick;

	heatmap_mark_unknown(map, (struct heatmap_span){ -first_tick, nr_forgotten });
	for (size_t i = 0; i < history->nr_strips; i++) {
		const struct strip *strip = &history->strips[i];
		const struct heatmap_span span = {
			.first = (int64_t)strip->start_tick - first_tick,
			.length = (int64_t)(strip->end_tick - strip->start_tick),
		};

		strip_plot(strip, focus, omits_idle, span, map);
	}
}
