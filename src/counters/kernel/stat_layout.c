// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/counters/kernel/stat_layout.h"

#include <ctype.h>

#include "bpf/shared/counters_layout.h"
#include "src/base/log.h"
#include "src/base/text.h"

/* BTF does not say which statistics go down too. These do, by KVM's descriptors of them. */
static enum counter_type type_of(const char *name)
{
	static const char *const levels[] = {
		"blocking", "guest_mode", "mmu_unsync",	  "mmu_shadow_pages", "nx_lpage_splits",
		"pages",    "hugepages",  "num_2M_pages", "num_1G_pages",
	};

	for (size_t i = 0; i < ARRAY_SIZE(levels); i++)
		if (!strcmp(name, levels[i]))
			return COUNTER_LEVEL;
	if (after_prefix(name, "pages_"))
		return COUNTER_LEVEL;
	return after_prefix(name, "max_") ? COUNTER_PEAK : COUNTER_CUMULATIVE;
}

static const struct btf_type *resolve(const struct btf *btf, uint32_t id)
{
	return btf__type_by_id(btf, (uint32_t)btf__resolve_type(btf, id));
}

/* Each is a word, an atomic64_t or an array of words. A union only gives some a second name. */
/* NOLINTNEXTLINE(misc-no-recursion): the statistics of all architectures are a struct within. */
static int add_members(struct statistics *statistics, const struct btf *btf,
		       const struct btf_type *parent, uint32_t offset)
{
	const uint32_t nr_members = btf_is_union(parent) ? 1 : btf_vlen(parent);
	int err = 0;

	for (uint32_t i = 0; i < nr_members && !err; i++) {
		const struct btf_member *member = &btf_members(parent)[i];
		const char *name = btf__name_by_offset(btf, member->name_off);
		const struct btf_type *type = resolve(btf, member->type);
		const uint32_t start = offset + btf_member_bit_offset(parent, i) / 8;
		const int64_t size = btf__resolve_size(btf, member->type);
		struct statistic *added;

		if (btf_is_composite(type) && (!*name || size > (int64_t)sizeof(uint64_t))) {
			err = add_members(statistics, btf, type, start);
			continue;
		}
		if (size <= 0 || size % sizeof(uint64_t) || start % sizeof(uint64_t))
			continue;
		added = array_push(statistics->items, statistics->nr_items);
		if (!added)
			return fail_no_memory();
		*added = (struct statistic){ .type = type_of(name),
					     .first_word = start / sizeof(uint64_t),
					     .nr_words = (uint32_t)size / sizeof(uint64_t) };
		printable_copy(added->name, sizeof(added->name), name);
	}
	return err;
}

/* Returns NULL unless the struct has that member. */
static const struct btf_member *find_member(const struct btf *btf, const char *struct_name,
					    const char *name)
{
	const int id = btf__find_by_name_kind(btf, struct_name, BTF_KIND_STRUCT);
	const struct btf_type *type = id > 0 ? btf__type_by_id(btf, (uint32_t)id) : NULL;

	for (uint32_t i = 0; type && i < btf_vlen(type); i++)
		if (!strcmp(btf__name_by_offset(btf, btf_members(type)[i].name_off), name))
			return &btf_members(type)[i];
	return NULL;
}

static int read_statistics(struct statistics *statistics, const struct btf *btf,
			   const char *struct_name)
{
	const struct btf_member *member = find_member(btf, struct_name, "stat");
	const struct btf_type *type = member ? resolve(btf, member->type) : NULL;

	if (!type || !btf_is_struct(type) || type->size > MAX_STAT_WORDS * sizeof(uint64_t))
		return fail(
			-ENOTSUP,
			"this kernel's struct %s has no statistics that we can read; please report it with 'uname -r'",
			struct_name);
	statistics->offset = BTF_MEMBER_BIT_OFFSET(member->offset) / 8;
	statistics->size = type->size;
	return add_members(statistics, btf, type, 0);
}

/* The bits are numbered differently from one kernel to the next. */
static void read_inhibit_names(struct stat_layout *layout, const struct btf *btf)
{
	const int id = btf__find_by_name_kind(btf, "kvm_apicv_inhibit", BTF_KIND_ENUM);
	const struct btf_type *type = id > 0 ? btf__type_by_id(btf, (uint32_t)id) : NULL;

	for (uint32_t i = 0; type && i < btf_vlen(type); i++) {
		const struct btf_enum *each = &btf_enum(type)[i];
		const char *reason = after_prefix(btf__name_by_offset(btf, each->name_off),
						  "APICV_INHIBIT_REASON_");

		if (!reason || (uint32_t)each->val >= MAX_INHIBIT_REASONS)
			continue;
		snprintf(layout->inhibit_names[each->val], COUNTER_NAME_SIZE, "apicv_inhibit_%s",
			 reason);
		for (char *letter = layout->inhibit_names[each->val]; *letter; letter++)
			*letter = (char)tolower((unsigned char)*letter);
	}
}

int stat_layout_read(struct stat_layout *layout, const struct btf *btf)
{
	layout->has_master_clock = find_member(btf, "kvm_arch", "use_master_clock");
	layout->has_memslot_hash = find_member(btf, "kvm_memslots", "id_hash");
	read_inhibit_names(layout, btf);
	return read_statistics(&layout->of_vcpu, btf, "kvm_vcpu") ?:
		       read_statistics(&layout->of_vm, btf, "kvm");
}

void stat_layout_free(struct stat_layout *layout)
{
	free(layout->of_vcpu.items);
	free(layout->of_vm.items);
	*layout = (struct stat_layout){};
}
