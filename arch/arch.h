/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * All that is known of an architecture is in its folder, in three parts.
 *
 * The tables below are data, and every build has those of every architecture.
 *
 * codes.h and marks.h are arithmetic that any compiler can take:
 *
 *   arch_code(hook, first, second)
 *	From the fields of an exit's or a detail's record, 32 bits that the event's table names.
 *   arch_mark(hook, clues)
 *	What one of the marking hooks means, or at HOOK_ENTRY the exit's reason (arch/keys.h).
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
 *   arch_read_clues(&clues, hook, args, vcpu)
 *	Stores what a marking hook's record has, or at HOOK_ENTRY what HOOK_INTR_INFO's had.
 *   arch_first_argument(regs)
 *	That of the system call which saved these registers.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "arch/keys.h"

struct reason_name {
	const char *name; /* as the kernel and perf spell it */
	uint64_t code;
	bool is_idle;	    /* the guest has halted: the time is its own choice */
	bool may_power_off; /* so it can last for ever, with nothing wrong */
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

/* What lies at some addresses, ports or numbers. Of two ranges that hold a code, the first wins. */
struct landmark {
	uint64_t first;
	uint64_t count;
	const char *name;
};

struct landmark_table {
	const struct landmark *landmarks;
	size_t nr_landmarks;
};

#define LANDMARK_TABLE REASON_TABLE

enum { REASON_NAME_SIZE = 96 };

/* How the keys of one variant are written: a name, or else the code in hex, and then the suffix. */
struct key_style {
	struct reason_table names;
	const char *unnamed; /* in place of the hex: this, with the code in parentheses */
	void (*spell)(char name[REASON_NAME_SIZE], uint64_t code); /* or this */
	const char *suffix;
	struct landmark_table landmarks; /* for --names */
};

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
	bool needs_raw;	   /* its record lacks what the raw programs read */
	bool only_classic; /* the raw programs read the same without it */
};

enum { MAX_VARIANTS = 3 };

/* Something that is timed from one tracepoint to another, by reason or by key. */
struct event {
	const char *name;
	const char *heading;
	enum event_kind kind;
	struct tracepoint hooks[NR_HOOKS]; /* the others' are in addition to those of "vmexit" */
	uint32_t reader;		   /* tells reader.bpf.h which event this is */
	uint32_t code_mask; /* the bits of a reason that the table names; 0 for a key */
	uint32_t failed_entry_flag;
	uint32_t nested_flag;
	uint32_t (*coarsen)(uint32_t code); /* undoes a refinement; NULL if there are none */
	/* Either names the keys. Reasons are for an event with no variants. */
	struct reason_table reasons;
	struct key_style styles[MAX_VARIANTS];
	bool has_styles;
	struct glossary *glossary; /* overrules both; only a source's copy of an event has one */
};

#define STYLES(...) .has_styles = true, .styles = { __VA_ARGS__ }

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
	uint32_t isa; /* in the exit's trace record, if it has that field; 0 goes with any */
	const char *obstacle; /* why it cannot be measured, or NULL */
	const char *raw_obstacle;
	/* On a CPU without these bits of AT_HWCAP2, one thread runs several processes' vCPUs. */
	unsigned long own_thread_hwcap2;
	struct blind_spot blind_spot;
	const struct event *const *events; /* "vmexit" first; ends with NULL */
};

struct arch {
	const char *name;
	const struct backend *const *backends; /* the first that the host has is taken */
	/* arch_code() and arch_mark(), for trace records in a file. */
	__u32 (*code)(enum hook hook, __u64 first, __u64 second);
	struct mark (*mark)(enum hook hook, const struct clues *clues);
};

#define ARCHITECTURE(arch_name, ...)                                       \
	{                                                                  \
		.name = (arch_name), .code = arch_code, .mark = arch_mark, \
		.backends = (const struct backend *const[])                \
		{                                                          \
			__VA_ARGS__, NULL                                  \
		}                                                          \
	}

/* A code with no name is called this, with its number in parentheses. */
#define REASON_UNKNOWN "UNKNOWN"

/* What KEY_OTHER is called. */
#define REASON_OTHER "other"

struct reason {
	uint64_t code;
	const char *description; /* of the device or register; NULL if there is none to give */
	bool is_other;		 /* so it has no code */
	bool is_failed_entry;
	bool is_nested; /* it came from the guest's own guest */
	bool is_idle;
	char name[REASON_NAME_SIZE];
};

/* NULL ends them. */
extern const struct arch *const arches[];

/* These return NULL for an unknown name. */
const struct arch *arch_find(const char *name);
const struct backend *backend_find(const struct arch *arch, const char *name);
const struct event *event_find(const struct backend *backend, const char *name);

/* The architecture that this build's BPF programs are for. */
const struct arch *arch_native(void);

/* Drops the flags that make no difference to a report. Equal results mean the same reason. */
uint64_t reason_canonical(const struct event *event, uint64_t raw);

/* The canonical reason that @raw is a refinement of, or else its own. */
uint64_t reason_coarse(const struct event *event, uint64_t raw);

struct reason reason_decode(const struct event *event, uint64_t raw);

/* These return NULL for what the table lacks. Names match in any case. */
const struct reason_name *reason_find(const struct event *event, const char *name);
const struct reason_name *reason_find_code(const struct event *event, uint64_t code);

/* Whether some key of @event may have @word as its name or its description, in any case. */
bool reason_may_be(const struct event *event, const char *word);

/* Its name with its marks, for people to read. */
struct reason_label {
	char text[REASON_NAME_SIZE + sizeof("(nested)(failed-entry)")];
};

struct reason_label reason_label(const struct reason *reason);
