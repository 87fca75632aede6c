// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* It is all done in signal handlers, so that the only threads are those that tests expect. */
#include "tests/lab/guest/monitor.h"

#include <limits.h>
#include <linux/futex.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tests/lab/guest/vcpu.h"

enum order { RESUME = SIGUSR2, PAUSE = SIGUSR1, QUIT = SIGHUP };

#define KICK_SIGNAL SIGRTMIN

static _Atomic int order = RESUME;
static sigset_t order_signals;
static struct vcpu *attached;
static long nr_attached;

/* Returns when the order is no longer @seen, at @end unless that is NULL, or for no reason. */
static void order_wait(int seen, const struct timespec *end)
{
	syscall(SYS_futex, &order, FUTEX_WAIT_BITSET_PRIVATE, seen, end, NULL,
		FUTEX_BITSET_MATCH_ANY);
}

static void immediate_exit_set(const struct vcpu *vcpu, bool value)
{
	__atomic_store_n(&vcpu->run->immediate_exit, value, __ATOMIC_SEQ_CST);
}

/* The signal ends a KVM_RUN that is under way, and the flag ends the next. */
static void kick(const struct vcpu *vcpu)
{
	immediate_exit_set(vcpu, true);
	if (vcpu->tid)
		tgkill(getpid(), vcpu->tid, KICK_SIGNAL);
}

static void on_kick(int signal)
{
}

static void on_order(int signal)
{
	if (order == QUIT)
		return;
	order = signal;
	for (long i = 0; signal != RESUME && i < nr_attached; i++)
		kick(&attached[i]);
	syscall(SYS_futex, &order, FUTEX_WAKE_PRIVATE, INT_MAX);
}

static void handler_set(int signal, void (*handler)(int))
{
	const struct sigaction action = {
		.sa_handler = handler,
		.sa_mask = order_signals,
		.sa_flags = SA_RESTART,
	};

	checked(sigaction(signal, &action, NULL), "sigaction");
}

void monitor_init(void)
{
	sigemptyset(&order_signals);
	sigaddset(&order_signals, RESUME);
	sigaddset(&order_signals, PAUSE);
	sigaddset(&order_signals, QUIT);
	monitor_detach();
	handler_set(RESUME, on_order);
	handler_set(PAUSE, on_order);
	handler_set(QUIT, on_order);
	handler_set(KICK_SIGNAL, on_kick);
}

void monitor_attach(struct vcpu *vcpus, long nr_vcpus)
{
	attached = vcpus;
	nr_attached = nr_vcpus;
	/* The last round may have ended before its vCPUs saw the order. */
	if (order == PAUSE)
		on_order(PAUSE);
	pthread_sigmask(SIG_UNBLOCK, &order_signals, NULL);
}

void monitor_detach(void)
{
	pthread_sigmask(SIG_BLOCK, &order_signals, NULL);
}

uint64_t monitor_obey(struct vcpu *vcpu)
{
	uint64_t start_ns;

	/* First, so that an order which we miss below leaves its kick. */
	immediate_exit_set(vcpu, false);
	if (order != PAUSE)
		return 0;
	start_ns = monotonic_ns();
	while (order == PAUSE)
		order_wait(PAUSE, NULL);
	return monotonic_ns() - start_ns;
}

bool monitor_has_quit(void)
{
	return order == QUIT;
}

void monitor_sleep_until(uint64_t end_ns)
{
	const struct timespec end = timespec_of(end_ns);

	for (int seen = order; seen != QUIT && monotonic_ns() < end_ns; seen = order)
		order_wait(seen, &end);
}
