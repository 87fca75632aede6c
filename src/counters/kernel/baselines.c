// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/counters/kernel/baselines.h"

static uint64_t key_of(uint64_t address, uint64_t number)
{
	return hash_number(hash_number(HASH_START, address), number);
}

struct baseline *baselines_get(struct baselines *baselines, uint64_t address, uint64_t number,
			       size_t nr_values)
{
	struct baseline *baseline;
	uint64_t *values;

	index_for_each(baseline, &baselines->index, key_of(address, number), baselines->items)
		if (baseline->address == address && baseline->number == number)
			return baseline;
	values = calloc(nr_values + 1, sizeof(*values));
	if (!values)
		return NULL;
	baseline = index_push(&baselines->index, key_of(address, number), baselines->items,
			      baselines->nr_items);
	if (!baseline) {
		free(values);
		return NULL;
	}
	*baseline = (struct baseline){ .address = address, .number = number, .vcpu = NO_VCPU };
	baseline->values = values;
	return baseline;
}

void baselines_drop_unseen(struct baselines *baselines)
{
	size_t nr_kept = 0;

	index_clear(&baselines->index);
	for (size_t i = 0; i < baselines->nr_items; i++) {
		struct baseline baseline = baselines->items[i];

		if (!baseline.is_seen) {
			free(baseline.values);
			vm_put(baseline.vm);
			continue;
		}
		baseline.is_seen = false;
		index_add(&baselines->index, key_of(baseline.address, baseline.number), nr_kept);
		baselines->items[nr_kept++] = baseline;
	}
	baselines->nr_items = nr_kept;
}

void baselines_free(struct baselines *baselines)
{
	for (size_t i = 0; i < baselines->nr_items; i++) {
		free(baselines->items[i].values);
		vm_put(baselines->items[i].vm);
	}
	free(baselines->items);
	index_free(&baselines->index);
	*baselines = (struct baselines){};
}
