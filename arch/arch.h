/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * What an architecture has to provide. Its directory has at least three files:
 *
 * NAME.c fills in the structs below. They are constant, and every build has every architecture's,
 * so that any host can read any recording.
 *
 * keys.h has two pure functions, which are compiled both for BPF and for the host:
 *
 *   arch_reason(hook, first, second)
 *	The exit's reason, in 32 bits, from two fields of a ROLE_EXIT or ROLE_REFINE tracepoint.
 *   arch_event_hit(hook, args)
 *	The event, key and timing that a ROLE_EVENT_HIT tracepoint stands for. With HOOK_ENTRY,
 *	those that follow from the exit's reason (bpf/shared/events.h).
 *
 * reader.bpf.h is only for the raw programs. Here "args" are a raw tracepoint's arguments:
 *
 *   arch_vcpu(hook, args)
 *	The vCPU, from the arguments or from the current thread. Common code only takes its
 *	address, so the verifier need not let us follow it, and may think it NULL.
 *   arch_read_reason(&reason, hook, args, vcpu)
 *	Stores what arch_reason() would give for this tracepoint's record, and the nested flag.
 *   arch_vcpu_is_new(hook, vcpu)
 *	At an entry or at HOOK_CREATE_VCPU, whether this vCPU may never have run. A false positive
 *	only costs time, provided that each VM has a debugfs directory to identify it by.
 *   arch_read_hook_args(&out, hook, args, vcpu)
 *	Stores the two values that a ROLE_EVENT_HIT tracepoint would put in its record. With
 *	HOOK_ENTRY, the value of HOOK_INTR_INFO's record.
 *   arch_read_facts(facts, vcpu)
 *	Adds to a struct vcpu_facts what only this architecture's structures tell, if anything.
 *   arch_first_argument(regs)
 *	The first argument of the system call that saved these registers.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "bpf/shared/events.h"

struct reason_name {
	const char *name; /* as the kernel and perf spell it */
	uint64_t code;
	bool is_idle;	  /* a halt: the time is the guest's idle time, not a delay */
	bool may_be_idle; /* it may halt or power off the vCPU, so it is never "stuck" */
	bool is_fault;	  /* on guest memory, so a sleep in it is a wait for memory */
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

/* Describes a range of addresses, ports or registers. Where ranges overlap, the first wins. */
struct named_range {
	uint64_t first;
	uint64_t count;
	const char *name;
};

struct named_range_table {
	const struct named_range *ranges;
	size_t nr_ranges;
};

#define RANGE_TABLE REASON_TABLE

enum { REASON_NAME_SIZE = 96 };

/* How to print the keys of one variant: the name from "names" or the code in hex, then "suffix". */
struct key_style {
	struct reason_table names;
	const char *unnamed; /* if set, print "unnamed(code)" in place of the hex */
	void (*format)(char name[REASON_NAME_SIZE], uint64_t code); /* or else call this */
	const char *suffix;
	struct named_range_table ranges; /* the descriptions that --names shows */
};

/* Which __print_symbolic() table in a tracepoint's format file has the kernel's names for codes. */
struct symbol_source {
	const char *field;   /* the field that the table names, or NULL if there is none */
	uint32_t nr_skipped; /* how many earlier tables for that field to skip */
	uint32_t base;	     /* our code is the kernel's plus this */
};

struct tracepoint {
	const char *system;
	const char *name;		      /* NULL for a hook that is not used */
	const char *fields[NR_RECORD_FIELDS]; /* with no vCPU id, the thread's id is used */
	struct symbol_source symbols;
	bool is_optional;
	bool needs_raw;	   /* the trace record lacks the key, so the classic mode lacks the event */
	bool only_classic; /* the raw programs do not need it */
	bool only_raw;	   /* the classic programs do not need it */
};

enum { MAX_VARIANTS = 4 };

/* Something that is timed from one tracepoint to another, by reason or by key. */
struct event {
	const char *name;
	const char *heading;
	enum event_kind kind;
	struct tracepoint hooks[NR_HOOKS]; /* used in addition to those of "vmexit" */
	uint32_t backend_id;		   /* tells keys.h and reader.bpf.h the back end */
	uint32_t code_mask; /* the bits of a reason that the table names; 0 for a key */
	uint32_t failed_entry_flag;
	uint32_t nested_flag;
	uint32_t only_refined_reason; /* if set, the ROLE_REFINE hooks leave other exits alone */
	uint32_t (*coarsen)(uint32_t code); /* undoes a refinement; NULL if there are none */
	/* Keys are named by "styles", one for each variant, if has_styles; or else by "reasons". */
	struct reason_table reasons;
	struct key_style styles[MAX_VARIANTS];
	bool has_styles;
	struct name_cache *name_cache; /* overrides both; set only in a run-time copy of an event */
};

#define STYLES(...) .has_styles = true, .styles = { __VA_ARGS__ }

/* Exits or entries that old kernels do not trace. A kernel with the tracepoint fixed_with is fixed.
 */
struct blind_spot {
	const char *text;
	struct tracepoint fixed_with;
};

/* One way in which KVM runs guests on an architecture. */
struct backend {
	const char *name;
	const char *module;	 /* as in /sys/module */
	const char *cpu_flag;	 /* in /proc/cpuinfo, or NULL; distinguishes built-in back ends */
	uint32_t isa;		 /* the field "isa" of the exit's trace record; 0 matches any */
	const char *unsupported; /* why it cannot be measured, or NULL */
	const char *raw_unsupported; /* the same, for the raw attach mode only */
	/* On a CPU without these bits of AT_HWCAP2, one thread runs several processes' vCPUs. */
	unsigned long own_thread_hwcap2;
	/* In every kernel, the exit's tracepoint fires before the host handles an interrupt. */
	bool exit_precedes_irqs;
	struct blind_spot blind_spot;
	const char *encryption; /* the module's parameter for guests whose registers are hidden */
	const struct event *const *events; /* "vmexit" first; ends with NULL */
};

/* Where a guest's Linux kernel can be. */
struct guest_layout {
	/* The addresses that only the kernel's image has, wherever KASLR puts it; 0 if unknown. */
	uint64_t image_start;
	uint64_t image_end;
	bool shares_addresses; /* user space has an address space of its own, with the same ones */
};

/*
 * The arguments that the raw programs expect of a tracepoint: "int" for any number, a struct's name
 * or "void" for a pointer to it, and a last "..." for any further ones.
 */
struct prototype {
	const char *tracepoint;
	const char *arguments;
	const char *older_arguments; /* the programs can read these too: see has_older_arguments() */
};

struct arch {
	const char *name;
	const struct backend *const *backends; /* the first that the host has is taken */
	/* arch_reason() and arch_event_hit(), for trace records in a file. */
	__u32 (*reason)(enum hook hook, __u64 first, __u64 second);
	struct event_hit (*hit)(enum hook hook, const struct hook_args *args);
	const struct prototype *prototypes; /* of its own tracepoints; a NULL name ends them */
	struct guest_layout guest_layout;
	bool pauses_within_exits; /* QEMU may pause a vCPU here without interrupting KVM_RUN */
};

#define BACKENDS(...) ((const struct backend *const[]){ __VA_ARGS__, NULL })

/* The members that every struct arch has. The file must define prototypes[]. */
#define ARCHITECTURE(arch_name, ...)                                       \
	.name = (arch_name), .reason = arch_reason, .hit = arch_event_hit, \
	.prototypes = prototypes, .backends = BACKENDS(__VA_ARGS__)

/* One row of the table in bpf/shared/hooks.h. */
struct hook_info {
	const char *name;
	enum hook_role role;
	enum hook_context context;
};

extern const struct hook_info hook_infos[NR_HOOKS];

/* NULL ends the array. */
extern const struct arch *const arches[];

/* These return NULL for an unknown name. */
const struct arch *arch_find(const char *name);
const struct backend *backend_find(const struct arch *arch, const char *name);
const struct event *event_find(const struct backend *backend, const char *name);
const struct prototype *prototype_find(const struct arch *arch, const char *tracepoint);

/* The architecture that this build's BPF programs are for. */
const struct arch *arch_native(void);
