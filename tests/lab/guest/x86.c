// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Flat 32-bit protected mode, with paging only for "nested". %edi counts the loops up to %esi, and
 * %ebp points to the nested guest's VMCB. %esp points to the vCPU's "struct variables".
 */
#include <asm/svm.h>
#include <err.h>
#include <linux/kvm_para.h>
#include <stdlib.h>
#include <string.h>

#include "tests/lab/guest/guest.h"

#define CR0_PAGING (1U << 31)
#define MSR_EFER 0xc0000080
#define MSR_VM_HSAVE_PA 0xc0010117
#define MSR_MCG_STATUS 0x17a
#define MSR_HYPERV_GUEST_OS 0x40000000
#define CPUID_HYPERV_INTERFACE 0x40000001
#define CPUID_EXTENDED 0x80000000
#define CPUID_EXTENDED_FEATURES 0x80000001
#define HYPERV_SIGNATURE 0x31237648 /* "Hv#1" */
#define HYPERV_FAST_SPIN_WAIT 0x10008
#define APIC_ADDRESS 0xfee00000
#define RMW_ADDRESS 0xd0000020

#define INTERCEPT(exit) (1ULL << ((exit)-SVM_EXIT_INTR))
#define BYTES(word) (word) & 0xff, (word) >> 8 & 0xff, (word) >> 16 & 0xff, (word) >> 24
#define VARIABLE(name) offsetof(struct variables, name)

/* mov first_turn(%esp), %eax; add %edi, %eax */
#define LOAD_TURN 0x8b, 0x44, 0x24, VARIABLE(first_turn), 0x01, 0xf8
/* The same; imul fault_step(%esp), %eax */
#define LOAD_FAULT_OFFSET LOAD_TURN, 0x0f, 0xaf, 0x44, 0x24, VARIABLE(fault_step)
/* mov $leaf, %eax; mov $index, %ecx; cpuid */
#define CPUID(leaf, index) 0xb8, BYTES(leaf), 0xb9, BYTES(index), 0x0f, 0xa2
#define VMMCALL 0x0f, 0x01, 0xd9

enum {
	CR0_PROTECTED_MODE = 1,
	CR4_LARGE_PAGES = 1 << 4,
	RFLAGS_FIXED = 2,
	RFLAGS_INTERRUPTS = 1 << 9,
	EFER_SVM = 1 << 12,
	FEATURE_SVM = 1 << 2,
	MAX_CPUID_ENTRIES = 256,
	CODE_SELECTOR = 8,
	HANDLER_SIZE = 32,
};

/* What is where below the code. */
enum {
	GDT_ADDRESS = 0,
	IDT_ADDRESS = 0x100,
	HANDLERS_ADDRESS = 0x300,
	NESTED_CODE_ADDRESS = 0x800
};

enum vector { DEBUG_VECTOR = 1, INVALID_OPCODE_VECTOR = 6, TIMER_VECTOR = 32, NR_VECTORS };

enum {
	APIC_EOI = 0x0b0,
	APIC_SPURIOUS = 0x0f0,
	APIC_ICR = 0x300,
	APIC_TIMER = 0x320,
	APIC_TIMER_COUNT = 0x380,
	APIC_TIMER_DIVISOR = 0x3e0,
	APIC_TO_SELF = 0x44000,
	APIC_ENABLED = 0x1ff,
	APIC_DIVIDE_BY_1 = 0xb, /* so that it ticks each nanosecond */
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
enum {
	VMCB_OFFSET = 0,
	HOST_SAVE_OFFSET = 0x1000,
	PAGE_DIRECTORY_OFFSET = 0x2000,
	STACK_TOP_OFFSET = 0x3800,
};

struct variables {
	uint32_t first_turn;
	uint32_t fault_step;
	uint32_t nap_ns;
};

static void irqchip_create(int vm)
{
	must_ioctl(vm, KVM_CREATE_IRQCHIP, 0);
}

const struct platform platform = { .exits_counter = "exits", .irqchip_create = irqchip_create };

static struct kvm_cpuid2 *cpuid_new(uint32_t nr_entries)
{
	struct kvm_cpuid2 *cpuid = calloc(1, sizeof(*cpuid) + nr_entries * sizeof(*cpuid->entries));

	if (!cpuid)
		err(1, "calloc");
	cpuid->nent = nr_entries;
	return cpuid;
}

/* KVM lets a guest turn SVM on only if the guest's CPUID shows it. */
static void offer_svm(const struct site *site)
{
	struct kvm_cpuid2 *cpuid = cpuid_new(MAX_CPUID_ENTRIES);
	uint32_t features = 0;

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

/* The code ends in AMD's instruction. KVM would mend that on Intel, but with one more exit. */
static void prepare_hypercall(const struct site *site)
{
	if (__builtin_cpu_is("intel"))
		site->code_end[-1] = 0xc1; /* vmcall */
}

static void prepare_hyperv(const struct site *site)
{
	struct kvm_cpuid2 *cpuid = cpuid_new(1);

	/* KVM takes all of a VM's hypercalls for Hyper-V's, and a vCPU has only one CPUID table. */
	if (plan_has_kind(site->plan, "hypercall") || plan_has_kind(site->plan, "nested"))
		errx(2, "the kind 'hv-hypercall' cannot share a VM with 'hypercall' or 'nested'");
	cpuid->entries[0].function = CPUID_HYPERV_INTERFACE;
	cpuid->entries[0].eax = HYPERV_SIGNATURE;
	must_ioctl(site->vcpu, KVM_SET_CPUID2, cpuid);
	free(cpuid);
	msr_set(site->vcpu, MSR_HYPERV_GUEST_OS, 1);
	prepare_hypercall(site);
}

static void handler_install(const struct site *site, enum vector vector, const uint8_t *code,
			    size_t size)
{
	const uint64_t address = HANDLERS_ADDRESS + vector * HANDLER_SIZE;
	uint64_t *gdt = (uint64_t *)(site->memory + GDT_ADDRESS);
	uint64_t *idt = (uint64_t *)(site->memory + IDT_ADDRESS);
	struct kvm_sregs sregs;

	memcpy(site->memory + address, code, size);
	gdt[CODE_SELECTOR / sizeof(*gdt)] = 0x00cf9b000000ffff;	      /* flat code */
	idt[vector] = 0x8e0000000000 | CODE_SELECTOR << 16 | address; /* an interrupt gate */

	must_ioctl(site->vcpu, KVM_GET_SREGS, &sregs);
	sregs.gdt = (struct kvm_dtable){ .base = GDT_ADDRESS, .limit = 2 * sizeof(*gdt) - 1 };
	sregs.idt = (struct kvm_dtable){ .base = IDT_ADDRESS,
					 .limit = NR_VECTORS * sizeof(*idt) - 1 };
	must_ioctl(site->vcpu, KVM_SET_SREGS, &sregs);
}

static void prepare_exception(const struct site *site)
{
	const uint8_t handler[] = { 0x83, 0x04, 0x24, 2, 0xcf }; /* addl $2, (%esp); iret */

	handler_install(site, INVALID_OPCODE_VECTOR, handler, sizeof(handler));
}

static void prepare_debug(const struct site *site)
{
	/* andb $~1, 9(%esp), which clears the trap flag; iret */
	const uint8_t handler[] = { 0x80, 0x64, 0x24, 9, 0xfe, 0xcf };

	handler_install(site, DEBUG_VECTOR, handler, sizeof(handler));
}

static void apic_set(struct kvm_lapic_state *apic, size_t offset, uint32_t value)
{
	memcpy(apic->regs + offset, &value, sizeof(value));
}

/*
 * Under QEMU 7.2, the interrupt of a very short nap can come between sti and hlt. The handler then
 * steps over the hlt, which nothing else would end.
 */
static void prepare_nap(const struct site *site)
{
	const uint8_t handler[] = { /* mov (%esp), %eax; cmpb $HLT, (%eax); jne 1f; incl (%esp) */
				    0x8b, 0x04, 0x24, 0x80, 0x38, 0xf4, 0x75, 3, 0xff, 0x04, 0x24,
				    /* 1: mov %eax, APIC_EOI; iret */
				    0xa3, BYTES(APIC_ADDRESS + APIC_EOI), 0xcf
	};
	struct kvm_lapic_state apic;

	handler_install(site, TIMER_VECTOR, handler, sizeof(handler));
	must_ioctl(site->vcpu, KVM_GET_LAPIC, &apic);
	apic_set(&apic, APIC_SPURIOUS, APIC_ENABLED);
	apic_set(&apic, APIC_TIMER, TIMER_VECTOR);
	apic_set(&apic, APIC_TIMER_DIVISOR, APIC_DIVIDE_BY_1);
	must_ioctl(site->vcpu, KVM_SET_LAPIC, &apic);
}

const struct kind kinds[] = {
	KIND("cpuid", uint8_t, 0x31, 0xc0, 0x0f, 0xa2),	       /* xor %eax, %eax; cpuid */
	KIND("pio", uint8_t, 0xe6, DELAY_PORT),		       /* out %al, $DELAY_PORT */
	KIND("msr", uint8_t, 0xb9, 0x1b, 0, 0, 0, 0x0f, 0x32), /* mov $APIC_BASE, %ecx; rdmsr */
	KIND("mmio", uint8_t, 0xa3, 0, 0, 0, 0xd0),	       /* mov %eax, 0xd0000000 */
	KIND("hlt", uint8_t, 0xf4),
	KIND("invd", uint8_t, 0x0f, 0x08),
	KIND("wbinvd", uint8_t, 0x0f, 0x09),
	KIND("spin", uint8_t, 0xeb, 0xfe), /* jmp . */
	/* fnstenv -32(%esp); fldenv -32(%esp), which never exit */
	KIND("fpu", uint8_t, 0xd9, 0x74, 0x24, 0xe0, 0xd9, 0x64, 0x24, 0xe0),
	KIND("leaves", uint8_t, CPUID(1, 0), CPUID(7, 1), CPUID(CPUID_EXTENDED, 0)),
	KIND("pio-in", uint8_t, 0xe4, DELAY_PORT), /* in $DELAY_PORT, %al */
	/* mov $MSR_MCG_STATUS, %ecx; xor %eax, %eax; cltd; wrmsr */
	KIND("msr-write", uint8_t, 0xb9, BYTES(MSR_MCG_STATUS), 0x31, 0xc0, 0x99, 0x0f, 0x30),
	KIND("mmio-read", uint8_t, 0xa1, BYTES(DELAY_ADDRESS)),	     /* mov ADDRESS, %eax */
	KIND("mmio-rmw", uint8_t, 0xff, 0x05, BYTES(RMW_ADDRESS)),   /* incl ADDRESS */
	KIND("unemulated", uint8_t, 0xdd, 0x05, BYTES(RMW_ADDRESS)), /* fldl ADDRESS */
	KIND("doorbell", uint8_t, 0xa3, BYTES(DOORBELL_ADDRESS)),    /* mov %eax, ADDRESS */
	KIND("ports", uint8_t,
	     /* mov %edi, %edx; cmp $2000, %edx; jb 1f; mov $0x3f8 - 0x1000, %edx */
	     0x89, 0xfa, 0x81, 0xfa, BYTES(2000), 0x72, 5, 0xba, BYTES(0x3f8U - 0x1000U),
	     /* 1: add $0x1000, %edx; out %al, %dx */
	     0x81, 0xc2, BYTES(0x1000), 0xee),
	KIND("scatter", uint8_t, LOAD_TURN,
	     /* and $MASK, %eax; mov %eax, ADDRESS(, %eax, 4) */
	     0x25, BYTES(SCATTER_SIZE / 4 - 1), 0x89, 0x04, 0x85, BYTES(SCATTER_ADDRESS)),
	/* mov %eax, ADDRESS(%eax), and the other way */
	KIND("fault-write", uint8_t, LOAD_FAULT_OFFSET, 0x89, 0x80, BYTES(FAULT_WRITE_ADDRESS)),
	KIND("fault-read", uint8_t, LOAD_FAULT_OFFSET, 0x8b, 0x80, BYTES(FAULT_READ_ADDRESS)),
	PREPARED_KIND("hypercall", prepare_hypercall, uint8_t,
		      /* mov $NUMBER, %eax */
		      0xb8, BYTES(KVM_HC_VAPIC_POLL_IRQ), VMMCALL),
	PREPARED_KIND("hv-hypercall", prepare_hyperv, uint8_t,
		      /* mov $CODE, %eax; cltd */
		      0xb8, BYTES(HYPERV_FAST_SPIN_WAIT), 0x99, VMMCALL),
	PREPARED_KIND("exception", prepare_exception, uint8_t, 0x0f, 0x0b), /* ud2 */
	PREPARED_KIND("debug", prepare_debug, uint8_t,
		      /* pushf; orb $1, 1(%esp); popf, which sets the trap flag; nop */
		      0x9c, 0x80, 0x4c, 0x24, 1, 1, 0x9d, 0x90),
	PREPARED_KIND("nap", prepare_nap, uint8_t,
		      /* cli; mov nap_ns(%esp), %eax */
		      0xfa, 0x8b, 0x44, 0x24, VARIABLE(nap_ns),
		      /* mov %eax, APIC_TIMER_COUNT; sti; hlt */
		      0xa3, BYTES(APIC_ADDRESS + APIC_TIMER_COUNT), 0xfb, 0xf4),
	/* movl $COMMAND, APIC_ICR */
	PREPARED_KIND("ipi", prepare_nap, uint8_t, 0xc7, 0x05, BYTES(APIC_ADDRESS + APIC_ICR),
		      BYTES(APIC_TO_SELF | TIMER_VECTOR)),
	KIND("fetch", uint8_t,
	     /* mov %edi, %eax; shl $12, %eax; and $MASK, %eax */
	     0x89, 0xf8, 0xc1, 0xe0, 12, 0x25, BYTES(FETCH_SIZE - 1),
	     /* add $ADDRESS, %eax; call *%eax */
	     0x05, BYTES(FETCH_ADDRESS), 0xff, 0xd0),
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

static void segments_set_up(int vcpu)
{
	struct kvm_segment segment = { .limit = UINT32_MAX, .present = 1, .s = 1, .db = 1, .g = 1 };
	struct kvm_sregs sregs;

	must_ioctl(vcpu, KVM_GET_SREGS, &sregs);
	sregs.cr0 |= CR0_PROTECTED_MODE;
	segment.selector = CODE_SELECTOR;
	segment.type = 11; /* code */
	sregs.cs = segment;
	segment.selector = 16;
	segment.type = 3; /* data */
	sregs.ds = sregs.es = sregs.ss = segment;
	must_ioctl(vcpu, KVM_SET_SREGS, &sregs);
}

void vcpu_set_up(const struct site *site)
{
	const struct plan *plan = site->plan;
	const struct kvm_mp_state runnable = { KVM_MP_STATE_RUNNABLE };
	const struct kvm_regs regs = {
		.rip = CODE_ADDRESS,
		.rflags = RFLAGS_FIXED | (plan->irqchip ? RFLAGS_INTERRUPTS : 0),
		.rsi = (uint64_t)plan->loops,
		.rsp = site->scratch_address + STACK_TOP_OFFSET,
	};

	*(struct variables *)(site->memory + regs.rsp) = (struct variables){
		.first_turn = (uint32_t)(site->index * plan->loops),
		.fault_step = (uint32_t)plan->fault_step,
		.nap_ns = (uint32_t)nap_ticks(site, NSEC_PER_SEC),
	};
	segments_set_up(site->vcpu);
	must_ioctl(site->vcpu, KVM_SET_REGS, &regs);
	/* With an APIC, all vCPUs but the first would wait to be started. */
	if (plan->irqchip)
		must_ioctl(site->vcpu, KVM_SET_MP_STATE, &runnable);
}

uint64_t vcpu_loops_done(int vcpu)
{
	struct kvm_regs regs;

	must_ioctl(vcpu, KVM_GET_REGS, &regs);
	return regs.rdi;
}
