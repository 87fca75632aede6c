/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The parts that a tracepoint can play. Each hook is one BPF program, loaded only if it is used. */
#pragma once

enum hook {
	HOOK_EXIT,  /* starts the clock, and gives the reason */
	HOOK_ENTRY, /* stops the clock */
	HOOK_REENTRY,
	/* Between an exit and its entry, these replace the reason with a more precise one. */
	HOOK_DETAIL_A,
	HOOK_DETAIL_B,
	HOOK_DETAIL_C,
	HOOK_DETAIL_D,
	/* Something new may have a dead one's place: a vCPU (raw path), or a process (classic). */
	HOOK_BIRTH,
	NR_HOOKS,
};

/* What a detail's code is if it has nothing to add. */
enum { NO_DETAIL = 0 };

/* The fields that the classic path reads of a record. */
enum record_field {
	RECORD_VCPU_ID,
	RECORD_FIRST, /* these two are arch_code()'s arguments */
	RECORD_SECOND,
	NR_RECORD_FIELDS,
};
