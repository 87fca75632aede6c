// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Flat 32-bit protected mode, with paging only for "nested". %edi counts the loops up to %esi, and
 * %ebp points to the nested guest's VMCB.
 */
#include <asm/svm.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>

#include "tests/lab/guest/guest.h"

#define CR0_PAGING (1U << 31)
#define MSR_EFER 0xc0000080
#define MSR_VM_HSAVE_PA 0xc0010117
#define CPUID_EXTENDED_FEATURES 0x80000001

#define INTERCEPT(exit) (1ULL << ((exit)-SVM_EXIT_INTR))
#define BYTES(word) (word) & 0xff, (word) >> 8 & 0xff, (word) >> 16 & 0xff, (word) >> 24

enum {
	CR0_PROTECTED_MODE = 1,
	CR4_LARGE_PAGES = 1 << 4,
	RFLAGS_FIXED = 2,
	EFER_SVM = 1 << 12,
	FEATURE_SVM = 1 << 2,
	MAX_CPUID_ENTRIES = 256,
	NESTED_CODE_ADDRESS = 0x800,
};

/* From appendix B of AMD's manual, volume 2. */
enum {
	VMCB_INTERCEPTS = 0x00c,
	VMCB_ASID = 0x058,
	VMCB_EXIT_CODE = 0x070,
	VMCB_CS = 0x410,
	VMCB_EFER = 0x4d0,
	VMCB_CR0 = 0x558,
	VMCB_RFLAGS = 0x570,
	VMCB_RIP = 0x578,
};

/* What is where in a vCPU's scratch memory. */
enum { VMCB_OFFSET = 0, HOST_SAVE_OFFSET = 0x1000, PAGE_DIRECTORY_OFFSET = 0x2000 };

const struct platform platform = { .exits_counter = "exits" };

/* KVM lets a guest turn SVM on only if the guest's CPUID shows it. */
static void offer_svm(const struct site *site)
{
	struct kvm_cpuid2 *cpuid =
		calloc(1, sizeof(*cpuid) + MAX_CPUID_ENTRIES * sizeof(*cpuid->entries));
	uint32_t features = 0;

	if (!cpuid)
		err(1, "calloc");
	cpuid->nent = MAX_CPUID_ENTRIES;
	must_ioctl(site->kvm, KVM_GET_SUPPORTED_CPUID, cpuid);
	for (uint32_t i = 0; i < cpuid->nent; i++)
		if (cpuid->entries[i].function == CPUID_EXTENDED_FEATURES)
			features = cpuid->entries[i].ecx;
	if (!(features & FEATURE_SVM))
		errx(2, "the kind 'nested' needs AMD's SVM, and kvm_amd loaded with nested=1");
	must_ioctl(site->vcpu, KVM_SET_CPUID2, cpuid);
	free(cpuid);
}

static void msr_set(int vcpu, uint32_t index, uint64_t value)
{
	struct kvm_msrs *msrs = calloc(1, sizeof(*msrs) + sizeof(*msrs->entries));

	if (!msrs)
		err(1, "calloc");
	msrs->nmsrs = 1;
	msrs->entries[0] = (struct kvm_msr_entry){ .index = index, .data = value };
	if (must_ioctl(vcpu, KVM_SET_MSRS, msrs) != 1)
		errx(1, "KVM refused MSR %#x", index);
	free(msrs);
}

/* Without paging, KVM answers vmrun with #UD. This maps all 4 GiB to themselves. */
static void turn_paging_on(const struct site *site)
{
	const uint32_t address = site->scratch_address + PAGE_DIRECTORY_OFFSET;
	uint32_t *directory = (uint32_t *)(site->memory + address);
	struct kvm_sregs sregs;

	for (uint32_t i = 0; i < 1024; i++)
		directory[i] = i << 22 | 0xe3; /* large, dirty, accessed, writable, present */
	must_ioctl(site->vcpu, KVM_GET_SREGS, &sregs);
	sregs.cr0 |= CR0_PAGING;
	sregs.cr3 = address;
	sregs.cr4 |= CR4_LARGE_PAGES;
	must_ioctl(site->vcpu, KVM_SET_SREGS, &sregs);
}

static void vmcb_set(uint8_t *vmcb, size_t offset, uint64_t value)
{
	memcpy(vmcb + offset, &value, sizeof(value));
}

/* The nested guest shares our guest's memory, and has no paging of either level. */
static void vmcb_fill(uint8_t *vmcb)
{
	vmcb_set(vmcb, VMCB_INTERCEPTS, INTERCEPT(SVM_EXIT_VMRUN) | INTERCEPT(SVM_EXIT_VMMCALL));
	vmcb_set(vmcb, VMCB_ASID, 1);
	vmcb_set(vmcb, VMCB_CS, 0xffffffff0c9b0008); /* limit, attributes, selector: flat code */
	vmcb_set(vmcb, VMCB_EFER, EFER_SVM);
	vmcb_set(vmcb, VMCB_CR0, CR0_PROTECTED_MODE);
	vmcb_set(vmcb, VMCB_RFLAGS, RFLAGS_FIXED);
}

/* The VMM does all of this, since the guest would add exits by doing it. */
static void prepare_nested(const struct site *site)
{
	const uint8_t code[] = {
		0x31, 0xc0,	  /* xor %eax, %eax */
		0x0f, 0xa2,	  /* cpuid, which KVM handles */
		0x0f, 0x01, 0xd9, /* vmmcall, which our guest handles */
	};
	struct kvm_regs regs;

	offer_svm(site);
	turn_paging_on(site);
	msr_set(site->vcpu, MSR_EFER, EFER_SVM);
	msr_set(site->vcpu, MSR_VM_HSAVE_PA, site->scratch_address + HOST_SAVE_OFFSET);
	memcpy(site->memory + NESTED_CODE_ADDRESS, code, sizeof(code));

	must_ioctl(site->vcpu, KVM_GET_REGS, &regs);
	regs.rbp = site->scratch_address + VMCB_OFFSET;
	vmcb_fill(site->memory + regs.rbp);
	must_ioctl(site->vcpu, KVM_SET_REGS, &regs);
}

const struct kind kinds[] = {
	KIND("cpuid", uint8_t, 0x31, 0xc0, 0x0f, 0xa2),	       /* xor %eax, %eax; cpuid */
	KIND("pio", uint8_t, 0xe6, DELAY_PORT),		       /* out %al, $DELAY_PORT */
	KIND("msr", uint8_t, 0xb9, 0x1b, 0, 0, 0, 0x0f, 0x32), /* mov $APIC_BASE, %ecx; rdmsr */
	KIND("mmio", uint8_t, 0xa3, 0, 0, 0, 0xd0),	       /* mov %eax, 0xd0000000 */
	KIND("hlt", uint8_t, 0xf4),
	KIND("spin", uint8_t, 0xeb, 0xfe), /* jmp . */
	PREPARED_KIND("nested", prepare_nested, uint8_t,
		      /* movl $NESTED_CODE_ADDRESS, VMCB_RIP(%ebp) */
		      0xc7, 0x85, BYTES(VMCB_RIP), BYTES(NESTED_CODE_ADDRESS),
		      /* mov %ebp, %eax; vmrun */
		      0x89, 0xe8, 0x0f, 0x01, 0xd8,
		      /* cmpb $SVM_EXIT_VMMCALL, VMCB_EXIT_CODE(%ebp) */
		      0x80, 0x7d, VMCB_EXIT_CODE, SVM_EXIT_VMMCALL,
		      /* je 1f; ud2; 1: so that a failed vmrun does not pass for a loop */
		      0x74, 0x02, 0x0f, 0x0b),
	{},
};

void loop_close(uint8_t *next, size_t length)
{
	const uint32_t back = (uint32_t)(0 - (length + 9));
	/* inc %edi; cmp %esi, %edi; jne back; out %al, $END_PORT */
	const uint8_t code[] = { 0x47, 0x39, 0xf7, 0x0f, 0x85, BYTES(back), 0xe6, END_PORT };

	memcpy(next, code, sizeof(code));
}

void vcpu_set_up(int vm, int vcpu, uint64_t loops)
{
	const struct kvm_regs regs = { .rip = CODE_ADDRESS, .rflags = RFLAGS_FIXED, .rsi = loops };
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
