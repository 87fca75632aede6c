// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 *   cpuid       SBI extension 0x10, BASE, function 0
 *   hypercall   the same, and then extension 0x735049, IPI, function 0, to nobody
 *   pio         writes 0x10000000
 *   msr         reads 0x10000040
 *   hlt         wfi, which ends at once unless there is a nap too
 *   nap         SBI extension 0x54494d45, TIME, function 0, and then wfi
 *   mmio-read, fault-write, fault-read, spin   as on x86
 *
 * s2 counts the loops up to s4, and s3 holds DELAY_ADDRESS. s5 has the ticks of a nap. Faults start
 * at s6 for writes and at s8 for reads, and are s7 apart.
 */
#include <string.h>

#include "tests/lab/guest/guest.h"

#define CORE(name) (KVM_REG_RISCV | KVM_REG_RISCV_CORE | KVM_REG_RISCV_CORE_REG(regs.name))
#define CSR(name) (KVM_REG_RISCV | KVM_REG_RISCV_CSR | KVM_REG_RISCV_CSR_REG(name))
#define TIMER(name) (KVM_REG_RISCV | KVM_REG_RISCV_TIMER | KVM_REG_RISCV_TIMER_REG(name))

enum { TIMER_INTERRUPT = 1 << 5, EXTERNAL_INTERRUPT = 1 << 9 };

const struct platform platform = { .exits_counter = "exits" };

static void prepare_nap(const struct site *site)
{
	const uint64_t ticks_per_s = register_get(site->vcpu, TIMER(frequency));

	register_set(site->vcpu, CORE(s5), nap_ticks(site, ticks_per_s));
	register_set(site->vcpu, CSR(sie), TIMER_INTERRUPT);
	must_ioctl(site->vcpu, KVM_INTERRUPT, &(struct kvm_interrupt){ KVM_INTERRUPT_UNSET });
}

const struct kind kinds[] = {
	KIND("cpuid", uint32_t, 0x01000893, 0x00000073),    /* li a7, SBI_EXT_BASE; ecall */
	KIND("pio", uint32_t, 0x0059a023),		    /* sw t0, 0(s3) */
	KIND("msr", uint32_t, 0x0409a283),		    /* lw t0, 0x40(s3) */
	KIND("hlt", uint32_t, 0x10500073),		    /* wfi */
	KIND("spin", uint32_t, 0x0000006f),		    /* j . */
	KIND("mmio-read", uint32_t, 0x0009a283),	    /* lw t0, 0(s3) */
	KIND("hypercall", uint32_t, 0x01000893, 0x00000073, /* as "cpuid" */
	     0x007358b7, 0x04988893,			    /* li a7, SBI_EXT_IPI */
	     0x00000513, 0x00000593, 0x00000073 /* li a0, 0; li a1, 0; ecall */),
	KIND("fault-write", uint32_t, 0x037902b3, /* mul t0, s2, s7 */
	     0x016282b3, 0x0002a023 /* add t0, t0, s6; sw zero, 0(t0) */),
	KIND("fault-read", uint32_t, 0x037902b3, /* mul t0, s2, s7 */
	     0x018282b3, 0x0002a283 /* add t0, t0, s8; lw t0, 0(t0) */),
	PREPARED_KIND("nap", prepare_nap, uint32_t,
		      /* li a7, SBI_EXT_TIME */
		      0x544958b7, 0xd4588893,
		      /* rdtime a0; add a0, a0, s5 */
		      0xc0102573, 0x01550533,
		      /*
		       * csrw stimecmp, a0. KVM saves that register only at an exit, so it forgets a
		       * timer that only the SBI call has set if the vCPU is preempted in that call.
		       */
		      0x14d51073,
		      /* ecall; wfi */
		      0x00000073, 0x10500073),
	{},
};

static uint32_t branch_offset(uint32_t bytes)
{
	return (bytes & 0x1000) << 19 | (bytes & 0x7e0) << 20 | (bytes & 0x1e) << 7 |
	       (bytes & 0x800) >> 4;
}

void loop_close(uint8_t *next, size_t length)
{
	const uint32_t back = branch_offset((uint32_t)(0 - (length + 4)));
	const uint32_t code[] = {
		0x00190913,	   /* addi s2, s2, 1 */
		0x01491063 | back, /* bne s2, s4 */
		0x0859a023,	   /* sw t0, 0x80(s3) */
	};

	memcpy(next, code, sizeof(code));
}

void vcpu_set_up(const struct site *site)
{
	const int vcpu = site->vcpu;
	const struct kvm_mp_state runnable = { KVM_MP_STATE_RUNNABLE };
	const struct kvm_interrupt pending = { KVM_INTERRUPT_SET };

	/* All vCPUs but the first start powered off. */
	must_ioctl(vcpu, KVM_SET_MP_STATE, &runnable);
	register_set(vcpu, CORE(pc), CODE_ADDRESS);
	register_set(vcpu, CORE(s3), DELAY_ADDRESS);
	register_set(vcpu, CORE(s4), (uint64_t)site->plan->loops);
	register_set(vcpu, CORE(s6), FAULT_WRITE_ADDRESS + fault_offset(site));
	register_set(vcpu, CORE(s7), (uint64_t)site->plan->fault_step);
	register_set(vcpu, CORE(s8), FAULT_READ_ADDRESS + fault_offset(site));
	/* The guest never takes it, but it ends each wfi at once. */
	register_set(vcpu, CSR(sie), EXTERNAL_INTERRUPT);
	must_ioctl(vcpu, KVM_INTERRUPT, &pending);
}

uint64_t vcpu_loops_done(int vcpu)
{
	return register_get(vcpu, CORE(s2));
}
