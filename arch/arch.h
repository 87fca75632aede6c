/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * All that is known of an architecture is in its folder, in three parts.
 *
 * The tables below are data, and every build has those of every architecture.
 *
 * codes.h is arithmetic that any compiler can take:
 *
 *   arch_code(hook, first, second)
 *	From the fields of an exit's or a detail's record, 32 bits that the event's table names.
 *
 * reader.bpf.h is compiled into the raw programs. "args" are a raw tracepoint's arguments:
 *
 *   arch_vcpu(hook, args)
 *	The vCPU, from the arguments or from the current thread. Common code only takes its
 *	address, so the verifier need not let us follow it, and may think it NULL.
 *   arch_read_code(&code, hook, args, vcpu)
 *	Stores what arch_code() gives for this tracepoint's record, and the nested flag.
 *   arch_vcpu_is_new(hook, vcpu)
 *	At an entry or a birth, whether this vCPU may have yet to run. A wrong yes is only slow,
 *	if KVM has debugfs.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "arch/hooks.h"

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

/* Where a format file has the kernel's own names for our codes. */
struct symbol_source {
	const char *field;   /* the one that is printed by name, or NULL for none */
	uint32_t nr_skipped; /* of that field's tables */
	uint32_t base;	     /* our code is the kernel's plus this */
};

struct tracepoint {
	const char *system;
	const char *name;		      /* NULL for a hook that is not used */
	const char *fields[NR_RECORD_FIELDS]; /* without a vCPU id, the thread stands in */
	struct symbol_source symbols;
	bool is_optional;
};

/* Something that is timed from one tracepoint to another, by reason. */
struct event {
	const char *name;
	const char *heading;
	struct tracepoint hooks[NR_HOOKS];
	uint32_t reader;    /* tells reader.bpf.h which event this is */
	uint32_t code_mask; /* the bits of a reason that the table names */
	uint32_t failed_entry_flag;
	uint32_t nested_flag;
	uint32_t (*coarsen)(uint32_t code); /* undoes a refinement; NULL if there are none */
	struct reason_table reasons;
};

/* Every back end's first event. */
#define VMEXIT_NAME "vmexit"
#define VMEXIT .name = VMEXIT_NAME, .heading = "VM-EXIT"

/* A fault of older kernels, which nothing shows but the lack of a tracepoint that came later. */
struct blind_spot {
	const char *text;
	struct tracepoint gone_by;
};

/* One way in which KVM runs guests on an architecture. */
struct backend {
	const char *name;
	const char *module;   /* as in /sys/module */
	const char *cpu_flag; /* in /proc/cpuinfo, or NULL; tells built-in back ends apart */
	const char *obstacle; /* why it cannot be measured, or NULL */
	const char *raw_obstacle;
	/* On a CPU without these bits of AT_HWCAP2, one thread runs several processes' vCPUs. */
	unsigned long own_thread_hwcap2;
	struct blind_spot blind_spot;
	const struct event *const *events; /* ends with NULL */
};

#define EVENTS(...) ((const struct event *const[]){ __VA_ARGS__, NULL })

struct arch {
	const char *name;
	const struct backend *const *backends; /* the first that the host has is taken */
};

#define BACKENDS(...) ((const struct backend *const[]){ __VA_ARGS__, NULL })

enum { REASON_NAME_SIZE = 48 };

/* A code with no name is called this, with its number in parentheses. */
#define REASON_UNKNOWN "UNKNOWN"

struct reason {
	uint32_t code;
	bool is_failed_entry;
	bool is_nested; /* it came from the guest's own guest */
	bool is_idle;
	char name[REASON_NAME_SIZE];
};

/* NULL ends them. */
extern const struct arch *const arches[];

/* These return NULL for an unknown name. */
const struct arch *arch_find(const char *name);
const struct event *event_find(const struct backend *backend, const char *name);

/* The architecture that this build's BPF programs are for. */
const struct arch *arch_native(void);

/* Drops the flags that make no difference to a report. Equal results mean the same reason. */
uint32_t reason_canonical(const struct event *event, uint32_t raw);

/* The canonical reason that @raw is a refinement of, or else its own. */
uint32_t reason_coarse(const struct event *event, uint32_t raw);

struct reason reason_decode(const struct event *event, uint32_t raw);

/* These return NULL for what the table lacks. Names match in any case. */
const struct reason_name *reason_find(const struct event *event, const char *name);
const struct reason_name *reason_find_code(const struct event *event, uint32_t code);

/* Its name with its marks, for people to read. */
struct reason_label {
	char text[REASON_NAME_SIZE + sizeof("(nested)(failed-entry)")];
};

struct reason_label reason_label(const struct reason *reason);
