// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/model/time_budget.h"

#include <string.h>

#include "src/base/number.h"

#define PART(word, phrase)                                     \
	{                                                      \
		word, word "_ns", "budget_" word "_ns", phrase \
	}

const struct budget_name budget_names[NR_BUDGET_PARTS] = {
	[BUDGET_GUEST] = PART("guest", "in the guest"),
	[BUDGET_KVM] = PART("kvm", "in KVM"),
	[BUDGET_VMM] = PART("vmm", "in the VMM"),
	[BUDGET_RUNQUEUE] = PART("runqueue", "waiting for a CPU"),
	[BUDGET_QUOTA] = PART("quota", "held by a CPU quota"),
	[BUDGET_MEMORY] = PART("memory", "waiting for memory"),
	[BUDGET_ASLEEP] = PART("asleep", "asleep in the host"),
	[BUDGET_POLLING] = PART("polling", "polling"),
	[BUDGET_IDLE] = PART("idle", "idle"),
	[BUDGET_THROTTLED] = PART("throttled", "throttled by the VMM"),
	[BUDGET_PAUSED] = PART("paused", "paused"),
	[BUDGET_UNKNOWN] = PART("unknown", "unknown"),
};

void time_budget_add(struct time_budget *budget, const struct vcpu_status *status)
{
	uint64_t left_ns = status->watched_ns;

	budget->watched_ns += left_ns;
	for (size_t part = 0; part < BUDGET_UNKNOWN; part++) {
		const uint64_t ns = part == BUDGET_GUEST ? status->guest_ns :
							   status->budget_ns[part];

		budget->ns[part] += MIN(ns, left_ns);
		left_ns -= MIN(ns, left_ns);
	}
	budget->ns[BUDGET_UNKNOWN] += left_ns;
	budget->ns[BUDGET_MEMORY_IN_HALT] += status->budget_ns[BUDGET_MEMORY_IN_HALT];
}

/* The statuses are sorted by pid. Returns the place of the first that has @pid or a higher one. */
static size_t first_with_pid(const struct view *view, pid_t pid)
{
	size_t low = 0;
	size_t high = view->nr_statuses;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (view->statuses[middle]->vm->pid < pid)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct time_budget time_budget_of(const struct view *view, const struct vm *vm, uint32_t vcpu)
{
	struct time_budget budget = {};

	for (size_t i = vm ? first_with_pid(view, vm->pid) : 0; i < view->nr_statuses; i++) {
		const struct vcpu_status *each = view->statuses[i];

		if (vm && each->vm->pid != vm->pid)
			break;
		if ((!vm || each->vm == vm) && (vcpu == ALL_VCPUS || each->vcpu == vcpu))
			time_budget_add(&budget, each);
	}
	return budget;
}

struct time_budget_text time_budget_format(const struct time_budget *budget)
{
	struct time_budget left = *budget;
	struct time_budget_text result = {};

	for (;;) {
		const size_t used = strlen(result.text);
		size_t largest = 0;

		for (size_t part = 0; part < NR_BUDGET_PARTS; part++)
			if (left.ns[part] > left.ns[largest])
				largest = part;
		/* Less would print as 0.0%. */
		if (percent(left.ns[largest], budget->watched_ns) < 0.05)
			return result;
		snprintf(result.text + used, sizeof(result.text) - used, "%s%.1f%% %s",
			 used ? ", " : "", percent(left.ns[largest], budget->watched_ns),
			 budget_names[largest].phrase);
		left.ns[largest] = 0;
	}
}
