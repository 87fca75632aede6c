// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* x19 counts the loops up to x21, and x20 holds DELAY_ADDRESS. */
#include <string.h>

#include "tests/lab/guest/guest.h"

#define CORE(name) (KVM_REG_ARM64 | KVM_REG_ARM_CORE | KVM_REG_ARM_CORE_REG(regs.name))

const struct platform platform = { .exits_counter = "exits" };

const struct kind kinds[] = {
	KIND("cpuid", uint32_t, 0x52b08000, 0xd4000002), /* mov w0, #PSCI_VERSION; hvc #0 */
	KIND("pio", uint32_t, 0xb9000282),		 /* str w2, [x20] */
	KIND("msr", uint32_t, 0xd5301182),		 /* mrs x2, oslsr_el1 */
	KIND("spin", uint32_t, 0x14000000),		 /* b . */
	KIND("hlt", uint32_t, 0xd2a00022,		 /* mov x2, #0x10000 */
	     0xd51be302,				 /* msr cntv_tval_el0, x2 */
	     0xd2800022,				 /* mov x2, #1 */
	     0xd51be322,				 /* msr cntv_ctl_el0, x2 */
	     0xd503207f,				 /* wfi, until that timer expires */
	     0xd51be33f /* msr cntv_ctl_el0, xzr */),
	{},
};

void loop_close(uint8_t *next, size_t length)
{
	const uint32_t back = (uint32_t)(0 - (length / 4 + 2)) & 0x7ffff;
	const uint32_t code[] = {
		0x91000673,		/* add x19, x19, #1 */
		0xeb15027f,		/* cmp x19, x21 */
		0x54000001 | back << 5, /* b.ne */
		0xb9008282,		/* str w2, [x20, #0x80] */
	};

	memcpy(next, code, sizeof(code));
}

void vcpu_set_up(int vm, int vcpu, uint64_t loops)
{
	struct kvm_vcpu_init init;

	must_ioctl(vm, KVM_ARM_PREFERRED_TARGET, &init);
	init.features[0] |= 1 << KVM_ARM_VCPU_PSCI_0_2;
	must_ioctl(vcpu, KVM_ARM_VCPU_INIT, &init);
	register_set(vcpu, CORE(pc), CODE_ADDRESS);
	register_set(vcpu, CORE(regs[20]), DELAY_ADDRESS);
	register_set(vcpu, CORE(regs[21]), loops);
}

uint64_t vcpu_loops_done(int vcpu)
{
	return register_get(vcpu, CORE(regs[19]));
}
