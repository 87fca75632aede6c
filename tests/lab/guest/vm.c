// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "tests/lab/guest/vm.h"

#include <err.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
	SCRATCH_ADDRESS = 0x2000,
	/* The rest is for loop_close(). */
	MAX_CODE_SIZE = SCRATCH_ADDRESS - CODE_ADDRESS - 64,
};
enum slot { MAIN_SLOT, FAULT_SLOT, FETCH_SLOT };

#define FAULT_SLOT_SIZE (2 * (size_t)FAULT_AREA_SIZE)

static const struct kind *find_kind(const char *name)
{
	for (const struct kind *kind = kinds; kind->name; kind++)
		if (!strcmp(kind->name, name))
			return kind;
	errx(2, "there is no kind '%s'", name);
}

static void assemble(uint8_t *start, char *const *kind_names)
{
	uint8_t *next = start;

	for (; *kind_names; kind_names++) {
		const struct kind *kind = find_kind(*kind_names);

		if ((size_t)(next - start) + kind->size > MAX_CODE_SIZE)
			errx(2, "the code of these kinds is over %d bytes", MAX_CODE_SIZE);
		next = mempcpy(next, kind->code, kind->size);
	}
	loop_close(next, (size_t)(next - start));
}

static size_t memory_size(const struct plan *plan)
{
	const size_t used = SCRATCH_ADDRESS + (size_t)plan->vcpus * SCRATCH_SIZE;

	return (used + LARGEST_PAGE_SIZE - 1) / LARGEST_PAGE_SIZE * LARGEST_PAGE_SIZE;
}

static uint8_t *add_memory(const struct vm *vm, enum slot slot, uint64_t address, size_t size,
			   int flags)
{
	uint8_t *memory = must_map(size, flags | MAP_ANONYMOUS, -1);
	const struct kvm_userspace_memory_region region = {
		.slot = slot,
		.flags = slot == MAIN_SLOT && vm->plan->logs_dirty_pages ? KVM_MEM_LOG_DIRTY_PAGES :
									   0,
		.guest_phys_addr = address,
		.memory_size = size,
		.userspace_addr = (uintptr_t)memory,
	};

	must_ioctl(vm->fd, KVM_SET_USER_MEMORY_REGION, &region);
	return memory;
}

static void add_fault_memory(struct vm *vm)
{
	vm->fault_memory = add_memory(vm, FAULT_SLOT, FAULT_WRITE_ADDRESS, FAULT_SLOT_SIZE,
				      MAP_PRIVATE | MAP_NORESERVE);
	/* A huge page would spare the guest its next faults. A kernel that has none refuses this. */
	madvise(vm->fault_memory, FAULT_SLOT_SIZE, MADV_NOHUGEPAGE);
}

/* KVM maps a huge page only if the host's address is aligned too. All the VMs share this memory. */
static void add_fetch_memory(int vm)
{
	enum { HUGE_PAGE_SIZE = 2 << 20, RET = 0xc3 };
	static uint8_t *memory;
	struct kvm_userspace_memory_region region = { .slot = FETCH_SLOT,
						      .guest_phys_addr = FETCH_ADDRESS,
						      .memory_size = FETCH_SIZE };

	if (!memory) {
		memory = must_map(FETCH_SIZE + HUGE_PAGE_SIZE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
		memory += -(uintptr_t)memory % HUGE_PAGE_SIZE;
		checked(madvise(memory, FETCH_SIZE, MADV_HUGEPAGE), "madvise");
		memset(memory, RET, FETCH_SIZE);
	}
	region.userspace_addr = (uintptr_t)memory;
	must_ioctl(vm, KVM_SET_USER_MEMORY_REGION, &region);
}

/* Nobody listens to it. */
static void add_doorbell(int vm)
{
	const struct kvm_ioeventfd doorbell = {
		.addr = DOORBELL_ADDRESS,
		.fd = checked(eventfd(0, EFD_CLOEXEC), "eventfd"),
	};

	must_ioctl(vm, KVM_IOEVENTFD, &doorbell);
	close(doorbell.fd);
}

/* KVM then returns to the VMM only when its ring of such writes is full. */
static void add_scatter_zone(int vm)
{
	const struct kvm_coalesced_mmio_zone zone = { .addr = SCATTER_ADDRESS,
						      .size = SCATTER_SIZE };

	must_ioctl(vm, KVM_REGISTER_COALESCED_MMIO, &zone);
}

static void limit_halt_polling(int vm, uint64_t limit_ns)
{
	const struct kvm_enable_cap halt_poll = { .cap = KVM_CAP_HALT_POLL, .args = { limit_ns } };

	must_ioctl(vm, KVM_ENABLE_CAP, &halt_poll);
}

struct vm vm_create(const struct plan *plan, int kvm, struct vcpu *vcpus)
{
	struct vm vm = { .plan = plan, .kvm = kvm, .vcpus = vcpus };

	vm.run_size = (size_t)must_ioctl(kvm, KVM_GET_VCPU_MMAP_SIZE, 0);
	vm.fd = counted_vm_create(kvm, &vm.debugfs_folder);
	vm.memory = add_memory(&vm, MAIN_SLOT, 0, memory_size(plan), MAP_SHARED | MAP_POPULATE);
	assemble(vm.memory + CODE_ADDRESS, plan->kind_names);
	if (plan_has_faults(plan))
		add_fault_memory(&vm);
	if (plan_has_kind(plan, "fetch"))
		add_fetch_memory(vm.fd);
	if (plan_has_kind(plan, "doorbell"))
		add_doorbell(vm.fd);
	if (plan_has_kind(plan, "scatter"))
		add_scatter_zone(vm.fd);
	if (plan->irqchip)
		platform.irqchip_create(vm.fd);
	if (plan->halt_poll_ns != KERNEL_DEFAULT)
		limit_halt_polling(vm.fd, (uint64_t)plan->halt_poll_ns);
	return vm;
}

static struct site site_of(const struct vm *vm, long index)
{
	return (struct site){
		.plan = vm->plan,
		.kvm = vm->kvm,
		.vm = vm->fd,
		.vcpu = vm->vcpus[index].fd,
		.index = index,
		.memory = vm->memory,
		.scratch_address = (uint32_t)(SCRATCH_ADDRESS + index * SCRATCH_SIZE),
	};
}

static void add_vcpu(const struct vm *vm, long index)
{
	struct vcpu *vcpu = &vm->vcpus[index];
	struct site site;

	vcpu->plan = vm->plan;
	vcpu->id = index * vm->plan->stride;
	vcpu->fd = must_ioctl(vm->fd, KVM_CREATE_VCPU, vcpu->id);
	vcpu->run = must_map(vm->run_size, MAP_SHARED | MAP_POPULATE, vcpu->fd);
	site = site_of(vm, index);
	vcpu_set_up(&site);
	if (vm->plan->late_us)
		pager_start(&vcpu->pager, vm->plan, vm->fault_memory + fault_offset(&site));
}

static void prepare_kinds(const struct vm *vm, long index)
{
	struct site site = site_of(vm, index);

	site.code_end = vm->memory + CODE_ADDRESS;
	for (char *const *name = vm->plan->kind_names; *name; name++) {
		const struct kind *kind = find_kind(*name);

		site.code_end += kind->size;
		if (kind->prepare)
			kind->prepare(&site);
	}
}

void vm_add_vcpus(const struct vm *vm)
{
	for (long i = 0; i < vm->plan->vcpus; i++)
		add_vcpu(vm, i);
	for (long i = 0; i < vm->plan->vcpus; i++)
		prepare_kinds(vm, i);
}

void vm_destroy(const struct vm *vm)
{
	for (long i = 0; i < vm->plan->vcpus; i++) {
		munmap(vm->vcpus[i].run, vm->run_size);
		close(vm->vcpus[i].fd);
	}
	if (vm->debugfs_folder >= 0)
		close(vm->debugfs_folder);
	close(vm->fd);
	munmap(vm->memory, memory_size(vm->plan));
	if (vm->fault_memory)
		munmap(vm->fault_memory, FAULT_SLOT_SIZE);
}
