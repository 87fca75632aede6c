/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The role of a shadow page: a word whose bits move from one kernel to the next. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct role_field {
	char name[24]; /* as in union kvm_mmu_page_role */
	uint8_t shift;
	uint8_t width;
};

struct role_layout {
	struct role_field fields[32];
	size_t nr_fields;
};

/* The running kernel's: from its BTF, or else from @printing, its tracepoint's print format. */
void role_layout_find(struct role_layout *layout, const char *printing);

/* Gives nothing for a format that it does not know. */
void role_layout_guess(struct role_layout *layout, const char *printing);

struct role_text {
	char text[128];
};

/* "l1 4-byte q0 direct wux nxe ad", as in the kernel's trace, and then what that leaves out. */
struct role_text role_describe(const struct role_layout *layout, uint32_t role);

/* 0 if there is no such field. */
uint32_t role_get(const struct role_layout *layout, uint32_t role, const char *name);
