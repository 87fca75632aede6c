/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the VMM needs from an architecture. */
#pragma once

#include <linux/kvm.h>
#include <stddef.h>
#include <stdint.h>

#include "src/base/clock.h"
#include "tests/lab/guest/calls.h"
#include "tests/lab/guest/plan.h"

enum {
	LARGEST_PAGE_SIZE = 0x10000,
	CODE_ADDRESS = 0x1000,
	SCRATCH_SIZE = 0x4000,
	/* A write to the first of each pair is a "pio". One to the second ends the run. */
	DELAY_PORT = 0x10,
	END_PORT = 0xff,
	DELAY_ADDRESS = 0x10000000,
	END_ADDRESS = DELAY_ADDRESS + 0x80,
};

/* Two areas of memory, back to back, that nobody has touched. */
#define FAULT_AREA_SIZE 0x40000000L
#define FAULT_WRITE_ADDRESS 0x40000000U
#define FAULT_READ_ADDRESS 0x80000000U

/* Huge pages, full of x86's "ret". */
#define FETCH_ADDRESS 0x20000000U
#define FETCH_SIZE 0x4000000U

#define DOORBELL_ADDRESS 0xd0001000U
#define SCATTER_ADDRESS 0xe0000000U
#define SCATTER_SIZE 0x10000000U

struct platform {
	unsigned long vm_type;		/* for KVM_CREATE_VM */
	const char *exits_counter;	/* its name among a vCPU's statistics */
	void (*irqchip_create)(int vm); /* for --irqchip, before there is a vCPU; may be NULL */
	void (*before_run)(int vcpu, struct kvm_run *run); /* before each KVM_RUN; may be NULL */
};

extern const struct platform platform;

/* A vCPU, and what else it takes to set it up. */
struct site {
	const struct plan *plan;
	int kvm;
	int vm;
	int vcpu;
	long index;	 /* among the VM's vCPUs */
	uint8_t *memory; /* the guest's, from address 0; what is below CODE_ADDRESS is free */
	uint32_t scratch_address; /* of SCRATCH_SIZE bytes that are this vCPU's alone */
	uint8_t *code_end;	  /* of the kind that is being prepared */
};

/* Where the vCPU's part of either area starts. */
static inline uint64_t fault_offset(const struct site *site)
{
	return (uint64_t)site->index * (uint64_t)site->plan->loops *
	       (uint64_t)site->plan->fault_step;
}

static inline uint64_t nap_ticks(const struct site *site, uint64_t ticks_per_s)
{
	return (uint64_t)site->plan->nap_us * NSEC_PER_USEC * ticks_per_s / NSEC_PER_SEC;
}

/* Code that makes known exits. It has the name of x86's, whatever stands in for that. */
struct kind {
	const char *name;
	const void *code;
	size_t size;
	void (*prepare)(const struct site *site); /* once all vCPUs are set up; NULL for most */
};

#define PREPARED_KIND(name, prepare, type, ...)                                             \
	{                                                                                   \
		name, (const type[]){ __VA_ARGS__ }, sizeof((const type[]){ __VA_ARGS__ }), \
			prepare                                                             \
	}
#define KIND(name, type, ...) PREPARED_KIND(name, NULL, type, __VA_ARGS__)

/* A NULL name ends them. */
extern const struct kind kinds[];

/* Writes at @next what counts a loop, goes back @length bytes if more are due, and ends the run. */
void loop_close(uint8_t *next, size_t length);

void vcpu_set_up(const struct site *site);
uint64_t vcpu_loops_done(int vcpu);
