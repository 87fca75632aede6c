/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* "check --cost": times the test guest's exits with the programs attached, and without. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "src/collector/plan.h"

enum { NR_COST_ROUNDS = 5 };

struct cost {
	/* While the programs were attached. */
	uint64_t nr_exits;
	uint64_t nr_counted;
	/* For one exit. */
	double bare_ns;
	double added_ns; /* the median of the rounds */
	double least_added_ns;
	double most_added_ns;
};

/* Narrows @plan to this process, so that no other guest is measured. */
int cost_measure(struct plan plan, struct cost *cost);

/* The test guest of "check --cost": one vCPU that makes the same exit again and again. */

/* After this many exits that KVM handles itself, the guest makes one that ends KVM_RUN. */
enum { EXITS_PER_BATCH = 1000 };

/* What guests/ has for each architecture. The functions fail as ioctl() does. */
struct guest_arch {
	const char *reason; /* of the exit that it repeats; NULL if there is no guest */
	const void *code;   /* runs from address 0 */
	size_t code_size;
	int (*create_vm)(int kvm);
	int (*set_up_vcpu)(int vm, int vcpu);
};

extern const struct guest_arch guest_arch;

struct guest {
	int kvm, vm, vcpu;
	uint8_t *memory;
	struct kvm_run *run;
};

/* The caller frees @guest even if this fails. */
int guest_start(struct guest *guest);
void guest_free(struct guest *guest);

int guest_run_batch(const struct guest *guest);
