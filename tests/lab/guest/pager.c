// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "tests/lab/guest/pager.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "src/base/macros.h"
#include "tests/lab/guest/guest.h"
#include "tests/lab/guest/monitor.h"

static void serve(struct pager *pager, uint64_t page)
{
	static _Alignas(LARGEST_PAGE_SIZE) uint8_t zeros[LARGEST_PAGE_SIZE];
	const uint64_t start_ns = monotonic_ns();
	struct uffdio_copy copy = {
		.dst = page,
		.src = (uintptr_t)zeros,
		.len = (uint64_t)getpagesize(),
		.mode = UFFDIO_COPY_MODE_DONTWAKE,
	};
	struct uffdio_range range = { copy.dst, copy.len };

	monitor_sleep_until(start_ns + (uint64_t)pager->plan->late_us * NSEC_PER_USEC);
	must_ioctl(pager->faults, UFFDIO_COPY, &copy);
	/* Before the vCPU wakes, since it may take our CPU. */
	pager->late_ns += monotonic_ns() - start_ns;
	must_ioctl(pager->faults, UFFDIO_WAKE, &range);
}

static void *serve_until_stopped(void *argument)
{
	struct pager *pager = argument;
	struct pollfd sources[] = { { pager->stop, POLLIN, 0 }, { pager->faults, POLLIN, 0 } };
	struct uffd_msg message;

	while (checked(poll(sources, ARRAY_SIZE(sources), -1), "poll") && !sources[0].revents) {
		/* A signal to the vCPU takes its fault back. */
		if (read(pager->faults, &message, sizeof(message)) > 0)
			serve(pager, message.arg.pagefault.address);
		else if (errno != EAGAIN)
			err(1, "userfaultfd");
	}
	return NULL;
}

static void watch(const struct pager *pager, const uint8_t *start)
{
	struct uffdio_register area = {
		.range = { (uintptr_t)start,
			   (uint64_t)(pager->plan->loops * pager->plan->fault_step) },
		.mode = UFFDIO_REGISTER_MODE_MISSING,
	};

	must_ioctl(pager->faults, UFFDIO_REGISTER, &area);
}

void pager_start(struct pager *pager, const struct plan *plan, const uint8_t *writes)
{
	struct uffdio_api api = { .api = UFFD_API };

	pager->plan = plan;
	pager->stop = checked(eventfd(0, EFD_CLOEXEC), "eventfd");
	pager->faults = checked((int)syscall(SYS_userfaultfd, O_CLOEXEC | O_NONBLOCK),
				"--late needs root, for userfaultfd");
	must_ioctl(pager->faults, UFFDIO_API, &api);
	watch(pager, writes);
	watch(pager, writes + FAULT_AREA_SIZE);
	start_thread(&pager->thread, serve_until_stopped, pager);
}

void pager_stop(const struct pager *pager)
{
	checked(eventfd_write(pager->stop, 1), "eventfd");
	pthread_join(pager->thread, NULL);
	close(pager->faults);
	close(pager->stop);
}
