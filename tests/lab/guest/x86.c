// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Flat 32-bit protected mode, without paging. %edi counts the loops up to %esi. */
#include <string.h>

#include "tests/lab/guest/guest.h"

enum { CR0_PROTECTED_MODE = 1 };

const struct kind kinds[] = {
	KIND("cpuid", uint8_t, 0x31, 0xc0, 0x0f, 0xa2),	       /* xor %eax, %eax; cpuid */
	KIND("pio", uint8_t, 0xe6, DELAY_PORT),		       /* out %al, $DELAY_PORT */
	KIND("msr", uint8_t, 0xb9, 0x1b, 0, 0, 0, 0x0f, 0x32), /* mov $APIC_BASE, %ecx; rdmsr */
	KIND("mmio", uint8_t, 0xa3, 0, 0, 0, 0xd0),	       /* mov %eax, 0xd0000000 */
	KIND("hlt", uint8_t, 0xf4),
	KIND("spin", uint8_t, 0xeb, 0xfe), /* jmp . */
	{},
};

void loop_close(uint8_t *next, size_t length)
{
	const uint8_t back = (uint8_t)(0 - (length + 5));
	const uint8_t code[] = {
		0x47,		/* inc %edi */
		0x39, 0xf7,	/* cmp %esi, %edi */
		0x75, back,	/* jne */
		0xe6, END_PORT, /* out %al, $END_PORT */
	};

	memcpy(next, code, sizeof(code));
}

void vcpu_set_up(int vm, int vcpu, uint64_t loops)
{
	const struct kvm_regs regs = { .rip = CODE_ADDRESS, .rflags = 2, .rsi = loops };
	struct kvm_segment segment = { .limit = UINT32_MAX, .present = 1, .s = 1, .db = 1, .g = 1 };
	struct kvm_sregs sregs;

	must_ioctl(vcpu, KVM_GET_SREGS, &sregs);
	sregs.cr0 |= CR0_PROTECTED_MODE;
	segment.selector = 8;
	segment.type = 11; /* code */
	sregs.cs = segment;
	segment.selector = 16;
	segment.type = 3; /* data */
	sregs.ds = sregs.es = sregs.ss = segment;
	must_ioctl(vcpu, KVM_SET_SREGS, &sregs);
	must_ioctl(vcpu, KVM_SET_REGS, &regs);
}

uint64_t vcpu_loops_done(int vcpu)
{
	struct kvm_regs regs;

	must_ioctl(vcpu, KVM_GET_REGS, &regs);
	return regs.rdi;
}
