/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A rule ties one cause to the costs that it explains. The rules are tried in order. One whose
 * costs reach the threshold on some vCPU gives a finding, and takes those costs and its symptoms
 * away from the later rules. Rules do no I/O.
 */
#pragma once

#include "src/base/number.h"
#include "src/findings/costs.h"

enum { MAX_CULPRITS = 8 };

struct culprit {
	pid_t pid;
	char name[VM_NAME_SIZE];
};

struct finding {
	const struct rule *rule;
	uint64_t lost_ns_per_second; /* summed over the vCPUs */
	double percent;		     /* of the VM's time */
	double worst_percent;	     /* of the time of worst_vcpu */
	uint32_t worst_vcpu;
	bool is_likely; /* the evidence is indirect */
	char evidence[2048];
	const char *cure;
	const char *arguments;		       /* of the command that shows more */
	struct culprit culprits[MAX_CULPRITS]; /* the largest first */
	size_t nr_culprits;
};

/* What a rule explains its finding from. */
struct proof {
	const struct observation *seen;
	const struct costs *costs; /* all the VM's */
	struct cost sum;	   /* of the rule's own costs, without the symptoms */
	/* The same by device, reason or task, the largest first. Each has a reason. */
	const struct cost *largest;
	size_t nr_largest;
};

struct rule {
	const char *id;	    /* scripts and alerts rely on it */
	const char *phrase; /* follows "loses 68% of its time" */
	/* The kinds of cost that this cause explains: these, and those that more_kinds() returns. */
	uint32_t kinds;
	uint32_t (*more_kinds)(const struct costs *costs);
	uint32_t symptoms;
	/* Writes the evidence. It may also replace the next two in the finding. */
	void (*explain)(struct finding *finding, const struct proof *proof);
	const char *cure;
	const char *arguments; /* "-p PID" follows them */
};

/* In the order in which they are tried. NULL ends them. */
extern const struct rule *const rules[];

extern const struct rule rule_cpu_quota, rule_lock_spinning, rule_cpu_contention,
	rule_host_interrupts, rule_halt_polling;
extern const struct rule rule_late_pages, rule_host_swap, rule_dirty_logging, rule_nx_huge_pages,
	rule_memory_unmapping;
extern const struct rule rule_stuck, rule_vmm_throttling, rule_paused, rule_slow_clock,
	rule_slow_vmm, rule_emulated_device;
extern const struct rule rule_split_lock, rule_nested_virtualization, rule_guest_loop,
	rule_apicv_off;

/* These add to the evidence, with a blank before each sentence but the first. */
void say(struct finding *finding, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* "4200 exits a second are for port 0x3f8:POUT (serial), at 35.0us each." and so on. */
void say_largest_exits(struct finding *finding, const struct proof *proof);

/* "The host has ksm = 1.", if that setting is known. */
void say_setting(struct finding *finding, const struct observation *seen, const char *name);

/* "Its QEMU has -cpu host.", and whether that lacks @flag. Nothing for another VMM. */
void say_qemu_cpu(struct finding *finding, const struct observation *seen, const char *flag);

/* Adds a task of the event "preempt" or "unmap" to the culprits, unless it is no process. */
void blame_task(struct finding *finding, const struct observation *seen, const struct reason *task);

struct exit_label {
	char text[sizeof(struct reason_label) + FACT_SIZE + 32];
};

/* "port 0x3f8:POUT (serial)" */
struct exit_label exit_label(const struct cost *cost);

/* duration_format() for the time that a cost has. */
struct duration_text duration_of(double ns);
