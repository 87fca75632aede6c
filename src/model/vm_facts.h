/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What /proc and the cgroups say of a VM's process. "why" confirms its findings with these. */
#pragma once

#include "src/base/index.h"
#include "src/model/vm.h"

/* Each is printable, and empty if it is unknown or does not apply. */
enum text_fact {
	FACT_QUOTA,	   /* "/web has cpu.max 30000 100000", of the most throttled cgroup */
	FACT_MEMORY_LIMIT, /* "/web has memory.high 1073741824", of the lowest limit */
	FACT_CPUS,	   /* that a vCPU's thread may run on */
	FACT_IRQ_CPUS,	   /* that get FACT_IRQ */
	FACT_PAGER,	   /* the name of the process that has the VM's userfaultfd */
	FACT_QEMU_CPU,	   /* the model in -cpu, and its flags for Hyper-V and nesting */
	FACT_SLEEPS_IN,	   /* the kernel function in which the vCPUs sleep most, halts aside */
	NR_TEXT_FACTS,
};

/* Each is 0 if it is unknown or does not apply. */
enum number_fact {
	/* As of the interval's end. */
	FACT_OWN_PID, /* of the tool that measured */
	FACT_PAGER_PID,
	FACT_IRQ, /* the device's interrupt that cost this VM the most */
	FACT_SWAP_KB,
	FACT_SAMPLED_PERCENT, /* of a vCPU's time: 100 for each whose sleep was sampled */
	FACT_ASLEEP_PERCENT,  /* of a vCPU's time in FACT_SLEEPS_IN, summed over the vCPUs */

	/* These add up over intervals. */
	FIRST_SUMMED_FACT,
	FACT_PERIODS = FIRST_SUMMED_FACT, /* of the cgroup in FACT_QUOTA */
	FACT_THROTTLED_PERIODS,
	FACT_CPU_WAIT_NS, /* of the vCPUs' threads, by the scheduler */
	FACT_MINOR_FAULTS,
	FACT_MAJOR_FAULTS,
	FACT_RESIDENT_GAIN_KB,
	NR_NUMBER_FACTS,
};

/* As recordings spell them. */
extern const char *const text_fact_names[NR_TEXT_FACTS];
extern const char *const number_fact_names[NR_NUMBER_FACTS];

struct vm_facts {
	struct vm *vm;
	uint64_t numbers[NR_NUMBER_FACTS];
	char texts[NR_TEXT_FACTS][VM_LABEL_SIZE];
};

/* Zeroed, it is empty. */
struct fact_list {
	struct vm_facts *items; /* in no order */
	size_t nr_items;
	struct index index;
};

void fact_list_free(struct fact_list *list);

/* Adds the next interval's @facts to those of the same VM. A new item takes a reference to it. */
int fact_list_add(struct fact_list *list, const struct vm_facts *facts);
