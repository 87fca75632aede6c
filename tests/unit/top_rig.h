/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the tests of "top" share: its state, and a source of intervals of one second. */
#pragma once

#include "tests/unit/support.h"

#include <inttypes.h>

#include "src/commands/top/state.h"

#define ESC "\x1b"

/* The places of the events in struct measured. Only a test that asks for it has the second. */
enum { EXITS, KEYED };

static struct {
	struct fixture *fixture;
	struct options options;
	struct measured measured;
	struct interval interval; /* under way */
	struct log_buffer log;
	struct state state;
	uint64_t step;
} rig;

/* For a test that has changed the options or what is measured. */
static inline void rig_restart(void)
{
	state_free(&rig.state);
	assert_int_equal(state_init(&rig.state, &rig.options, &rig.measured, &rig.log), 0);
}

static int rig_setup(void **state)
{
	fixture_setup(state);
	memset(&rig, 0, sizeof(rig));
	rig.fixture = *state;
	rig.options.view.sort_key = sort_keys;
	rig.measured = (struct measured){ .events = { &vmx_exits }, .nr_events = 1 };
	rig.measured.metadata.arch = arch_find("x86");
	rig.measured.metadata.backend = *rig.measured.metadata.arch->backends;
	rig.measured.metadata.interval_ns = NSEC_PER_SEC;
	rig_restart();
	return 0;
}

static int rig_teardown(void **state)
{
	state_free(&rig.state);
	options_free(&rig.options);
	rig.interval.nr_events = rig.measured.nr_events;
	interval_free(&rig.interval);
	return fixture_teardown(state);
}

/* Its names are the test's own. Port 0x3f8 has a description, and a read of port 1 is a halt. */
static const struct named_range rig_devices[] = { { 0x3f8, 8, "serial" } };
static const struct reason_name rig_reads[] = { { "wait", 1, .is_idle = true } };
static const struct event rig_ports = {
	.name = "ioport",
	.heading = "IO Port Access",
	.kind = EVENT_IOPORT,
	STYLES([ACCESS_READ] = { .suffix = ":R", .names = REASON_TABLE(rig_reads) },
	       [ACCESS_WRITE] = { .suffix = ":W", .ranges = RANGE_TABLE(rig_devices) }),
};

static inline void rig_add_ports(void)
{
	rig.measured.events[rig.measured.nr_events++] = &rig_ports;
	rig_restart();
}

#define WRITE(port) key_with(ACCESS_WRITE, port)

#define rig_test(test) cmocka_unit_test_setup_teardown(test, rig_setup, rig_teardown)

/* @samples of @ns each. */
static inline void count_event(size_t event, struct vm *vm, uint32_t vcpu, uint64_t reason,
			       uint64_t samples, uint64_t ns)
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

	assert_int_equal(snapshot_add_row(&rig.interval.snapshots[event], &row), 0);
}

#define count(...) count_event(EXITS, __VA_ARGS__)

static inline void add_status(struct vcpu_status status)
{
	assert_int_equal(statuses_add(&rig.interval.statuses, &status), 0);
}

static inline void stick(struct vm *vm, uint32_t vcpu, uint64_t seconds)
{
	add_status((struct vcpu_status){ vm, vcpu, .stalled_ns = seconds * NSEC_PER_SEC,
					 .stuck_in = reason_decode(&vmx_exits, VMX_IO) });
}

static inline void pause_vm(struct vm *vm, uint64_t seconds)
{
	add_status((struct vcpu_status){ vm, ALL_VCPUS, .stalled_ns = seconds * NSEC_PER_SEC });
}

static inline void end_interval(void)
{
	for (size_t i = 0; i < rig.measured.nr_events; i++)
		interval_snapshot_of(&rig.interval, rig.measured.events[i]);
	rig.interval.duration_ns = NSEC_PER_SEC;
	assert_int_equal(state_add_interval(&rig.state, &rig.interval, ++rig.step), 0);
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
	count(rig.fixture->web, 0, VMX_CPUID, 100, 1000);
	count(rig.fixture->web, 1, VMX_CPUID, 200, 2000);
	count(rig.fixture->web, 1, VMX_HLT, 10, 50000);
	count(rig.fixture->db, 0, VMX_IO, 40, 90000);
	end_interval();
}

/* Each entry's name, samples and stall, with the cursor's marked. */
static inline const char *listing(void)
{
	const struct table *table = &rig.state.table;
	FILE *stream = capture_begin();

	for (size_t i = 0; i < table->nr_entries; i++)
		fprintf(stream, "%s%s%s %" PRIu64 "%s%s", i ? ", " : "",
			i == state_cursor(&rig.state) ? ">" : "", table->entries[i].name,
			table->entries[i].stats.samples, table->entries[i].stall ? " " : "",
			table->entries[i].stall ?: "");
	return capture_end();
}

#define assert_after(keys, expected) (press_all(keys), assert_string_equal(listing(), expected))

/* What the heat map has in each of its last three columns, or "?". */
static inline const char *heat(void)
{
	FILE *stream = capture_begin();
	struct heatmap map;

	assert_int_equal(heatmap_init(&map, 3), 0);
	figures_plot(&rig.state.figures, rig.state.spec.event, &rig.state.spec.focus,
		     table_omits_idle(&rig.state.spec), &map);
	heatmap_fit(&map, 1);
	for (size_t i = 0; i < map.nr_columns; i++) {
		if (map.columns[i].is_unknown)
			fputs(" ?", stream);
		else
			fprintf(stream, " %g", map.nr_rows ? heatmap_samples(&map, i, 0) : 0);
	}
	heatmap_free(&map);
	return capture_end() + 1;
}
