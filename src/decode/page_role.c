// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/decode/page_role.h"

#include <bpf/btf.h>
#include <stdio.h>
#include <string.h>

#include "src/base/macros.h"

static void add_field(struct role_layout *layout, const char *name, uint32_t shift, uint32_t width)
{
	struct role_field *field = &layout->fields[layout->nr_fields];

	if (!*name || !width || shift + width > 32 ||
	    layout->nr_fields == ARRAY_SIZE(layout->fields))
		return;
	*field = (struct role_field){ .shift = (uint8_t)shift, .width = (uint8_t)width };
	snprintf(field->name, sizeof(field->name), "%s", name);
	layout->nr_fields++;
}

/* The union holds a u32 and a struct of bit fields. Reads the bit fields. */
static void read_union(struct role_layout *layout, const struct btf *btf)
{
	const int id = btf ? btf__find_by_name_kind(btf, "kvm_mmu_page_role", BTF_KIND_UNION) : -1;
	const struct btf_type *role = id > 0 ? btf__type_by_id(btf, (uint32_t)id) : NULL;

	for (uint32_t i = 0; role && i < btf_vlen(role); i++) {
		const struct btf_type *bits = btf__type_by_id(btf, btf_members(role)[i].type);

		for (uint32_t j = 0; bits && btf_is_struct(bits) && j < btf_vlen(bits); j++)
			add_field(layout, btf__name_by_offset(btf, btf_members(bits)[j].name_off),
				  btf_member_bit_offset(bits, j),
				  btf_member_bitfield_size(bits, j));
	}
}

/* The print format names the fields that it uses, and its strings show how wide "access" is. */
void role_layout_guess(struct role_layout *layout, const char *format_text)
{
	const bool has_8_bytes = strstr(format_text, "role.gpte_is_8_bytes");
	const uint32_t access_width = strstr(format_text, "\"rwux\"") ? 4 : 3;

	layout->nr_fields = 0;
	if (!has_8_bytes && !strstr(format_text, "role.has_4_byte_gpte"))
		return;
	add_field(layout, "level", 0, 4);
	add_field(layout, has_8_bytes ? "gpte_is_8_bytes" : "has_4_byte_gpte", 4, 1);
	add_field(layout, "quadrant", 5, 2);
	add_field(layout, "direct", 7, 1);
	add_field(layout, "access", 8, access_width);
	add_field(layout, "invalid", 8 + access_width, 1);
	add_field(layout, "efer_nx", 9 + access_width, 1);
	add_field(layout, "cr0_wp", 10 + access_width, 1);
	add_field(layout, "ad_disabled", 16, 1);
	add_field(layout, "guest_mode", 17, 1);
	add_field(layout, "smm", 24, 8);
}

void role_layout_find(struct role_layout *layout, const char *format_text)
{
	struct btf *kernel = btf__parse_raw("/sys/kernel/btf/vmlinux");
	struct btf *module = kernel ? btf__parse_raw_split("/sys/kernel/btf/kvm", kernel) : NULL;

	layout->nr_fields = 0;
	read_union(layout, module ?: kernel);
	btf__free(module);
	btf__free(kernel);
	if (!layout->nr_fields)
		role_layout_guess(layout, format_text);
}

static const struct role_field *find_field(const struct role_layout *layout, const char *name)
{
	for (size_t i = 0; i < layout->nr_fields; i++)
		if (!strcmp(layout->fields[i].name, name))
			return &layout->fields[i];
	return NULL;
}

static uint32_t value_of(const struct role_field *field, uint32_t role)
{
	return field ? (uint32_t)(role >> field->shift & ((1ULL << field->width) - 1)) : 0;
}

uint32_t role_get(const struct role_layout *layout, uint32_t role, const char *name)
{
	return value_of(find_field(layout, name), role);
}

/* A 3-bit "access" has exec, write and user from bit 0. A 4-bit one has them in printed order. */
static void spell_access(char text[5], const struct role_field *field, uint32_t role)
{
	static const uint8_t bits_of_three[] = { 1, 2, 0 };
	const bool has_read = field && field->width == 4;
	const char *letters = has_read ? "rwux" : "wux";

	memset(text, 0, 5);
	for (size_t i = 0; letters[i]; i++)
		text[i] = (char)(value_of(field, role) >> (has_read ? i : bits_of_three[i]) & 1 ?
					 letters[i] :
					 '-');
}

static bool is_printed_by_tracepoint(const char *name)
{
	static const char *const names[] = {
		"level",   "gpte_is_8_bytes", "has_4_byte_gpte", "quadrant",
		"direct",  "access",	      "invalid",	 "nxe",
		"efer_nx", "ad_disabled",
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcmp(names[i], name))
			return true;
	return false;
}

struct role_text role_describe(const struct role_layout *layout, uint32_t role)
{
	const struct role_field *is_short = find_field(layout, "has_4_byte_gpte");
	const bool has_4_bytes = is_short ? value_of(is_short, role) :
					    !role_get(layout, role, "gpte_is_8_bytes");
	const bool has_nx = role_get(layout, role, "efer_nx") || role_get(layout, role, "nxe");
	struct role_text role_text;
	char *text = role_text.text;
	char access[5];

	snprintf(text, sizeof(role_text), "role 0x%x", role);
	if (!layout->nr_fields)
		return role_text;
	spell_access(access, find_field(layout, "access"), role);
	snprintf(text, sizeof(role_text), "l%u %d-byte q%u%s %s%s %snxe %sad",
		 role_get(layout, role, "level"), has_4_bytes ? 4 : 8,
		 role_get(layout, role, "quadrant"),
		 role_get(layout, role, "direct") ? " direct" : "", access,
		 role_get(layout, role, "invalid") ? " invalid" : "", has_nx ? "" : "!",
		 role_get(layout, role, "ad_disabled") ? "!" : "");
	for (const struct role_field *each = layout->fields;
	     each < layout->fields + layout->nr_fields; each++)
		if (value_of(each, role) && !is_printed_by_tracepoint(each->name))
			snprintf(text + strlen(text), sizeof(role_text) - strlen(text), " %.23s",
				 each->name);
	return role_text;
}
