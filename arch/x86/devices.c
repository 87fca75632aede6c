// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The events "ioport" and "mmio", and the devices that a PC has at fixed places. */
#include "arch/x86/x86.h"

/* The fixed I/O ports of a PC. */
static const struct named_range ports[] = {
	{ 0, 16, "DMA" },
	{ 0x20, 2, "PIC" },
	{ 0x40, 4, "PIT" },
	{ 0x60, 1, "keyboard" },
	{ 0x61, 1, "speaker and NMI status" },
	{ 0x64, 1, "keyboard" },
	{ 0x70, 2, "RTC" },
	{ 0x7e, 2, "kvmvapic" },
	{ 0x80, 1, "POST and delay" },
	{ 0x81, 15, "DMA" },
	{ 0x92, 1, "A20 gate" },
	{ 0xa0, 2, "PIC" },
	{ 0xb2, 2, "APM and SMI" },
	{ 0xc0, 32, "DMA" },
	{ 0xf0, 1, "FPU error" },
	{ 0x170, 8, "IDE" },
	{ 0x1ce, 4, "Bochs VBE" },
	{ 0x1f0, 8, "IDE" },
	{ 0x2e8, 8, "serial" },
	{ 0x2f8, 8, "serial" },
	{ 0x376, 1, "IDE" },
	{ 0x378, 8, "parallel" },
	{ 0x3b0, 48, "VGA" },
	{ 0x3e8, 8, "serial" },
	{ 0x3f0, 6, "floppy" },
	{ 0x3f6, 1, "IDE" },
	{ 0x3f7, 1, "floppy" },
	{ 0x3f8, 8, "serial" },
	{ 0x4d0, 2, "PIC" },
	{ 0xcf9, 1, "reset" },
	{ 0xcf8, 8, "PCI config" },

	/* The ports that QEMU and its firmware choose. ACPI is at 0x600 or at 0xb000. */
	{ 0x402, 1, "firmware log" },
	{ 0x505, 1, "pvpanic" },
	{ 0x510, 12, "fw_cfg" },
	{ 0x608, 4, "ACPI PM timer" },
	{ 0x660, 32, "TCO watchdog" },
	{ 0x600, 0x80, "ACPI PM" },
	{ 0x700, 64, "SMBus" },
	{ 0xa00, 24, "memory hotplug" },
	{ 0xcc0, 24, "PCI hotplug" },
	{ 0xcd8, 32, "CPU hotplug" },
	{ 0x5658, 1, "VMware port" },
	{ 0xae00, 24, "PCI hotplug" },
	{ 0xaf00, 32, "CPU hotplug" },
	{ 0xafe0, 4, "ACPI GPE" },
	{ 0xb008, 4, "ACPI PM timer" },
	{ 0xb000, 64, "ACPI PM" },
	{ 0xb100, 64, "SMBus" },
	{ 0xc000, 0x4000, "PCI device" },
};

const struct event x86_ioport = {
	EVENT(EVENT_IOPORT, "ioport", "IO Port Access"),
	.hooks[HOOK_IOPORT] = { KVM_TRACEPOINT("kvm_pio", "port", "rw") },
	STYLES([ACCESS_READ] = { .suffix = ":PIN", .ranges = RANGE_TABLE(ports) },
	       [ACCESS_WRITE] = { .suffix = ":POUT", .ranges = RANGE_TABLE(ports) },
	       DOORBELL_STYLE(":POUT")),
};

/* The fixed MMIO addresses of a PC. */
static const struct named_range addresses[] = {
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

	/* QEMU's q35 machine. The address of MMCONFIG is the one that SeaBIOS chooses. */
	{ 0xb0000000, 0x10000000, "q35 MMCONFIG" },
	{ 0xfed1c000, 0x4000, "ICH9 RCRB" },
	{ 0xfed90000, 0x1000, "IOMMU" },
	{ 0xffc00000, 0x400000, "firmware flash" },
};

const struct event x86_mmio = {
	MMIO,
	.hooks = { MMIO_HOOK, [HOOK_FAST_MMIO] = { KVM_TRACEPOINT("kvm_fast_mmio", "gpa") } },
	STYLES(READS_AND_WRITES(.ranges = RANGE_TABLE(addresses)), DOORBELL_STYLE(":W")),
};
