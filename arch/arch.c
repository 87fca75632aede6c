// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "arch/arch.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

/* From here on, codes are negative numbers, whose high bits are no flags. */
#define FIRST_NEGATIVE_CODE 0xf0000000U

extern const struct arch arch_arm64, arch_loongarch64, arch_ppc64le, arch_riscv64, arch_s390x,
	arch_x86;

const struct arch *const arches[] = {
	&arch_arm64, &arch_loongarch64, &arch_ppc64le, &arch_riscv64, &arch_s390x, &arch_x86, NULL,
};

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

const struct event *event_find(const struct backend *backend, const char *name)
{
	const struct event *const *event = backend->events;

	while (*event && strcmp((*event)->name, name) != 0)
		event++;
	return *event;
}

static uint32_t flags_of(const struct event *event, uint32_t raw)
{
	return raw &
	       (event->failed_entry_flag | (raw < FIRST_NEGATIVE_CODE ? event->nested_flag : 0));
}

static uint32_t code_of(const struct event *event, uint32_t raw)
{
	return raw & event->code_mask & ~flags_of(event, raw);
}

uint32_t reason_canonical(const struct event *event, uint32_t raw)
{
	return code_of(event, raw) | flags_of(event, raw);
}

uint32_t reason_coarse(const struct event *event, uint32_t raw)
{
	const uint32_t code = code_of(event, raw);

	return (event->coarsen ? event->coarsen(code) : code) | flags_of(event, raw);
}

struct reason reason_decode(const struct event *event, uint32_t raw)
{
	struct reason reason = {
		.code = code_of(event, raw),
		.is_failed_entry = flags_of(event, raw) & event->failed_entry_flag,
		.is_nested = flags_of(event, raw) & event->nested_flag,
	};
	const struct reason_name *known = reason_find_code(event, reason.code);

	if (!known) {
		snprintf(reason.name, sizeof(reason.name), REASON_UNKNOWN "(%" PRIu32 ")",
			 reason.code);
		return reason;
	}
	reason.is_idle = known->is_idle;
	reason.is_failed_entry |= known->is_failed_entry;
	snprintf(reason.name, sizeof(reason.name), "%s", known->name);
	return reason;
}

const struct reason_name *reason_find(const struct event *event, const char *name)
{
	for (size_t i = 0; i < event->reasons.nr_names; i++)
		if (!strcasecmp(event->reasons.names[i].name, name))
			return &event->reasons.names[i];
	return NULL;
}

const struct reason_name *reason_find_code(const struct event *event, uint32_t code)
{
	for (size_t i = 0; i < event->reasons.nr_names; i++)
		if (event->reasons.names[i].code == code)
			return &event->reasons.names[i];
	return NULL;
}

struct reason_label reason_label(const struct reason *reason)
{
	struct reason_label label;

	snprintf(label.text, sizeof(label.text), "%s%s%s", reason->name,
		 reason->is_nested ? "(nested)" : "",
		 reason->is_failed_entry ? "(failed-entry)" : "");
	return label;
}
