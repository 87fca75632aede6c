/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Decodes a shadow page's union kvm_mmu_page_role, whose bit layout varies between kernels. */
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

/* Finds the running kernel's layout in its BTF, or else calls role_layout_guess(). */
void role_layout_find(struct role_layout *layout, const char *format_text);

/* Infers the layout from kvm_mmu_get_page's format file. Finds no fields if that is unfamiliar. */
void role_layout_guess(struct role_layout *layout, const char *format_text);

struct role_text {
	char text[128];
};

/* "l1 4-byte q0 direct wux nxe ad", as in the kernel's trace, then any other field that is set. */
struct role_text role_describe(const struct role_layout *layout, uint32_t role);

/* The value of the field @name in @role, or 0 if the layout has no such field. */
uint32_t role_get(const struct role_layout *layout, uint32_t role, const char *name);
