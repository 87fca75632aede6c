// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * A VMM with a guest whose exits are known exactly. Each vCPU runs a loop that makes the exits of
 * every KIND given, and ends on one more write, which no entry follows.
 *
 *   guest [OPTIONS] KIND... [-- ARG...]
 *
 * Each ARG is ignored, like -name. A KIND makes one exit, unless it lists more. These are x86's,
 * and the top of another architecture's file says what it has:
 *
 *   cpuid          leaf 0
 *   leaves         CPUID leaf 1, leaf 7 with index 1, and leaf 0x80000000
 *   pio, pio-in    writes or reads a byte at port 0x10
 *   ports          writes port 0x1000 + the loop's number in the first 2,000 loops, and then 0x3f8
 *   msr            reads 0x1b, APIC_BASE
 *   msr-write      writes 0 to 0x17a, MCG_STATUS
 *   mmio           writes 0xd0000000
 *   mmio-read      reads 0x10000000
 *   mmio-rmw       reads and writes 0xd0000020: one exit, which returns to the VMM twice
 *   unemulated     reads it with an instruction that KVM cannot emulate, so the VMM fails
 *   doorbell       writes 0xd0001000, an ioeventfd of length 0
 *   scatter        writes 0xe0000000 + 4 * TURN, which is coalesced; it wraps after 2^26 turns
 *   fault-write    writes the untouched page at 0x40000000 + TURN * --fault-step
 *   fault-read     reads the one at 0x80000000 + TURN * --fault-step
 *   hypercall      KVM's number 1, VAPIC_POLL_IRQ
 *   hv-hypercall   Hyper-V's code 8, NOTIFY_LONG_SPIN_WAIT, as a fast call
 *   exception      #UD, vector 6
 *   debug          #DB, vector 1
 *   invd, wbinvd   the instructions of those names
 *   hlt            returns to the VMM; with --irqchip, it sleeps for good
 *   nap            writes the APIC's timer at 0xfee00380, halts, and writes its EOI at 0xfee000b0
 *   ipi            with --irqchip: sends itself an IPI at 0xfee00300, and writes its EOI
 *   fetch          calls the next of 16,384 pages at 0x20000000, which exits if KVM splits them
 *   nested         on AMD: vmrun, then a nested guest's cpuid and vmmcall
 *   fpu            saves and restores the x87 environment, with no exit
 *   spin           stays in the guest; under Bochs for good, unless --irqchip turns interrupts on
 *
 * TURN counts the loops from 0, and for vCPU i from i * --loops. The last write goes to port 0xff,
 * or to 0x10000080 where there are no ports. The first touch of the guest's code and of its stack
 * adds a few faults, at low addresses. Under QEMU, a few naps write their EOI twice.
 *
 *   --loops N         per vCPU (1000); 0 is as good as endless
 *   --vcpus N         per VM (1)
 *   --stride N        vCPU i has the id i * N (1)
 *   --vms N           side by side in this process (1)
 *   --rounds N        create, run and destroy the VMs this often (1)
 *   --delay US        the VMM takes this long over a pio, pio-in or mmio-read...
 *   --delay-up-to US  ...or any time from that up to this...
 *   --delay-every N   ...on every Nth one (1)...
 *   --delay-sleeps    ...and sleeps meanwhile, where it would spin
 *   --fault-step N    bytes from one fault to the next (65536, so 32 to a region of 2 MiB)
 *   --late US         another thread serves those faults this late, through userfaultfd
 *   --irqchip         x86: KVM has the APIC, and interrupts are on, so that KVM waits for a late
 *                     page in an artificial halt. "nap" implies it.
 *   --nap US          from setting a nap's timer to its interrupt (1000)
 *   --halt-poll NS    the VM's limit for halt polling; 0 turns it off. KVM gets there by doubling
 *                     halt_poll_ns_grow_start, a parameter of its module, once for each nap.
 *   --hop N           each vCPU moves to a new thread after N returns to the VMM
 *   --hold            stop, until SIGCONT, before the first entry
 *   --hold-early      the same, before there is a VM
 *   --linger          the same, before the VMs are destroyed
 *   --outlive         sleep for good once they are
 *   --park            x86, with --irqchip: after a pio, each vCPU waits for good, as after INIT
 *   --log-dirty       KVM logs the dirty pages of the guest's main memory
 *   --statistics      also print all of KVM's statistics, as its descriptors give them
 *   -name X, --id X   ignored; they are there to be found
 *
 * SIGUSR1 pauses the vCPUs as a monitor does, and SIGUSR2 resumes them. SIGHUP ends the run early.
 *
 * It prints a JSON object for each vCPU:
 *
 *   loops                        as the guest counted them
 *   exits, vm_exits              all its exits and all its VM's, as KVM counted them
 *   elapsed_ns                   from its first entry to its last exit
 *   vmm_ns, late_ns, paused_ns   what --delay, --late and pauses really took
 *   run_delay_ns                 its wait for a host CPU, as the scheduler counted it
 *   halt_poll_ns, halt_wait_ns   as KVM counted them
 *   returns                      of KVM_RUN: a count for each exit reason's number, and "eintr"
 *   statistics, vm_statistics    with --statistics: for each name, its "type" and "value"
 *
 * What the kernel does not give is null. Before Linux 5.14, that is halt_wait_ns, and KVM's other
 * counts for a vCPU which is one of several.
 */
#include <err.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/lab/guest/monitor.h"
#include "tests/lab/guest/vm.h"

static void count_print(const char *name, int64_t count)
{
	if (count == UNKNOWN_COUNT)
		printf(",\"%s\":null", name);
	else
		printf(",\"%s\":%" PRId64, name, count);
}

static void returns_print(const struct vcpu *vcpu)
{
	printf(",\"returns\":{");
	for (int reason = 0; reason < NR_EXIT_REASONS; reason++)
		if (vcpu->returns[reason])
			printf("\"%d\":%" PRIu64 ",", reason, vcpu->returns[reason]);
	printf("\"eintr\":%" PRIu64 "}", vcpu->nr_interrupted);
}

static void vcpu_report(const struct vm *vm, const struct vcpu *vcpu, long vm_number,
			int64_t vm_exits)
{
	printf("{\"pid\":%d,\"vm\":%ld,\"vcpu\":%ld,\"loops\":%" PRIu64, getpid(), vm_number,
	       vcpu->id, vcpu_loops_done(vcpu->fd));
	count_print("exits", vcpu->counts.exits);
	count_print("vm_exits", vm_exits);
	count_print("elapsed_ns", (int64_t)vcpu->elapsed_ns);
	count_print("vmm_ns", (int64_t)vcpu->vmm_ns);
	count_print("late_ns", (int64_t)vcpu->pager.late_ns);
	count_print("paused_ns", (int64_t)vcpu->paused_ns);
	count_print("run_delay_ns", vcpu->run_delay_ns);
	count_print("halt_poll_ns", vcpu->counts.halt_poll_ns);
	count_print("halt_wait_ns", vcpu->counts.halt_wait_ns);
	returns_print(vcpu);
	if (vm->plan->prints_statistics) {
		statistics_print("statistics", vcpu->fd);
		statistics_print("vm_statistics", vm->fd);
	}
	printf("}\n");
	fflush(stdout);
}

/* Waits for the VM's vCPUs to end, and reports them. */
static void vm_finish(const struct vm *vm, long vm_number)
{
	const struct plan *plan = vm->plan;
	struct vcpu *vcpus = vm->vcpus;
	int64_t vm_exits = 0;

	for (long i = 0; i < plan->vcpus; i++) {
		vcpu_join(&vcpus[i]);
		if (plan->late_us)
			pager_stop(&vcpus[i].pager);
		vcpus[i].counts = vcpu_counts_read(vm->kvm, vcpus[i].fd);
		vm_exits += vcpus[i].counts.exits;
	}
	if (vcpus[0].counts.exits == UNKNOWN_COUNT) {
		const struct counts sum = vm_counts_read(vm->debugfs_folder);

		vm_exits = sum.exits;
		if (plan->vcpus == 1)
			vcpus[0].counts = sum;
	}
	for (long i = 0; i < plan->vcpus; i++)
		vcpu_report(vm, &vcpus[i], vm_number, vm_exits);
}

static void stop_if(bool condition)
{
	if (condition)
		raise(SIGSTOP);
}

static void run_round(const struct plan *plan, int kvm, long round)
{
	const long nr_vcpus = plan->vms * plan->vcpus;
	struct vcpu *vcpus = calloc((size_t)nr_vcpus, sizeof(*vcpus));
	struct vm *vms = calloc((size_t)plan->vms, sizeof(*vms));

	if (!vcpus || !vms)
		err(1, "calloc");
	for (long i = 0; i < plan->vms; i++)
		vms[i] = vm_create(plan, kvm, &vcpus[i * plan->vcpus]);
	for (long i = 0; i < plan->vms; i++)
		vm_add_vcpus(&vms[i]);

	stop_if(plan->hold && !round);
	for (long i = 0; i < nr_vcpus; i++)
		vcpu_start(&vcpus[i]);
	monitor_attach(vcpus, nr_vcpus);
	for (long i = 0; i < plan->vms; i++)
		vm_finish(&vms[i], round * plan->vms + i);
	monitor_detach();
	stop_if(plan->linger);

	for (long i = 0; i < plan->vms; i++)
		vm_destroy(&vms[i]);
	free(vcpus);
	free(vms);
}

int main(int argc, char **argv)
{
	const struct plan plan = plan_parse(argv);
	int kvm;

	monitor_init();
	stop_if(plan.hold_early);
	kvm = checked(open("/dev/kvm", O_RDWR | O_CLOEXEC), "/dev/kvm");
	for (long round = 0; round < plan.rounds && !monitor_has_quit(); round++)
		run_round(&plan, kvm, round);
	while (plan.outlives)
		pause();
	return 0;
}
