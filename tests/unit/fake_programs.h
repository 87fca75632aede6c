/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Programs that load nothing, on the maps of fake_maps.h. These functions take the place of the
 * product's: tests/tests.mk lets the linker take the first of two definitions.
 */
#pragma once

#include "tests/unit/fake_maps.h"

#include "src/collector/collector.h"
#include "src/host/host.h"

static struct {
	int start_error;
	uint64_t guest_ticks;
	bool is_attached;
	void (*on_probe)(void); /* runs in the middle of a read of the maps */
} fake;

static struct vcpu_probe probe_unknown(const struct programs *programs,
				       const struct known_vcpu *vcpu)
{
	if (fake.on_probe)
		fake.on_probe();
	return (struct vcpu_probe){};
}

int programs_start(struct programs *programs, struct plan *plan)
{
	static const struct attach_mode mode = { "fake", true, .probe_vcpu = probe_unknown };

	*programs = fake_programs;
	programs->mode = &mode;
	fake.is_attached = !fake.start_error;
	return fake.start_error;
}

void programs_stop(struct programs *programs)
{
	kernel.control.is_stopping = true;
}

void programs_free(struct programs *programs)
{
	fake.is_attached = false;
}

uint64_t programs_misses(const struct programs *programs, enum hook hook)
{
	return kernel.misses[hook];
}

uint64_t host_guest_ticks(void)
{
	return fake.guest_ticks;
}

struct ring_buffer *ring_buffer__new(int map_fd, ring_buffer_sample_fn sample_cb, void *ctx,
				     const struct ring_buffer_opts *opts)
{
	return (struct ring_buffer *)&fake;
}

void ring_buffer__free(struct ring_buffer *rb)
{
}

int ring_buffer__epoll_fd(const struct ring_buffer *rb)
{
	return -1;
}

/* There may always be a new vCPU. */
int ring_buffer__consume(struct ring_buffer *rb)
{
	return 1;
}

static inline void fake_programs_reset(void)
{
	memset(&kernel, 0, sizeof(kernel));
	memset(&fake, 0, sizeof(fake));
}

static inline void kernel_exit(uint32_t serial, uint32_t reason, uint64_t ns)
{
	count_sample(kernel_row(serial, reason), ns);
}

static inline uint64_t samples_in(const struct interval *interval)
{
	uint64_t samples = 0;

	for (size_t i = 0; i < interval->snapshots->nr_rows; i++)
		samples += interval->snapshots->rows[i].stats.samples;
	return samples;
}
