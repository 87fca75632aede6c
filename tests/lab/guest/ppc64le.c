// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 *   cpuid   H_CONFER, 0xe4, which KVM answers
 *   hcall   H_PUT_TERM_CHAR, 0x58, which reaches the VMM
 *   pio     writes 0x10000000
 *   msr     reads DPDES
 *   hlt     H_CEDE, 0xe0, for a millisecond
 *   nap     the same, for --nap
 *   mmio-read, fault-write, fault-read, spin   as on x86
 *
 * KVM HV on a POWER9 with radix; the guest stays in real mode. r19 counts the loops up to r21, and
 * r20 holds DELAY_ADDRESS. r22 has the ticks of a nap. Faults start at r23 for writes and at r25
 * for reads, and are r24 apart.
 */
#include <string.h>

#include "tests/lab/guest/guest.h"

#define MSR_64_BIT (1ULL << 63)
#define PROCESS_TABLE_RADIX (1ULL << 63)

enum {
	MSR_LITTLE_ENDIAN = 1,
	MSR_MACHINE_CHECKS = 1 << 12,
	LPCR_LITTLE_ENDIAN_INTERRUPTS = 1 << 25,
	DECREMENTER_VECTOR = 0x900,
	TICKS_PER_S = 512000000,
};

/* The counter leaves out the exits whose trap is 0, as that of H_CEDE is. */
const struct platform platform = { .vm_type = KVM_VM_PPC_HV, .exits_counter = "sum_exits" };

/* H_CEDE turns interrupts on. The handler of the one that ends it returns with them off again. */
static void prepare_cede(const struct site *site)
{
	const uint32_t handler[] = {
		0x7c0000a6, /* mfmsr r0 */
		0x7c1b03a6, /* mtsrr1 r0 */
		0x4c000024, /* rfid */
	};
	const uint64_t lpcr = register_get(site->vcpu, KVM_REG_PPC_LPCR_64);

	memcpy(site->memory + DECREMENTER_VECTOR, handler, sizeof(handler));
	register_set(site->vcpu, KVM_REG_PPC_LPCR_64, lpcr | LPCR_LITTLE_ENDIAN_INTERRUPTS);
}

const struct kind kinds[] = {
	KIND("cpuid", uint32_t, 0x386000e4, /* li r3, H_CONFER */
	     0x3880ffff,		    /* li r4, -1: to nobody in particular */
	     0x44000022 /* sc 1 */),
	KIND("hcall", uint32_t, 0x38600058, 0x44000022), /* li r3, H_PUT_TERM_CHAR; sc 1 */
	KIND("pio", uint32_t, 0x90b40000),		 /* stw r5, 0(r20) */
	KIND("msr", uint32_t, 0x4c00012c, /* isync, or QEMU 7.2 reports a stale address */
	     0x7cb02aa6 /* mfspr r5, DPDES */),
	KIND("spin", uint32_t, 0x48000000), /* b . */
	PREPARED_KIND("hlt", prepare_cede, uint32_t,
		      /* lis r0, 8; mtdec r0: a millisecond */
		      0x3c000008, 0x7c1603a6,
		      /* li r3, H_CEDE; sc 1 */
		      0x386000e0, 0x44000022),
	PREPARED_KIND("nap", prepare_cede, uint32_t,
		      /* mtdec r22; li r3, H_CEDE; sc 1 */
		      0x7ed603a6, 0x386000e0, 0x44000022),
	KIND("mmio-read", uint32_t, 0x80b40000),  /* lwz r5, 0(r20) */
	KIND("fault-write", uint32_t, 0x7cb3c1d2, /* mulld r5, r19, r24 */
	     0x7cb7292e /* stwx r5, r23, r5 */),
	KIND("fault-read", uint32_t, 0x7cb3c1d2, /* mulld r5, r19, r24 */
	     0x7cb9282e /* lwzx r5, r25, r5 */),
	{},
};

void loop_close(uint8_t *next, size_t length)
{
	const uint32_t back = (uint32_t)(0 - (length + 8)) & 0xfffc;
	const uint32_t code[] = {
		0x3a730001,	   /* addi r19, r19, 1 */
		0x7c33a800,	   /* cmpd r19, r21 */
		0x40820000 | back, /* bne */
		0x90b40080,	   /* stw r5, 0x80(r20) */
	};

	memcpy(next, code, sizeof(code));
}

void vcpu_set_up(const struct site *site)
{
	const struct kvm_enable_cap papr = { .cap = KVM_CAP_PPC_PAPR };
	const struct kvm_ppc_mmuv3_cfg mmu = {
		.flags = KVM_PPC_MMUV3_RADIX | KVM_PPC_MMUV3_GTSE,
		.process_table = PROCESS_TABLE_RADIX,
	};
	const struct kvm_regs regs = {
		.pc = CODE_ADDRESS,
		.msr = MSR_64_BIT | MSR_MACHINE_CHECKS | MSR_LITTLE_ENDIAN,
		.gpr = {
			[20] = DELAY_ADDRESS,
			[21] = (uint64_t)site->plan->loops,
			[22] = nap_ticks(site, TICKS_PER_S),
			[23] = FAULT_WRITE_ADDRESS + fault_offset(site),
			[24] = (uint64_t)site->plan->fault_step,
			[25] = FAULT_READ_ADDRESS + fault_offset(site),
		},
	};

	must_ioctl(site->vcpu, KVM_ENABLE_CAP, &papr);
	must_ioctl(site->vm, KVM_PPC_CONFIGURE_V3_MMU, &mmu);
	must_ioctl(site->vcpu, KVM_SET_REGS, &regs);
}

uint64_t vcpu_loops_done(int vcpu)
{
	struct kvm_regs regs;

	must_ioctl(vcpu, KVM_GET_REGS, &regs);
	return regs.gpr[19];
}
