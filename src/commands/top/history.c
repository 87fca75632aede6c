// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/top/history.h"

#include <stdlib.h>
#include <string.h>

#include "src/base/log.h"

static size_t history_interval_bytes(const struct history_interval *past)
{
	return past->nr_rows * sizeof(*past->rows) + past->nr_bins * sizeof(*past->bins);
}

static void forget_oldest(struct history *history)
{
	struct history_interval *oldest = history->intervals;

	history->bytes -= history_interval_bytes(oldest);
	free(oldest->rows);
	free(oldest->bins);
	memmove(oldest, oldest + 1, --history->nr_intervals * sizeof(*oldest));
}

void history_free(struct history *history)
{
	while (history->nr_intervals)
		forget_oldest(history);
}

static bool keeps_vcpu_rows(const struct history_interval *past, uint32_t vm_id, uint32_t vcpu)
{
	return !past->is_summed || (vm_id == past->focus_vm_id && vcpu == past->focus_vcpu);
}

static int sum_vcpus(const struct history_interval *past, const struct snapshot *snapshot,
		     struct snapshot *sums)
{
	int err = 0;

	sums->event = snapshot->event;
	for (size_t i = 0; i < snapshot->nr_rows && !err; i++) {
		struct row row = snapshot->rows[i];

		if (!keeps_vcpu_rows(past, row.vm->id, row.vcpu))
			row.vcpu = ALL_VCPUS;
		err = snapshot_add_row(sums, &row);
	}
	return err;
}

static int history_interval_fill(struct history_interval *past, const struct snapshot *snapshot)
{
	struct bin scratch[NR_BANDS];
	size_t nr_bins = 0;

	for (size_t i = 0; i < snapshot->nr_rows; i++)
		nr_bins += histogram_join(&snapshot->rows[i].stats.histogram, BUCKETS_PER_BAND,
					  scratch);
	past->rows = calloc(snapshot->nr_rows + 1, sizeof(*past->rows));
	past->bins = calloc(nr_bins + 1, sizeof(*past->bins));
	if (!past->rows || !past->bins)
		return fail_no_memory();

	for (size_t i = 0; i < snapshot->nr_rows; i++) {
		const struct row *row = &snapshot->rows[i];

		nr_bins = histogram_join(&row->stats.histogram, BUCKETS_PER_BAND, scratch);
		memcpy(&past->bins[past->nr_bins], scratch, nr_bins * sizeof(*scratch));
		past->nr_bins += nr_bins;
		past->rows[past->nr_rows++] = (struct history_row){
			.vm_id = row->vm->id,
			.vcpu = row->vcpu,
			.reason = row->reason,
			.nr_bins = (uint8_t)nr_bins,
			.is_idle = reason_decode(snapshot->event, row->reason).is_idle,
		};
	}
	return 0;
}

int history_add(struct history *history, const struct snapshot *snapshot, uint64_t end_step,
		const struct focus *focus)
{
	struct snapshot sums = {};
	struct history_interval *past;
	int err;

	if (history->nr_intervals == HISTORY_MAX_INTERVALS)
		forget_oldest(history);
	past = &history->intervals[history->nr_intervals++];
	*past = (struct history_interval){
		.start_step = history->end_step,
		.end_step = end_step,
		.is_summed = snapshot->nr_rows > HISTORY_MAX_VCPU_ROWS,
		.focus_vm_id = focus->vm ? focus->vm->id : 0,
		.focus_vcpu = focus->vcpu,
	};
	err = past->is_summed ? sum_vcpus(past, snapshot, &sums) : 0;
	err = err ?: history_interval_fill(past, past->is_summed ? &sums : snapshot);
	snapshot_free(&sums);

	history->end_step = end_step;
	history->bytes += history_interval_bytes(past);
	while (history->bytes > history->max_bytes && history->nr_intervals > 1)
		forget_oldest(history);
	return err;
}

static void history_interval_plot(const struct history_interval *past, const struct focus *focus,
				  bool omits_idle, struct heatmap_range range, struct heatmap *map)
{
	const struct bin *bins = past->bins;

	if (range.first + range.length <= 0)
		return;
	if (focus->vcpu != ALL_VCPUS && !keeps_vcpu_rows(past, focus->vm->id, focus->vcpu)) {
		heatmap_mark_unknown(map, range);
		return;
	}
	for (size_t i = 0; i < past->nr_rows; i++) {
		const struct history_row *history_row = &past->rows[i];

		if (focus_has(focus, history_row->vm_id, history_row->vcpu, history_row->reason) &&
		    !(omits_idle && history_row->is_idle))
			heatmap_add(map, range, bins, history_row->nr_bins);
		bins += history_row->nr_bins;
	}
}

void history_plot(const struct history *history, const struct focus *focus, bool omits_idle,
		  uint64_t end_step, struct heatmap *map)
{
	const int64_t first_step = (int64_t)end_step - (int64_t)map->nr_columns;
	const int64_t nr_forgotten = (int64_t)(history->nr_intervals ?
						       history->intervals[0].start_step :
						       history->end_step);

	heatmap_mark_unknown(map, (struct heatmap_range){ -first_step, nr_forgotten });
	for (size_t i = 0; i < history->nr_intervals; i++) {
		const struct history_interval *past = &history->intervals[i];
		const struct heatmap_range range = {
			.first = (int64_t)past->start_step - first_step,
			.length = (int64_t)(past->end_step - past->start_step),
		};

		history_interval_plot(past, focus, omits_idle, range, map);
	}
}
