// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/check/cost.h"

#include <fcntl.h>
#include <linux/kvm.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "src/base/log.h"

/* One page is enough both for the guest's memory and for struct kvm_run. NULL if it fails. */
static void *map_page(int flags, int fd)
{
	void *page = mmap(NULL, (size_t)getpagesize(), PROT_READ | PROT_WRITE, flags, fd, 0);

	return page == MAP_FAILED ? NULL : page;
}

static int add_memory(struct guest *guest)
{
	struct kvm_userspace_memory_region region = { .memory_size = (uint64_t)getpagesize() };

	guest->memory = map_page(MAP_PRIVATE | MAP_ANONYMOUS, -1);
	if (!guest->memory)
		return fail_no_memory();
	memcpy(guest->memory, guest_arch.code, guest_arch.code_size);
	region.userspace_addr = (uintptr_t)guest->memory;
	if (ioctl(guest->vm, KVM_SET_USER_MEMORY_REGION, &region))
		return fail_errno("give the test guest its memory");
	return 0;
}

static int add_vcpu(struct guest *guest)
{
	guest->vcpu = ioctl(guest->vm, KVM_CREATE_VCPU, 0UL);
	if (guest->vcpu < 0 || guest_arch.set_up_vcpu(guest->vm, guest->vcpu))
		return fail_errno("create the test guest's vCPU");
	guest->run = map_page(MAP_SHARED, guest->vcpu);
	return guest->run ? 0 : fail_errno("map the test guest's vCPU");
}

int guest_start(struct guest *guest)
{
	*guest = (struct guest){ .vm = -1, .vcpu = -1 };
	guest->kvm = open("/dev/kvm", O_RDWR | O_CLOEXEC);
	if (guest->kvm < 0)
		return fail(
			-EACCES,
			"cannot open /dev/kvm for the test guest (%s); run with sudo, or leave out --cost",
			strerror(errno));
	guest->vm = guest_arch.create_vm(guest->kvm);
	if (guest->vm < 0)
		return fail_errno("create the test guest");
	return add_memory(guest) ?: add_vcpu(guest);
}

static void close_if_open(int fd)
{
	if (fd >= 0)
		close(fd);
}

void guest_free(struct guest *guest)
{
	if (guest->run)
		munmap(guest->run, (size_t)getpagesize());
	close_if_open(guest->vcpu);
	close_if_open(guest->vm);
	close_if_open(guest->kvm);
	if (guest->memory)
		munmap(guest->memory, (size_t)getpagesize());
}

int guest_run_batch(const struct guest *guest)
{
	if (TEMP_FAILURE_RETRY(ioctl(guest->vcpu, KVM_RUN, 0UL)))
		return fail_errno("run the test guest");
	if (guest->run->exit_reason != KVM_EXIT_IO && guest->run->exit_reason != KVM_EXIT_MMIO)
		return fail(
			-EIO,
			"the test guest stopped with KVM's exit reason %u; see what dmesg says, or leave out --cost",
			guest->run->exit_reason);
	return 0;
}
