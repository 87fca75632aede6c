// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The addresses that a PC has fixed. */
#include "arch/x86/x86.h"

static const struct landmark devices[] = {
	{ 0xfee00000, 0x1000, "APIC" },
};

const struct event x86_mmio = {
	MMIO,
	.hooks = { MMIO_HOOK, [HOOK_DOORBELL] = { KVM_TRACEPOINT("kvm_fast_mmio", "gpa") } },
	STYLES(READS_AND_WRITES(.landmarks = LANDMARK_TABLE(devices))),
};
