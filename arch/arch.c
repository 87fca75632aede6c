// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "arch/arch.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

extern const struct arch arch_arm64, arch_riscv64, arch_x86;

static const struct arch *const registry[] = { &arch_arm64, &arch_riscv64, &arch_x86, NULL };

const struct arch *arch_find(const char *name)
{
	const struct arch *const *arch = registry;

	while (*arch && strcmp((*arch)->name, name) != 0)
		arch++;
	return *arch;
}

const struct arch *arch_native(void)
{
	return arch_find(ARCH_NAME);
}

uint32_t reason_canonical(const struct backend *backend, uint32_t raw)
{
	return raw & (backend->code_mask | backend->failed_entry_flag);
}

struct reason reason_decode(const struct backend *backend, uint32_t raw)
{
	struct reason reason = {
		.code = raw & backend->code_mask,
		.is_failed_entry = raw & backend->failed_entry_flag,
	};

	for (size_t i = 0; i < backend->reasons.nr_names; i++) {
		const struct reason_name *known = &backend->reasons.names[i];

		if (known->code == reason.code) {
			reason.is_idle = known->is_idle;
			reason.is_failed_entry |= known->is_failed_entry;
			snprintf(reason.name, sizeof(reason.name), "%s", known->name);
			return reason;
		}
	}
	snprintf(reason.name, sizeof(reason.name), REASON_UNKNOWN "(%" PRIu32 ")", reason.code);
	return reason;
}

const struct reason_name *reason_find(const struct backend *backend, const char *name)
{
	for (size_t i = 0; i < backend->reasons.nr_names; i++)
		if (!strcasecmp(backend->reasons.names[i].name, name))
			return &backend->reasons.names[i];
	return NULL;
}
