// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/model/counters.h"

#include <string.h>
#include <sys/param.h>

#include "src/base/log.h"

const char *const counter_type_names[NR_COUNTER_TYPES] = {
	[COUNTER_CUMULATIVE] = "cumulative",
	[COUNTER_LEVEL] = "level",
	[COUNTER_PEAK] = "peak",
};

void counters_free(struct counters *counters)
{
	for (size_t i = 0; i < counters->nr_items; i++)
		vm_put(counters->items[i].vm);
	free(counters->items);
	index_free(&counters->index);
	*counters = (struct counters){};
}

int counters_add(struct counters *counters, const struct counter *counter)
{
	const uint64_t owner = (uint64_t)(counter->vm ? counter->vm->id : 0) << 32 | counter->vcpu;
	const uint64_t key = hash_text(hash_number(HASH_START, owner), counter->name);
	struct counter *own;

	index_for_each(own, &counters->index, key, counters->items) {
		if (own->vm != counter->vm || own->vcpu != counter->vcpu ||
		    strcmp(own->name, counter->name) != 0)
			continue;
		own->value = own->type == COUNTER_PEAK ? MAX(own->value, counter->value) :
							 own->value + counter->value;
		return 0;
	}
	own = index_push(&counters->index, key, counters->items, counters->nr_items);
	if (!own)
		return fail_no_memory();
	*own = *counter;
	vm_get(own->vm);
	return 0;
}

int counters_extend(struct counters *counters, const struct counters *next, const char *host)
{
	int err = 0;

	for (size_t i = 0; i < counters->nr_items; i++) {
		struct counter *each = &counters->items[i];

		if (each->type != COUNTER_CUMULATIVE &&
		    (!host || !each->vm || !strcmp(each->vm->host, host)))
			each->value = 0;
	}
	counters->nr_dropped += next->nr_dropped;
	for (size_t i = 0; i < next->nr_items && !err; i++)
		err = counters_add(counters, &next->items[i]);
	return err;
}
