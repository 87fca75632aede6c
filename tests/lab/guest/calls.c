// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "tests/lab/guest/calls.h"

#include <err.h>
#include <errno.h>
#include <linux/kvm.h>
#include <sys/mman.h>

int checked(int result, const char *what)
{
	if (result < 0)
		err(1, "%s", what);
	return result;
}

uint64_t register_get(int vcpu, uint64_t id)
{
	uint64_t value = 0;
	const struct kvm_one_reg one = { id | KVM_REG_SIZE_U64, (uintptr_t)&value };

	must_ioctl(vcpu, KVM_GET_ONE_REG, &one);
	return value;
}

void register_set(int vcpu, uint64_t id, uint64_t value)
{
	const struct kvm_one_reg one = { id | KVM_REG_SIZE_U64, (uintptr_t)&value };

	must_ioctl(vcpu, KVM_SET_ONE_REG, &one);
}

void *must_map(size_t size, int flags, int fd)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, fd, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	return memory;
}

void start_thread(pthread_t *thread, void *(*body)(void *), void *argument)
{
	errno = pthread_create(thread, NULL, body, argument);
	if (errno)
		err(1, "pthread_create");
}
