// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The addresses that a PC has fixed. */
#include "arch/x86/x86.h"

static const struct landmark devices[] = {
	{ 0xa0000, 0x20000, "VGA" },
	{ 0xfec00000, 0x1000, "IOAPIC" },
	{ 0xfed000f0, 8, "HPET counter" },
	{ 0xfed00000, 0x400, "HPET" },
	{ 0xfed40000, 0x5000, "TPM" },

	{ 0xfee00020, 16, "APIC ID" },
	{ 0xfee00080, 16, "APIC TASKPRI" },
	{ 0xfee000b0, 16, "APIC EOI" },
	{ 0xfee000f0, 16, "APIC SPIV" },
	{ 0xfee00100, 0x80, "APIC ISR" },
	{ 0xfee00200, 0x80, "APIC IRR" },
	{ 0xfee00280, 16, "APIC ESR" },
	{ 0xfee00300, 16, "APIC ICR" },
	{ 0xfee00310, 16, "APIC ICR2" },
	{ 0xfee00320, 16, "APIC LVTT" },
	{ 0xfee00340, 16, "APIC LVTPC" },
	{ 0xfee00350, 16, "APIC LVT0" },
	{ 0xfee00360, 16, "APIC LVT1" },
	{ 0xfee00380, 16, "APIC TMICT" },
	{ 0xfee00390, 16, "APIC TMCCT" },
	{ 0xfee003e0, 16, "APIC TDCR" },
	{ 0xfee00000, 0x1000, "APIC" },

	/* Those of QEMU's q35. The first is where SeaBIOS puts it. */
	{ 0xb0000000, 0x10000000, "q35 MMCONFIG" },
	{ 0xfed1c000, 0x4000, "ICH9 RCRB" },
	{ 0xfed90000, 0x1000, "IOMMU" },
	{ 0xffc00000, 0x400000, "firmware flash" },
};

const struct event x86_mmio = {
	MMIO,
	.hooks = { MMIO_HOOK, [HOOK_DOORBELL] = { KVM_TRACEPOINT("kvm_fast_mmio", "gpa") } },
	STYLES(READS_AND_WRITES(.landmarks = LANDMARK_TABLE(devices))),
};
