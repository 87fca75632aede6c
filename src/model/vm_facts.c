// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/model/vm_facts.h"

#include <string.h>

#include "src/base/log.h"

const char *const text_fact_names[NR_TEXT_FACTS] = {
	[FACT_QUOTA] = "quota",		[FACT_MEMORY_LIMIT] = "memory_limit",
	[FACT_CPUS] = "cpus",		[FACT_IRQ_CPUS] = "irq_cpus",
	[FACT_PAGER] = "pager",		[FACT_QEMU_CPU] = "qemu_cpu",
	[FACT_SLEEPS_IN] = "sleeps_in",
};

const char *const number_fact_names[NR_NUMBER_FACTS] = {
	[FACT_OWN_PID] = "own_pid",
	[FACT_PAGER_PID] = "pager_pid",
	[FACT_IRQ] = "irq",
	[FACT_SWAP_KB] = "swap_kb",
	[FACT_SAMPLED_PERCENT] = "sampled_percent",
	[FACT_ASLEEP_PERCENT] = "asleep_percent",
	[FACT_PERIODS] = "periods",
	[FACT_THROTTLED_PERIODS] = "throttled_periods",
	[FACT_CPU_WAIT_NS] = "cpu_wait_ns",
	[FACT_MINOR_FAULTS] = "minor_faults",
	[FACT_MAJOR_FAULTS] = "major_faults",
	[FACT_RESIDENT_GAIN_KB] = "resident_gain_kb",
};

void fact_list_free(struct fact_list *list)
{
	for (size_t i = 0; i < list->nr_items; i++)
		vm_put(list->items[i].vm);
	free(list->items);
	index_free(&list->index);
	*list = (struct fact_list){};
}

static void facts_extend(struct vm_facts *sum, const struct vm_facts *next)
{
	for (enum number_fact i = 0; i < NR_NUMBER_FACTS; i++)
		sum->numbers[i] = next->numbers[i] + (i >= FIRST_SUMMED_FACT ? sum->numbers[i] : 0);
	memcpy(sum->texts, next->texts, sizeof(sum->texts));
}

int fact_list_add(struct fact_list *list, const struct vm_facts *facts)
{
	struct vm_facts *own;

	index_for_each(own, &list->index, facts->vm->id, list->items) {
		if (own->vm == facts->vm) {
			facts_extend(own, facts);
			return 0;
		}
	}
	own = index_push(&list->index, facts->vm->id, list->items, list->nr_items);
	if (!own)
		return fail_no_memory();
	*own = *facts;
	vm_get(own->vm);
	return 0;
}
