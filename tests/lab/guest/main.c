// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * A VMM with a guest whose exits are known exactly. Each vCPU runs a loop that makes one exit of
 * every KIND given, and ends on one more write, which no entry follows.
 *
 *   guest [OPTIONS] KIND... [-- ARG...]
 *
 * KIND is cpuid, pio, msr, mmio or hlt; spin stays in the guest. Each ARG is ignored, like -name.
 * On AMD, the kind "nested" makes three exits: vmrun, then a nested guest's cpuid and vmmcall.
 * On POWER, "cpuid" is a hypercall that KVM answers, and "hcall" one that reaches the VMM.
 *
 *   --loops N         per vCPU (1000)
 *   --vcpus N         per VM (1)
 *   --stride N        vCPU i has the id i * N (1)
 *   --vms N           side by side in this process (1)
 *   --rounds N        create, run and destroy the VMs this often (1)
 *   --delay US        the VMM takes this long over a pio...
 *   --delay-every N   ...on every Nth one (1)
 *   --hop N           each vCPU moves to a new thread after N returns to the VMM
 *   --hold            stop, until SIGCONT, before the first entry
 *   --hold-early      the same, before there is a VM
 *   --linger          the same, before the VMs are destroyed
 *   -name X, --id X   ignored; they are there to be found
 *
 * It prints a JSON object for each vCPU: the loops as the guest counted them, all its exits and all
 * its VM's exits as KVM counted them, and the time from its first entry to its last exit. A count
 * that KVM does not give is null: before Linux 5.14, that of a vCPU which is one of several.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <inttypes.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "src/base/array.h"
#include "src/base/clock.h"
#include "tests/lab/guest/counters.h"
#include "tests/lab/guest/guest.h"

enum {
	LARGEST_PAGE_SIZE = 0x10000,
	SCRATCH_ADDRESS = 0x2000,
	MAX_KINDS = 12, /* their code has to end before that */
};

struct plan {
	long loops, vcpus, stride, vms, rounds, delay_us, delay_every, hop;
	long hold, hold_early, linger;
	char *const *kind_names;
	int kvm;
};

struct vcpu {
	const struct plan *plan;
	long vm_number;
	long id;
	int fd;
	struct kvm_run *run;
	pthread_t thread;
	long nr_pios;
	bool has_ended;
	uint64_t elapsed_ns;
	int64_t exits;
};

struct vm {
	int fd;
	int debugfs_folder;
	uint8_t *memory;
};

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

static void *must_map(size_t size, int flags, int fd)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, flags | MAP_POPULATE, fd, 0);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	return memory;
}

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

		next = mempcpy(next, kind->code, kind->size);
	}
	loop_close(next, (size_t)(next - start));
}

static size_t memory_size(const struct plan *plan)
{
	const size_t used = SCRATCH_ADDRESS + (size_t)plan->vcpus * SCRATCH_SIZE;

	return (used + LARGEST_PAGE_SIZE - 1) / LARGEST_PAGE_SIZE * LARGEST_PAGE_SIZE;
}

static struct vm vm_create(const struct plan *plan)
{
	struct vm vm = { .memory = must_map(memory_size(plan), MAP_SHARED | MAP_ANONYMOUS, -1) };
	const struct kvm_userspace_memory_region region = {
		.memory_size = memory_size(plan),
		.userspace_addr = (uintptr_t)vm.memory,
	};

	vm.fd = counted_vm_create(plan->kvm, &vm.debugfs_folder);
	assemble(vm.memory + CODE_ADDRESS, plan->kind_names);
	must_ioctl(vm.fd, KVM_SET_USER_MEMORY_REGION, &region);
	return vm;
}

static void prepare_kinds(const struct vcpu *vcpu, const struct vm *vm, long index)
{
	const struct site site = {
		.kvm = vcpu->plan->kvm,
		.vcpu = vcpu->fd,
		.memory = vm->memory,
		.scratch_address = (uint32_t)(SCRATCH_ADDRESS + index * SCRATCH_SIZE),
	};

	for (char *const *name = vcpu->plan->kind_names; *name; name++) {
		const struct kind *kind = find_kind(*name);

		if (kind->prepare)
			kind->prepare(&site);
	}
}

static void vcpu_create(struct vcpu *vcpu, const struct vm *vm, long index)
{
	vcpu->id = index * vcpu->plan->stride;
	vcpu->fd = must_ioctl(vm->fd, KVM_CREATE_VCPU, vcpu->id);
	vcpu->run = must_map(sizeof(*vcpu->run), MAP_SHARED, vcpu->fd);
	vcpu_set_up(vm->fd, vcpu->fd, (uint64_t)vcpu->plan->loops);
	prepare_kinds(vcpu, vm, index);
}

/* It overshoots less than a sleep does. */
static void spin(uint64_t ns)
{
	const uint64_t end_ns = monotonic_ns() + ns;

	while (monotonic_ns() < end_ns)
		continue;
}

static void handle_exit(struct vcpu *vcpu)
{
	const struct kvm_run *run = vcpu->run;
	uint64_t target;

	if (run->exit_reason == KVM_EXIT_HLT || run->exit_reason == KVM_EXIT_PAPR_HCALL)
		return;
	if (run->exit_reason != KVM_EXIT_IO && run->exit_reason != KVM_EXIT_MMIO)
		errx(1, "unexpected exit %" PRIu32, run->exit_reason);

	target = run->exit_reason == KVM_EXIT_IO ? run->io.port : run->mmio.phys_addr;
	vcpu->has_ended = target == END_PORT || target == END_ADDRESS;
	if ((target == DELAY_PORT || target == DELAY_ADDRESS) && vcpu->plan->delay_us &&
	    ++vcpu->nr_pios % vcpu->plan->delay_every == 0)
		spin((uint64_t)vcpu->plan->delay_us * NSEC_PER_USEC);
}

static void start_thread(pthread_t *thread, void *(*body)(void *), struct vcpu *vcpu)
{
	errno = pthread_create(thread, NULL, body, vcpu);
	if (errno)
		err(1, "pthread_create");
}

static void *run_until_hop(void *argument)
{
	struct vcpu *vcpu = argument;
	long returns_left = vcpu->plan->hop ?: INT64_MAX;

	while (!vcpu->has_ended && returns_left--) {
		if (!ioctl(vcpu->fd, KVM_RUN, 0))
			handle_exit(vcpu);
		else if (errno != EINTR && errno != EAGAIN)
			err(1, "KVM_RUN");
	}
	return NULL;
}

static void *run_to_end(void *argument)
{
	struct vcpu *vcpu = argument;
	const uint64_t start_ns = monotonic_ns();

	for (run_until_hop(vcpu); !vcpu->has_ended;) {
		pthread_t next;

		start_thread(&next, run_until_hop, vcpu);
		pthread_join(next, NULL);
	}
	vcpu->elapsed_ns = monotonic_ns() - start_ns;
	return NULL;
}

static void count_print(const char *name, int64_t count)
{
	if (count == UNKNOWN_COUNT)
		printf(",\"%s\":null", name);
	else
		printf(",\"%s\":%" PRId64, name, count);
}

static void vcpu_report(const struct vcpu *vcpu, int64_t vm_exits)
{
	printf("{\"pid\":%d,\"vm\":%ld,\"vcpu\":%ld,\"loops\":%" PRIu64, getpid(), vcpu->vm_number,
	       vcpu->id, vcpu_loops_done(vcpu->fd));
	count_print("exits", vcpu->plan->vcpus == 1 ? vm_exits : vcpu->exits);
	count_print("vm_exits", vm_exits);
	printf(",\"elapsed_ns\":%" PRIu64 "}\n", vcpu->elapsed_ns);
	fflush(stdout);
}

/* Waits for the VM's @vcpus to end, and reports them. */
static void vm_finish(const struct plan *plan, const struct vm *vm, struct vcpu *vcpus)
{
	int64_t vm_exits = 0;

	for (long i = 0; i < plan->vcpus; i++) {
		pthread_join(vcpus[i].thread, NULL);
		vcpus[i].exits = vcpu_exits_read(plan->kvm, vcpus[i].fd);
		vm_exits += vcpus[i].exits;
	}
	if (vcpus[0].exits == UNKNOWN_COUNT)
		vm_exits = vm_exits_read(vm->debugfs_folder);
	for (long i = 0; i < plan->vcpus; i++)
		vcpu_report(&vcpus[i], vm_exits);
}

static void stop_if(bool condition)
{
	if (condition)
		raise(SIGSTOP);
}

static void run_round(const struct plan *plan, long round)
{
	const long nr_vcpus = plan->vms * plan->vcpus;
	struct vcpu *vcpus = calloc((size_t)nr_vcpus, sizeof(*vcpus));
	struct vm *vms = calloc((size_t)plan->vms, sizeof(*vms));

	if (!vcpus || !vms)
		err(1, "calloc");
	for (long i = 0; i < plan->vms; i++)
		vms[i] = vm_create(plan);
	for (long i = 0; i < nr_vcpus; i++) {
		vcpus[i].plan = plan;
		vcpus[i].vm_number = round * plan->vms + i / plan->vcpus;
		vcpu_create(&vcpus[i], &vms[i / plan->vcpus], i % plan->vcpus);
	}

	stop_if(plan->hold && !round);
	for (long i = 0; i < nr_vcpus; i++)
		start_thread(&vcpus[i].thread, run_to_end, &vcpus[i]);
	for (long i = 0; i < plan->vms; i++)
		vm_finish(plan, &vms[i], &vcpus[i * plan->vcpus]);
	stop_if(plan->linger);

	for (long i = 0; i < nr_vcpus; i++) {
		munmap(vcpus[i].run, sizeof(*vcpus[i].run));
		close(vcpus[i].fd);
	}
	for (long i = 0; i < plan->vms; i++) {
		if (vms[i].debugfs_folder >= 0)
			close(vms[i].debugfs_folder);
		close(vms[i].fd);
		munmap(vms[i].memory, memory_size(plan));
	}
	free(vcpus);
	free(vms);
}

static void parse_options(struct plan *plan, int argc, char *const *argv)
{
	long ignored;
	const struct {
		const char *name;
		int has_arg;
		long *value;
	} specs[] = {
		{ "loops", required_argument, &plan->loops },
		{ "vcpus", required_argument, &plan->vcpus },
		{ "stride", required_argument, &plan->stride },
		{ "vms", required_argument, &plan->vms },
		{ "rounds", required_argument, &plan->rounds },
		{ "delay", required_argument, &plan->delay_us },
		{ "delay-every", required_argument, &plan->delay_every },
		{ "hop", required_argument, &plan->hop },
		{ "hold", no_argument, &plan->hold },
		{ "hold-early", no_argument, &plan->hold_early },
		{ "linger", no_argument, &plan->linger },
		{ "name", required_argument, &ignored },
		{ "id", required_argument, &ignored },
	};
	struct option options[ARRAY_SIZE(specs) + 1] = {};
	int code;

	for (int i = 0; i < (int)ARRAY_SIZE(specs); i++)
		options[i] = (struct option){ specs[i].name, specs[i].has_arg, NULL, i };
	while ((code = getopt_long_only(argc, argv, "", options, NULL)) != -1) {
		if (code == '?')
			exit(2);
		*specs[code].value = optarg ? strtol(optarg, NULL, 10) : 1;
	}
	if (argc - optind > MAX_KINDS || plan->vcpus < 1 || plan->vms < 1 || plan->delay_every < 1)
		errx(2, "too many kinds, or a count below 1");
	plan->kind_names = &argv[optind];
}

/* Returns how many arguments are left. /proc still shows them all. */
static int cut_at_dashes(char **argv)
{
	int argc = 0;

	while (argv[argc] && strcmp(argv[argc], "--") != 0)
		argc++;
	argv[argc] = NULL;
	return argc;
}

int main(int argc, char **argv)
{
	struct plan plan = {
		.loops = 1000, .vcpus = 1, .stride = 1, .vms = 1, .rounds = 1, .delay_every = 1
	};

	parse_options(&plan, cut_at_dashes(argv), argv);
	stop_if(plan.hold_early);
	plan.kvm = checked(open("/dev/kvm", O_RDWR | O_CLOEXEC), "/dev/kvm");
	for (long round = 0; round < plan.rounds; round++)
		run_round(&plan, round);
	return 0;
}
