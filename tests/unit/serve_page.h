/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* For the tests that fill a ledger and read its page as a scraper does. */
#pragma once

#include "tests/unit/support.h"

#include "src/commands/serve/metrics.h"

#define WEB "vm=\"web-1\",pid=\"4711\",vm_id=\"1\""
#define DB "vm=\"db\",pid=\"900\",vm_id=\"2\""
#define TWIN "vm=\"web-1\",pid=\"4711\",vm_id=\"3\""

static struct ledger ledger;
static const char *page;

static inline int ledger_teardown(void **state)
{
	ledger_free(&ledger);
	return scene_teardown(state);
}

#define ledger_test(test) cmocka_unit_test_setup_teardown(test, scene_setup, ledger_teardown)

/* These two take over @stats. */
static inline void add_to(struct snapshot *snapshot, struct vm *vm, uint64_t key,
			  struct stats stats)
{
	const struct row row = { .vm = vm, .vcpu = ALL_VCPUS, .reason = key, .stats = stats };

	assert_int_equal(snapshot_add_row(snapshot, &row), 0);
	stats_free(&stats);
}

static inline void add(struct scene *scene, struct vm *vm, uint64_t key, struct stats stats)
{
	add_to(&scene->snapshot, vm, key, stats);
}

static inline void stand(struct scene *scene, struct standing standing)
{
	assert_int_equal(standings_add(&scene->snapshot.standings, &standing), 0);
}

/* Books the snapshots, empties them, and renders the page. */
static inline void scrape_events(struct scene *scene, struct snapshot *news, size_t nr_events,
				 uint32_t nr_bounds)
{
	struct exposition out;

	ledger.spec = &scene->spec;
	assert_int_equal(ledger_add(&ledger, news, nr_events), 0);
	for (size_t i = 0; i < nr_events; i++) {
		const struct event *event = news[i].event;

		snapshot_free(&news[i]);
		news[i].event = event;
	}

	exposition_init(&out, capture_begin(), nr_bounds);
	metrics_expose(&out, &ledger, &scene->output);
	page = capture_end();
}

static inline void scrape(struct scene *scene)
{
	scrape_events(scene, &scene->snapshot, 1, DEFAULT_BOUNDS);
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
