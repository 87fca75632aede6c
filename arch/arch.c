// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The list of architectures, and the lookup of architectures, back ends and events by name. */
#include "arch/arch.h"

#include <string.h>

extern const struct arch arch_arm64, arch_loongarch64, arch_ppc64le, arch_riscv64, arch_s390x,
	arch_x86;

const struct arch *const arches[] = {
	&arch_arm64, &arch_loongarch64, &arch_ppc64le, &arch_riscv64, &arch_s390x, &arch_x86, NULL,
};

#define HOOK_INFO(hook, name, role, context) [hook] = { #name, role, context },
const struct hook_info hook_infos[NR_HOOKS] = { CORE_HOOKS(HOOK_INFO) EXTENDED_HOOKS(HOOK_INFO) };

const struct arch *arch_find(const char *name)
{
	const struct arch *const *arch = arches;

	while (*arch && strcmp((*arch)->name, name) != 0)
		arch++;
	return *arch;
}

const struct arch *arch_native(void)
{
	return arch_find(ARCH_NAME);
}

const struct backend *backend_find(const struct arch *arch, const char *name)
{
	const struct backend *const *backend = arch->backends;

	while (*backend && strcmp((*backend)->name, name) != 0)
		backend++;
	return *backend;
}

static const struct event *find_named(const struct backend *backend, const char *name)
{
	const struct event *const *event = backend->events;

	while (*event && strcmp((*event)->name, name) != 0)
		event++;
	return *event;
}

/* "hcall", perf's name on POWER, is an alias of "hypercall" on the other architectures. */
const struct event *event_find(const struct backend *backend, const char *name)
{
	const struct event *event = find_named(backend, name);

	return event || strcmp(name, "hcall") != 0 ? event : find_named(backend, "hypercall");
}

const struct prototype *prototype_find(const struct arch *arch, const char *tracepoint)
{
	static const struct prototype common[] = {
		{ "kvm_mmio", "int int int void", NULL },
		{ "kvm_userspace_exit", "int int", NULL },
		{ "kvm_vcpu_wakeup", "...", NULL },
		{ "irq_handler_entry", "int irqaction", NULL },
		{ "sched_switch", "int task_struct task_struct ...", NULL },
		{ "sched_wakeup", "task_struct", NULL },
		{},
	};
	const struct prototype *const tables[] = { arch->prototypes, common };

	for (size_t i = 0; i < sizeof(tables) / sizeof(tables[0]); i++)
		for (const struct prototype *each = tables[i]; each->tracepoint; each++)
			if (!strcmp(each->tracepoint, tracepoint))
				return each;
	return NULL;
}
