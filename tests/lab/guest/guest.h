/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the VMM in main.c needs from an architecture. */
#pragma once

#include <linux/kvm.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/ioctl.h>

enum {
	CODE_ADDRESS = 0x1000,
	SCRATCH_SIZE = 0x3000,
	/* A write to the first of each pair is a "pio". One to the second ends the run. */
	DELAY_PORT = 0x10,
	END_PORT = 0xff,
	DELAY_ADDRESS = 0x10000000,
	END_ADDRESS = DELAY_ADDRESS + 0x80,
};

struct platform {
	unsigned long vm_type;	   /* for KVM_CREATE_VM */
	const char *exits_counter; /* its name among a vCPU's statistics */
};

extern const struct platform platform;

/* A vCPU that vcpu_set_up() is done with, and what else a kind may have to prepare. */
struct site {
	int kvm;
	int vcpu;
	uint8_t *memory; /* the guest's, from address 0; what is below CODE_ADDRESS is free */
	uint32_t scratch_address; /* of SCRATCH_SIZE bytes that are this vCPU's alone */
};

/* Code that makes one exit. It has the name of x86's, whatever stands in for that. */
struct kind {
	const char *name;
	const void *code;
	size_t size;
	void (*prepare)(const struct site *site); /* NULL for most */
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

void vcpu_set_up(int vm, int vcpu, uint64_t loops);
uint64_t vcpu_loops_done(int vcpu);

#define must_ioctl(fd, request, argument) checked(ioctl(fd, request, argument), #request)

int checked(int result, const char *what);

/* For the architectures whose registers are read and written one at a time. */
uint64_t register_get(int vcpu, uint64_t id);
void register_set(int vcpu, uint64_t id, uint64_t value);
