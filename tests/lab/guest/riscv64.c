// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* s2 counts the loops up to s4, and s3 holds DELAY_ADDRESS. */
#include <string.h>

#include "tests/lab/guest/guest.h"

#define CORE(name) (KVM_REG_RISCV | KVM_REG_RISCV_CORE | KVM_REG_RISCV_CORE_REG(regs.name))
#define CSR(name) (KVM_REG_RISCV | KVM_REG_RISCV_CSR | KVM_REG_RISCV_CSR_REG(name))

enum { EXTERNAL_INTERRUPT = 1 << 9 };

const struct platform platform = { .exits_counter = "exits" };

const struct kind kinds[] = {
	KIND("cpuid", uint32_t, 0x01000893, 0x00000073), /* li a7, SBI_EXT_BASE; ecall */
	KIND("pio", uint32_t, 0x0059a023),		 /* sw t0, 0(s3) */
	KIND("msr", uint32_t, 0x0409a283),		 /* lw t0, 0x40(s3) */
	KIND("hlt", uint32_t, 0x10500073),		 /* wfi */
	KIND("spin", uint32_t, 0x0000006f),		 /* j . */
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

void vcpu_set_up(int vm, int vcpu, uint64_t loops)
{
	const struct kvm_mp_state runnable = { KVM_MP_STATE_RUNNABLE };
	const struct kvm_interrupt pending = { KVM_INTERRUPT_SET };

	/* All vCPUs but the first start powered off. */
	must_ioctl(vcpu, KVM_SET_MP_STATE, &runnable);
	register_set(vcpu, CORE(pc), CODE_ADDRESS);
	register_set(vcpu, CORE(s3), DELAY_ADDRESS);
	register_set(vcpu, CORE(s4), loops);
	/* The guest never takes it, but it ends each wfi at once. */
	register_set(vcpu, CSR(sie), EXTERNAL_INTERRUPT);
	must_ioctl(vcpu, KVM_INTERRUPT, &pending);
}

uint64_t vcpu_loops_done(int vcpu)
{
	return register_get(vcpu, CORE(s2));
}
