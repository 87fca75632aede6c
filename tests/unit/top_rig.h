/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the tests of "top" share: its state, and a source of intervals of one second. */
#pragma once

#include "tests/unit/support.h"

#include "src/commands/top/state.h"

static struct {
	struct scene *scene; /* its snapshot is the interval under way */
	struct log_book log;
	struct state state;
	uint64_t tick;
} rig;

static int rig_setup(void **state)
{
	scene_setup(state);
	rig.scene = *state;
	rig.log = (struct log_book){};
	rig.tick = 0;
	return state_init(&rig.state, &rig.scene->spec, &rig.log);
}

static int rig_teardown(void **state)
{
	state_free(&rig.state);
	return scene_teardown(state);
}

#define rig_test(test) cmocka_unit_test_setup_teardown(test, rig_setup, rig_teardown)

/* @samples exits of @ns each. */
static inline void count(struct vm *vm, uint32_t vcpu, uint32_t reason, uint64_t samples,
			 uint64_t ns)
{
	struct bin bin = { .bucket = bucket_of(ns), .samples = samples };
	const struct row row = {
		.vm = vm,
		.vcpu = vcpu,
		.reason = reason,
		.stats = { .samples = samples,
			   .min_ns = ns,
			   .max_ns = ns,
			   .histogram = { .bins = &bin, .nr_bins = 1 },
			   .total_ns = (unsigned __int128)samples * ns },
	};

	assert_int_equal(snapshot_add_row(&rig.scene->snapshot, &row), 0);
}

static inline void end_interval(void)
{
	struct snapshot *interval = &rig.scene->snapshot;

	interval->event = interval->event ?: &vmx_exits;
	interval->duration_ns = NSEC_PER_SEC;
	assert_int_equal(state_add_interval(&rig.state, interval, ++rig.tick), 0);
}

static inline void press(int key)
{
	assert_int_equal(state_press(&rig.state, key), 0);
}

static inline void press_all(const char *keys)
{
	while (*keys)
		press((uint8_t)*keys++);
}

/* web-1 has the most exits, and db the slowest. */
static inline void count_two_vms(void)
{
	count(rig.scene->web, 0, VMX_CPUID, 100, 1000);
	count(rig.scene->web, 1, VMX_CPUID, 200, 2000);
	count(rig.scene->web, 1, VMX_HLT, 10, 50000);
	count(rig.scene->db, 0, VMX_IO, 40, 90000);
	end_interval();
}
