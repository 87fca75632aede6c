// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/model/heatmap.h"

#include <math.h>

#include "src/base/log.h"
#include "src/base/macros.h"
#include "src/base/number.h"

int heatmap_init(struct heatmap *map, size_t nr_columns)
{
	*map = (struct heatmap){ .columns = calloc(nr_columns + 1, sizeof(*map->columns)) };
	if (!map->columns)
		return fail_no_memory();
	map->nr_columns = nr_columns;
	return 0;
}

void heatmap_free(struct heatmap *map)
{
	free(map->columns);
	*map = (struct heatmap){};
}

static int64_t end_on_map(const struct heatmap *map, struct heatmap_range range)
{
	return MIN(range.first + range.length, (int64_t)map->nr_columns);
}

void heatmap_add(struct heatmap *map, struct heatmap_range range, const struct bin *bins,
		 size_t nr_bins)
{
	for (int64_t column = MAX(range.first, 0); column < end_on_map(map, range); column++)
		for (size_t i = 0; i < nr_bins; i++)
			map->columns[column].samples[bins[i].bucket / BUCKETS_PER_BAND] +=
				(double)bins[i].samples / (double)range.length;
}

static void set_unknown(struct heatmap *map, struct heatmap_range range, bool is_unknown)
{
	for (int64_t column = MAX(range.first, 0); column < end_on_map(map, range); column++)
		map->columns[column].is_unknown = is_unknown;
}

void heatmap_mark_unknown(struct heatmap *map, struct heatmap_range range)
{
	set_unknown(map, range, true);
}

void heatmap_mark_known(struct heatmap *map, struct heatmap_range range)
{
	set_unknown(map, range, false);
}

void heatmap_halve(struct heatmap *map)
{
	for (size_t to = 0; to < map->nr_columns; to++) {
		struct heatmap_column joined = { .is_unknown = true };

		for (size_t from = 2 * to; from < MIN(2 * to + 2, map->nr_columns); from++) {
			for (size_t band = 0; band < NR_BANDS; band++)
				joined.samples[band] += map->columns[from].samples[band];
			joined.stopped_ns += map->columns[from].stopped_ns;
			joined.is_unknown &= map->columns[from].is_unknown;
		}
		map->columns[to] = joined;
	}
}

static bool is_band_used(const struct heatmap *map, uint32_t band)
{
	for (size_t column = 0; column < map->nr_columns; column++)
		if (map->columns[column].samples[band] > 0)
			return true;
	return false;
}

/* Rows start at multiples of their size, so that their bounds stay put as the samples change. */
static void fit_rows(struct heatmap *map, uint32_t low, uint32_t high, uint32_t max_rows)
{
	uint32_t size = 1;
	uint32_t nr_possible;
	uint32_t nr_spare;
	uint32_t first_row;

	while (high / size - low / size >= max_rows)
		size++;
	nr_possible = howmany(NR_BANDS, size);
	map->nr_rows = MIN(max_rows, nr_possible);
	nr_spare = map->nr_rows - (high / size - low / size + 1);
	first_row = low / size - MIN(low / size, nr_spare / 2);
	map->first_band = MIN(first_row, nr_possible - map->nr_rows) * size;
	map->bands_per_row = size;
}

/* The ratio between shades: the least of 2, 3, 5, 10, 20... whose scale covers @most samples. */
static uint64_t shade_ratio(double most)
{
	static const uint64_t steps[] = { 2, 3, 5, 10 };

	for (uint64_t decade = 1;; decade *= 10)
		for (size_t i = 0; i < ARRAY_SIZE(steps); i++)
			if (pow((double)(steps[i] * decade), NR_SHADES - 1) > most)
				return steps[i] * decade;
}

/* The scale is logarithmic, so that a lone outlier is visible beside a million exits. */
static void fit_shades(struct heatmap *map)
{
	double most = 0;

	for (size_t column = 0; column < map->nr_columns; column++)
		for (uint32_t row = 0; row < map->nr_rows; row++)
			most = MAX(most, heatmap_samples(map, column, row));
	map->shade_floors[1] = 1;
	for (uint32_t shade = 2; shade < NR_SHADES; shade++)
		map->shade_floors[shade] = map->shade_floors[shade - 1] * shade_ratio(most);
}

void heatmap_fit(struct heatmap *map, uint32_t max_rows)
{
	uint32_t low = 0;
	uint32_t high = NR_BANDS - 1;

	while (low < NR_BANDS && !is_band_used(map, low))
		low++;
	while (high > low && !is_band_used(map, high))
		high--;
	map->nr_rows = 0;
	if (low < NR_BANDS)
		fit_rows(map, low, high, max_rows);
	fit_shades(map);
}

static uint32_t first_band_of(const struct heatmap *map, uint32_t row)
{
	return MIN(map->first_band + row * map->bands_per_row, NR_BANDS);
}

uint64_t heatmap_row_low_ns(const struct heatmap *map, uint32_t row)
{
	return bucket_low_ns(first_band_of(map, row) * BUCKETS_PER_BAND);
}

double heatmap_samples(const struct heatmap *map, size_t column, uint32_t row)
{
	double samples = 0;

	for (uint32_t band = first_band_of(map, row); band < first_band_of(map, row + 1); band++)
		samples += map->columns[column].samples[band];
	return samples;
}

uint32_t heatmap_shade(const struct heatmap *map, size_t column, uint32_t row)
{
	const double samples = heatmap_samples(map, column, row);
	uint32_t shade = samples > 0;

	while (shade && shade < NR_SHADES - 1 && samples >= (double)map->shade_floors[shade + 1])
		shade++;
	return shade;
}
