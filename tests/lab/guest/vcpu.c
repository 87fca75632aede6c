// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "tests/lab/guest/vcpu.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tests/lab/guest/monitor.h"

enum { ANSWER = 0x5a }; /* each byte that the guest reads from a device */

/* It overshoots less than a sleep does. */
static void spin_until(uint64_t end_ns)
{
	while (monotonic_ns() < end_ns && !monitor_has_quit())
		continue;
}

/* Steps through the range by a prime, so that each run has the same delays, in no plain order. */
static long delay_us_of(const struct plan *plan, long nr_pios)
{
	if (plan->max_delay_us <= plan->delay_us)
		return plan->delay_us;
	return plan->delay_us + nr_pios * 7919 % (plan->max_delay_us - plan->delay_us + 1);
}

static void delay(struct vcpu *vcpu)
{
	const struct plan *plan = vcpu->plan;
	uint64_t start_ns, end_ns;

	if (!plan->delay_us || ++vcpu->nr_pios % plan->delay_every)
		return;
	start_ns = monotonic_ns();
	end_ns = start_ns + (uint64_t)delay_us_of(plan, vcpu->nr_pios) * NSEC_PER_USEC;
	if (plan->delay_sleeps)
		monitor_sleep_until(end_ns);
	else
		spin_until(end_ns);
	vcpu->vmm_ns += monotonic_ns() - start_ns;
}

static void handle_port(struct vcpu *vcpu)
{
	struct kvm_run *run = vcpu->run;

	if (run->io.direction == KVM_EXIT_IO_IN)
		memset((uint8_t *)run + run->io.data_offset, ANSWER, run->io.size);
	if (run->io.port == DELAY_PORT)
		delay(vcpu);
	if (run->io.port == DELAY_PORT && vcpu->plan->parks)
		must_ioctl(vcpu->fd, KVM_SET_MP_STATE,
			   &(struct kvm_mp_state){ KVM_MP_STATE_INIT_RECEIVED });
	vcpu->has_ended = run->io.port == END_PORT;
}

/* The ring is the VM's. vCPUs that race here only fill it sooner, since nobody reads it. */
static void drop_coalesced_writes(const struct vcpu *vcpu)
{
	const size_t offset = (size_t)getpagesize() * KVM_COALESCED_MMIO_PAGE_OFFSET;
	struct kvm_coalesced_mmio_ring *ring =
		(struct kvm_coalesced_mmio_ring *)((uint8_t *)vcpu->run + offset);

	ring->first = ring->last;
}

static void handle_mmio(struct vcpu *vcpu)
{
	struct kvm_run *run = vcpu->run;

	if (!run->mmio.is_write)
		memset(run->mmio.data, ANSWER, sizeof(run->mmio.data));
	if (run->mmio.phys_addr == DELAY_ADDRESS)
		delay(vcpu);
	if (run->mmio.phys_addr >= SCATTER_ADDRESS)
		drop_coalesced_writes(vcpu);
	vcpu->has_ended = run->mmio.phys_addr == END_ADDRESS;
}

static void handle_exit(struct vcpu *vcpu)
{
	const uint32_t reason = vcpu->run->exit_reason;

	if (reason == KVM_EXIT_IO)
		handle_port(vcpu);
	else if (reason == KVM_EXIT_MMIO)
		handle_mmio(vcpu);
	else if (reason != KVM_EXIT_HLT && reason != KVM_EXIT_PAPR_HCALL)
		errx(1, "unexpected exit %" PRIu32, reason);
	vcpu->returns[reason]++;
}

/* KVM has completed any pending I/O by now, so this is where a vCPU can stop. */
static void handle_interruption(struct vcpu *vcpu)
{
	vcpu->nr_interrupted++;
	vcpu->paused_ns += monitor_obey(vcpu);
	vcpu->has_ended = monitor_has_quit();
}

static void run_until_hop(struct vcpu *vcpu)
{
	long returns_left = vcpu->plan->hop ?: INT64_MAX;

	vcpu->tid = gettid();
	while (!vcpu->has_ended && returns_left--) {
		if (platform.before_run)
			platform.before_run(vcpu->fd, vcpu->run);
		if (!ioctl(vcpu->fd, KVM_RUN, 0))
			handle_exit(vcpu);
		else if (errno == EINTR)
			handle_interruption(vcpu);
		else if (errno != EAGAIN)
			err(1, "KVM_RUN");
	}
}

/* How long this thread has waited for a CPU. Another pid namespace's /proc cannot tell. */
static int64_t run_delay_read(void)
{
	const int fd = open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
	char text[80] = "";
	const char *second_field;

	if (fd < 0)
		return UNKNOWN_COUNT;
	checked((int)read(fd, text, sizeof(text) - 1), "schedstat");
	close(fd);
	second_field = strchr(text, ' ');
	return second_field ? strtoll(second_field, NULL, 10) : UNKNOWN_COUNT;
}

static void *run_after_hop(void *argument)
{
	struct vcpu *vcpu = argument;

	run_until_hop(vcpu);
	count_add(&vcpu->run_delay_ns, run_delay_read());
	return NULL;
}

static void *run_to_end(void *argument)
{
	struct vcpu *vcpu = argument;
	const int64_t earlier_delay_ns = run_delay_read();
	const uint64_t start_ns = monotonic_ns();

	vcpu->run_delay_ns = UNKNOWN_COUNT;
	for (run_until_hop(vcpu); !vcpu->has_ended;) {
		pthread_t next;

		start_thread(&next, run_after_hop, vcpu);
		pthread_join(next, NULL);
	}
	vcpu->elapsed_ns = monotonic_ns() - start_ns;
	if (earlier_delay_ns != UNKNOWN_COUNT)
		count_add(&vcpu->run_delay_ns, run_delay_read() - earlier_delay_ns);
	return NULL;
}

void vcpu_start(struct vcpu *vcpu)
{
	start_thread(&vcpu->thread, run_to_end, vcpu);
}

void vcpu_join(const struct vcpu *vcpu)
{
	pthread_join(vcpu->thread, NULL);
}
