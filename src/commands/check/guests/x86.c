// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* CPUID, in real mode. */
#include <linux/kvm.h>
#include <sys/ioctl.h>

#include "src/commands/check/cost.h"

/* An Intel CPU that cannot run real mode itself needs three pages for KVM, outside our memory. */
#define TSS_ADDRESS 0xfffbd000UL

enum { RFLAGS_FIXED = 2 };

/* clang-format off */
static const uint8_t code[] = {
	0xbe, EXITS_PER_BATCH & 0xff, EXITS_PER_BATCH >> 8,	/* 1: mov $EXITS_PER_BATCH, %si */
	0x66, 0x31, 0xc0,					/* 2: xor %eax, %eax */
	0x0f, 0xa2,						/*    cpuid */
	0x4e,							/*    dec %si */
	0x75, 0xf8,						/*    jnz 2b */
	0xe6, 0x10,						/*    out %al, $0x10 */
	0xeb, 0xf1,						/*    jmp 1b */
};
/* clang-format on */

static int create_vm(int kvm)
{
	return ioctl(kvm, KVM_CREATE_VM, 0UL);
}

static int set_up_vcpu(int vm, int vcpu)
{
	const struct kvm_regs regs = { .rflags = RFLAGS_FIXED };
	struct kvm_sregs sregs;

	if (ioctl(vm, KVM_SET_TSS_ADDR, TSS_ADDRESS) || ioctl(vcpu, KVM_GET_SREGS, &sregs))
		return -1;
	sregs.cs.base = 0;
	sregs.cs.selector = 0;
	return ioctl(vcpu, KVM_SET_SREGS, &sregs) ?: ioctl(vcpu, KVM_SET_REGS, &regs);
}

const struct guest_arch guest_arch = {
	.reason = "CPUID",
	.code = code,
	.code_size = sizeof(code),
	.create_vm = create_vm,
	.set_up_vcpu = set_up_vcpu,
};
