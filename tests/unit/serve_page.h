/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* For the tests that fill a registry and read its page as a scraper does. */
#pragma once

#include "tests/unit/support.h"

#include "src/commands/serve/registry.h"

#define WEB "vm=\"web-1\",pid=\"4711\",vm_id=\"1\""
#define DB "vm=\"db\",pid=\"900\",vm_id=\"2\""
#define TWIN "vm=\"web-1\",pid=\"4711\",vm_id=\"3\""

static struct registry registry;
static const char *page;

static inline int registry_teardown(void **state)
{
	registry_free(&registry);
	return fixture_teardown(state);
}

#define registry_test(test) cmocka_unit_test_setup_teardown(test, fixture_setup, registry_teardown)

/* These two take over @stats. */
static inline void add_to(struct snapshot *snapshot, struct vm *vm, uint64_t key,
			  struct stats stats)
{
	const struct row row = { .vm = vm, .vcpu = ALL_VCPUS, .reason = key, .stats = stats };

	assert_int_equal(snapshot_add_row(snapshot, &row), 0);
	stats_free(&stats);
}

static inline void add(struct fixture *fixture, struct vm *vm, uint64_t key, struct stats stats)
{
	add_to(fixture->snapshot, vm, key, stats);
}

static inline void add_status(struct fixture *fixture, struct vcpu_status status)
{
	assert_int_equal(statuses_add(&fixture->interval.statuses, &status), 0);
}

/* Adds the fixture's interval to the registry, empties it, and renders the page. */
static inline void scrape_with_bounds(struct fixture *fixture, uint32_t nr_bounds)
{
	struct interval *interval = &fixture->interval;
	struct interval next = {};
	struct exposition out;

	registry.spec = &fixture->spec;
	assert_int_equal(registry_add(&registry, interval), 0);
	for (size_t i = 0; i < interval->nr_events; i++)
		interval_snapshot_of(&next, interval->snapshots[i].event);
	interval_free(interval);
	*interval = next;

	exposition_init(&out, capture_begin(), nr_bounds);
	metrics_expose(&out, &registry, &fixture->output);
	page = capture_end();
}

static inline void scrape(struct fixture *fixture)
{
	scrape_with_bounds(fixture, DEFAULT_BOUNDS);
}

static inline size_t count_of(const char *text)
{
	size_t count = 0;

	for (const char *found = page; (found = strstr(found, text)); found++)
		count++;
	return count;
}

#define assert_line(line) assert_int_equal(count_of("\nkvmstat_" line "\n"), 1)

/* Of the values of the series that start with @prefix. Seconds come as nanoseconds. */
static inline uint64_t sum_of(const char *prefix)
{
	uint64_t sum = 0;

	for (const char *line = page; (line = strstr(line, prefix)); line++) {
		char *end;
		const uint64_t whole = strtoull(strstr(line, "} ") + 2, &end, 10);

		sum += *end == '.' ? whole * NSEC_PER_SEC + strtoull(end + 1, NULL, 10) : whole;
	}
	return sum;
}
