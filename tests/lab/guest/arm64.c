// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 *   cpuid         hvc with 0x84000000, PSCI_VERSION
 *   hypercall     the same, and then 0x84000006, MIGRATE_INFO_TYPE
 *   power-off     hvc with 0x84000002, CPU_OFF, after which the vCPU sleeps for good
 *   pio           writes 0x10000000
 *   msr           reads OSLSR_EL1, which is (2, 0, 1, 1, 4)
 *   sysreg        the same, and then writes OSLAR_EL1, (2, 0, 1, 0, 4)
 *   hlt           wfi, with no interrupt controller
 *   nap           wfi, until the virtual timer's interrupt comes through KVM's GICv3
 *   mmio-read, fault-write, fault-read, spin   as on x86
 *
 * x19 counts the loops up to x21, and x20 holds DELAY_ADDRESS. x22 has the ticks of a nap. Faults
 * start at x23 for writes and at x25 for reads, and are x24 apart.
 */
#include <string.h>
#include <unistd.h>

#include "tests/lab/guest/guest.h"

#define CORE(name) (KVM_REG_ARM64 | KVM_REG_ARM_CORE | KVM_REG_ARM_CORE_REG(regs.name))

enum {
	HAS_GIC_ADDRESS = 0,
	DISTRIBUTOR_ADDRESS = 0x08000000,
	REDISTRIBUTORS_ADDRESS = 0x20000000,
	GICD_CTLR = 0,
	GICD_ENABLE_GROUP_1 = 1 << 1,
	GICR_IGROUPR0 = 0x10080,
	GICR_ISENABLER0 = 0x10100,
	TIMER_INTERRUPT = 1 << 27,
	RESTART_TICKS = 0x100000,
};

/*
 * Without a GIC, KVM tells the VMM once that the timer has expired. If that happens before the
 * guest reaches its wfi, nothing would end the wfi, so the timer is set anew. A guest that is past
 * its wfi turns the timer off next.
 */
static void expired_timer_restart(int vcpu, struct kvm_run *run)
{
	if (!(run->s.regs.device_irq_level & KVM_ARM_DEV_EL1_VTIMER))
		return;
	register_set(vcpu, KVM_REG_ARM_TIMER_CVAL,
		     register_get(vcpu, KVM_REG_ARM_TIMER_CNT) + RESTART_TICKS);
	run->s.regs.device_irq_level = 0;
}

const struct platform platform = { .exits_counter = "exits", .before_run = expired_timer_restart };

static void gic_set(int gic, uint32_t group, uint64_t attribute, const void *value)
{
	const struct kvm_device_attr setting = { .group = group,
						 .attr = attribute,
						 .addr = (uintptr_t)value };

	must_ioctl(gic, KVM_SET_DEVICE_ATTR, &setting);
}

static void timer_interrupt_enable(int gic, uint64_t vcpu_id)
{
	/* KVM puts 16 vCPUs in a cluster. */
	const uint64_t affinity = (vcpu_id / 16 << 8 | vcpu_id % 16)
				  << KVM_DEV_ARM_VGIC_V3_MPIDR_SHIFT;
	const uint32_t timer = TIMER_INTERRUPT;

	gic_set(gic, KVM_DEV_ARM_VGIC_GRP_REDIST_REGS, affinity | GICR_IGROUPR0, &timer);
	gic_set(gic, KVM_DEV_ARM_VGIC_GRP_REDIST_REGS, affinity | GICR_ISENABLER0, &timer);
}

static void gic_create(int vm, const struct plan *plan)
{
	const uint64_t distributor = DISTRIBUTOR_ADDRESS, redistributors = REDISTRIBUTORS_ADDRESS;
	const uint32_t control = GICD_ENABLE_GROUP_1;
	struct kvm_create_device device = { .type = KVM_DEV_TYPE_ARM_VGIC_V3 };
	int gic;

	must_ioctl(vm, KVM_CREATE_DEVICE, &device);
	gic = (int)device.fd;
	gic_set(gic, KVM_DEV_ARM_VGIC_GRP_ADDR, KVM_VGIC_V3_ADDR_TYPE_DIST, &distributor);
	gic_set(gic, KVM_DEV_ARM_VGIC_GRP_ADDR, KVM_VGIC_V3_ADDR_TYPE_REDIST, &redistributors);
	gic_set(gic, KVM_DEV_ARM_VGIC_GRP_CTRL, KVM_DEV_ARM_VGIC_CTRL_INIT, NULL);
	gic_set(gic, KVM_DEV_ARM_VGIC_GRP_DIST_REGS, GICD_CTLR, &control);
	for (long i = 0; i < plan->vcpus; i++)
		timer_interrupt_enable(gic, (uint64_t)(i * plan->stride));
	close(gic);
}

static void prepare_nap(const struct site *site)
{
	uint64_t ticks_per_s;

	asm("mrs %0, cntfrq_el0" : "=r"(ticks_per_s));
	register_set(site->vcpu, CORE(regs[22]), nap_ticks(site, ticks_per_s));
	/* The VM has one GIC, however many vCPUs and naps there are. */
	if (!site->memory[HAS_GIC_ADDRESS])
		gic_create(site->vm, site->plan);
	site->memory[HAS_GIC_ADDRESS] = true;
}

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
	KIND("mmio-read", uint32_t, 0xb9400282),	    /* ldr w2, [x20] */
	KIND("hypercall", uint32_t, 0x52b08000, 0xd4000002, /* as "cpuid" */
	     0x52b08000, 0x728000c0, 0xd4000002 /* the same, with movk w0, #6 */),
	KIND("power-off", uint32_t, 0x52b08000, 0x72800040, 0xd4000002), /* with movk w0, #2 */
	KIND("sysreg", uint32_t, 0xd5301182, 0xd510109f), /* as "msr"; msr oslar_el1, xzr */
	KIND("fault-write", uint32_t, 0x9b185e62,	  /* madd x2, x19, x24, x23 */
	     0xb900005f /* str wzr, [x2] */),
	KIND("fault-read", uint32_t, 0x9b186662, /* madd x2, x19, x24, x25 */
	     0xb9400042 /* ldr w2, [x2] */),
	PREPARED_KIND("nap", prepare_nap, uint32_t,
		      /* mov x2, #0xff; msr icc_pmr_el1, x2 */
		      0xd2801fe2, 0xd5184602,
		      /* mov x2, #1; msr icc_igrpen1_el1, x2 */
		      0xd2800022, 0xd518cce2,
		      /* msr cntv_tval_el0, x22; msr cntv_ctl_el0, x2; isb */
		      0xd51be316, 0xd51be322, 0xd5033fdf,
		      /* wfi, which a masked interrupt ends too; mrs x2, icc_iar1_el1 */
		      0xd503207f, 0xd538cc02,
		      /* msr cntv_ctl_el0, xzr; isb; msr icc_eoir1_el1, x2 */
		      0xd51be33f, 0xd5033fdf, 0xd518cc22),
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

void vcpu_set_up(const struct site *site)
{
	const int vcpu = site->vcpu;
	struct kvm_vcpu_init init;

	must_ioctl(site->vm, KVM_ARM_PREFERRED_TARGET, &init);
	init.features[0] |= 1 << KVM_ARM_VCPU_PSCI_0_2;
	must_ioctl(vcpu, KVM_ARM_VCPU_INIT, &init);
	register_set(vcpu, CORE(pc), CODE_ADDRESS);
	register_set(vcpu, CORE(regs[20]), DELAY_ADDRESS);
	register_set(vcpu, CORE(regs[21]), (uint64_t)site->plan->loops);
	register_set(vcpu, CORE(regs[23]), FAULT_WRITE_ADDRESS + fault_offset(site));
	register_set(vcpu, CORE(regs[24]), (uint64_t)site->plan->fault_step);
	register_set(vcpu, CORE(regs[25]), FAULT_READ_ADDRESS + fault_offset(site));
}

uint64_t vcpu_loops_done(int vcpu)
{
	return register_get(vcpu, CORE(regs[19]));
}
