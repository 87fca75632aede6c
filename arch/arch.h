/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * All that is known of an architecture is in its folder, in two halves.
 *
 * The tables below are data, and every build has those of every architecture.
 *
 * reader.bpf.h is compiled into the BPF programs. "args" are a raw tracepoint's arguments:
 *
 *   arch_exit_vcpu(args), arch_entry_vcpu(args)
 *	The vCPU, from the arguments or from the current thread. Common code only takes its
 *	address, so the pointer need not be one that the verifier lets us follow.
 *   arch_read_reason(&reason, args, vcpu)
 *	At the exit, stores 32 bits that the back end's table can name.
 *   arch_vcpu_is_new(vcpu)
 *	At an entry, whether it is the first of this vCPU's life.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct reason_name {
	const char *name; /* as the kernel and perf spell it */
	uint32_t code;
	bool is_idle; /* the guest has halted: the time is its own choice */
	bool is_failed_entry;
};

struct reason_table {
	const struct reason_name *names;
	size_t nr_names;
};

#define REASON_TABLE(array)                                 \
	{                                                   \
		(array), sizeof(array) / sizeof((array)[0]) \
	}

/* One way in which KVM runs guests on an architecture. */
struct backend {
	const char *name;
	const char *module;   /* as in /sys/module */
	const char *cpu_flag; /* in /proc/cpuinfo, or NULL; tells built-in back ends apart */
	uint32_t id;	      /* for reader.bpf.h */
	uint32_t code_mask;   /* the bits of a reason that the table names */
	uint32_t failed_entry_flag;
	struct reason_table reasons;
};

struct arch {
	const char *name;
	const char *exit_tracepoint;
	const char *entry_tracepoint;
	const struct backend *const *backends; /* ends with NULL */
};

enum { REASON_NAME_SIZE = 32 };

/* A code with no name is called this, with its number in parentheses. */
#define REASON_UNKNOWN "UNKNOWN"

struct reason {
	uint32_t code;
	bool is_failed_entry;
	bool is_idle;
	char name[REASON_NAME_SIZE];
};

/* Returns NULL for an unknown name. */
const struct arch *arch_find(const char *name);

/* The architecture that this build's BPF programs are for. */
const struct arch *arch_native(void);

/* Drops the flags that make no difference to a report. Equal results mean the same reason. */
uint32_t reason_canonical(const struct backend *backend, uint32_t raw);

struct reason reason_decode(const struct backend *backend, uint32_t raw);

/* Matches in any case. Returns NULL for an unknown name. */
const struct reason_name *reason_find(const struct backend *backend, const char *name);
