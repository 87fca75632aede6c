/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Which statistics the running KVM has, and where, from the BTF of its structures. */
#pragma once

#include <bpf/btf.h>

#include "src/model/counters.h"

struct statistic {
	char name[COUNTER_NAME_SIZE];
	enum counter_type type;
	uint32_t first_word; /* in the struct of statistics */
	uint32_t nr_words;   /* more than one for a histogram, which counts as their sum */
};

struct statistics {
	uint32_t offset; /* of the member "stat" in struct kvm_vcpu or struct kvm, in bytes */
	uint32_t size;
	struct statistic *items;
	size_t nr_items;
};

enum { MAX_INHIBIT_REASONS = 64 };

/* Zeroed, it is empty. */
struct stat_layout {
	struct statistics of_vcpu;
	struct statistics of_vm;
	/* The bits of enum kvm_apicv_inhibit, as counters. A name is empty if the enum lacks it. */
	char inhibit_names[MAX_INHIBIT_REASONS][COUNTER_NAME_SIZE];
	bool has_master_clock;
	bool has_memslot_hash; /* so the program can find the memslots that log dirty pages */
};

/* @btf has KVM's types. The caller frees @layout even if this fails. */
int stat_layout_read(struct stat_layout *layout, const struct btf *btf);
void stat_layout_free(struct stat_layout *layout);
