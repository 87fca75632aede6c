// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The hypercall PSCI_VERSION, with the MMU off. */
#include <linux/kvm.h>
#include <sys/ioctl.h>

#include "src/commands/check/cost.h"

static const uint32_t code[] = {
	0xd2a20014,			   /*    mov x20, #0x10000000, where there is no memory */
	0xd2800013 | EXITS_PER_BATCH << 5, /* 1: mov x19, #EXITS_PER_BATCH */
	0x52b08000,			   /* 2: mov w0, #PSCI_VERSION */
	0xd4000002,			   /*    hvc #0 */
	0xf1000673,			   /*    subs x19, x19, #1 */
	0x54ffffa1,			   /*    b.ne 2b */
	0xb9000282,			   /*    str w2, [x20] */
	0x17fffffa,			   /*    b 1b */
};

/* The default of 40 bits for guest addresses is more than some CPUs have. */
static int create_vm(int kvm)
{
	const int address_bits = ioctl(kvm, KVM_CHECK_EXTENSION, KVM_CAP_ARM_VM_IPA_SIZE);

	return ioctl(kvm, KVM_CREATE_VM, KVM_VM_TYPE_ARM_IPA_SIZE(address_bits));
}

static int set_up_vcpu(int vm, int vcpu)
{
	struct kvm_vcpu_init init;

	if (ioctl(vm, KVM_ARM_PREFERRED_TARGET, &init))
		return -1;
	init.features[0] |= 1 << KVM_ARM_VCPU_PSCI_0_2;
	return ioctl(vcpu, KVM_ARM_VCPU_INIT, &init);
}

const struct guest_arch guest_arch = {
	.reason = "HVC64",
	.code = code,
	.code_size = sizeof(code),
	.create_vm = create_vm,
	.set_up_vcpu = set_up_vcpu,
};
