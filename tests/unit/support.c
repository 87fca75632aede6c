// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "tests/unit/support.h"

#include <math.h>
#include <sys/param.h>

static uint64_t random_state;

static struct {
	FILE *stream;
	FILE *real_stderr;
	char *text;
	size_t length;
} capture;

void check_near(double actual, double expected, double tolerance, const char *file, int line)
{
	char message[128];

	if (fabs(actual - expected) <= tolerance)
		return;
	snprintf(message, sizeof(message), "%.17g is not within %g of %.17g", actual, tolerance,
		 expected);
	_assert_true(false, message, file, line);
}

void random_seed(uint64_t seed)
{
	random_state = seed;
}

/* SplitMix64: unlike rand(), it is the same with every libc. */
uint64_t random_next(void)
{
	uint64_t mixed = random_state += 0x9e3779b97f4a7c15;

	mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
	mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
	return mixed ^ mixed >> 31;
}

uint64_t random_between(uint64_t low, uint64_t high)
{
	return low + random_next() % (high - low + 1);
}

uint64_t random_latency_ns(uint64_t low_ns, uint64_t high_ns)
{
	const uint64_t octaves = (uint64_t)(__builtin_clzll(low_ns) - __builtin_clzll(high_ns));
	const uint64_t shift = random_between(0, octaves);
	const uint64_t top_ns = MAX(high_ns >> shift, low_ns);

	return random_between(MAX(top_ns / 2, low_ns), top_ns);
}

void count_sample(struct row_counters *row, uint64_t ns)
{
	static struct bucket_table table;

	if (!table.buckets[1])
		bucket_table_fill(&table);
	row_counters_add(row, ns, &table);
}

struct stats stats_of(const uint64_t *samples_ns, size_t nr_samples)
{
	struct row_counters row = EMPTY_ROW;
	struct row_baseline baseline = {};
	struct stats stats = {};
	struct row_delta delta;

	for (size_t i = 0; i < nr_samples; i++)
		count_sample(&row, samples_ns[i]);
	assert_int_equal(row_delta_take(&baseline, &row, &delta), 0);
	assert_int_equal(stats_add(&stats, &delta.stats), 0);
	row_baseline_free(&baseline);
	return stats;
}

void add_row(struct snapshot *snapshot, struct vm *vm, uint32_t vcpu, uint64_t reason,
	     struct stats stats)
{
	struct row row = { .vm = vm, .vcpu = vcpu, .reason = reason, .stats = stats };

	assert_int_equal(snapshot_add_row(snapshot, &row), 0);
	stats_free(&stats);
}

const struct event *event_of(const char *arch, const char *name)
{
	const struct event *event = event_find(arch_find(arch)->backends[0], name);

	assert_non_null(event);
	return event;
}

void add_range(struct id_list *list, uint32_t first, uint32_t last)
{
	assert_int_equal(id_list_add(list, (struct id_range){ first, last }), 0);
}

void add_name(struct name_list *list, const char *name)
{
	assert_int_equal(name_list_add(list, name), 0);
}

FILE *capture_begin(void)
{
	free(capture.text);
	capture.text = NULL;
	capture.stream = open_memstream(&capture.text, &capture.length);
	assert_non_null(capture.stream);
	return capture.stream;
}

const char *capture_end(void)
{
	assert_int_equal(fclose(capture.stream), 0);
	return capture.text;
}

/* The stream, not the descriptor, so that a sanitizer's report still shows. */
void capture_stderr_begin(void)
{
	capture.real_stderr = stderr;
	stderr = capture_begin();
}

const char *capture_stderr_end(void)
{
	stderr = capture.real_stderr;
	return capture_end();
}

int fixture_setup(void **state)
{
	static struct fixture fixture;

	fixture = (struct fixture){
		.web = vm_new(1, 4711, "web-1"),
		.db = vm_new(2, 900, "db"),
		.twin = vm_new(3, 4711, "web-1"),
		.interval.start_ns = 1767323040678 * NSEC_PER_MSEC,
		.interval.end_ns = 1767323045678 * NSEC_PER_MSEC,
		.interval.duration_ns = 5 * NSEC_PER_SEC,
		.spec.sort_key = sort_keys,
	};
	fixture.snapshot = interval_snapshot_of(&fixture.interval, &vmx_exits);
	*state = &fixture;

	/* Not UTC, so that local time and UTC cannot pass for each other. */
	setenv("TZ", "IST-5:30", true);
	tzset();
	return fixture.web && fixture.db && fixture.twin ? 0 : -1;
}

int fixture_teardown(void **state)
{
	struct fixture *fixture = *state;

	view_free(&fixture->view);
	selection_free(&fixture->spec.selection);
	interval_free(&fixture->interval);
	vm_put(fixture->web);
	vm_put(fixture->db);
	vm_put(fixture->twin);
	/* Or a reference too many would still be reachable, and pass for no leak. */
	*fixture = (struct fixture){};
	return 0;
}

void fixture_add_exits(struct fixture *fixture)
{
	add_row(fixture->snapshot, fixture->web, 2, VMX_HLT, STATS(94000));
	add_row(fixture->snapshot, fixture->web, 2, VMX_CPUID, STATS(1000, 2000, 3000));
}

static struct stats repeated(struct stats stats, uint32_t times)
{
	stats.samples *= times;
	stats.total_ns *= times;
	stats.squares *= times;
	for (size_t i = 0; i < stats.histogram.nr_bins; i++)
		stats.histogram.bins[i].samples *= times;
	return stats;
}

void fixture_add_ages(struct fixture *fixture)
{
	for (uint32_t vcpu = 0; vcpu < 2; vcpu++)
		add_row(fixture->snapshot, fixture->web, vcpu, VMX_HLT,
			repeated(STATS(50 * NSEC_PER_SEC, 70 * NSEC_PER_SEC), 100000000));
	add_row(fixture->snapshot, fixture->web, 0, VMX_IO,
		repeated(STATS(60 * NSEC_PER_SEC), 100000000));
}

void fixture_add_vm(struct fixture *fixture, const char *name)
{
	struct vm *vm = vm_new(4, 7, name);

	assert_non_null(vm);
	add_row(fixture->snapshot, vm, 0, VMX_CPUID, STATS(1000));
	vm_put(vm);
}

const struct view *fixture_view(struct fixture *fixture)
{
	view_free(&fixture->view);
	assert_int_equal(view_build(&fixture->view, &fixture->interval, 0, &fixture->spec), 0);
	return &fixture->view;
}

const char *fixture_report(struct fixture *fixture, const struct format *format)
{
	fixture->output.format = format;
	fixture->output.stream = capture_begin();
	assert_int_equal(format->report(&fixture->output, fixture_view(fixture)), 0);
	return capture_end();
}

const char *list_with_names(const struct format *format, const struct vm_names *names)
{
	struct vm_process processes[] = {
		{ .pid = 900, .nr_vms = 1, .nr_vcpus = 2, .names.name = "db" },
		{ .pid = 4194304, .nr_vms = 3, .nr_vcpus = 288, .names = *names },
	};
	const struct vm_list list = { .processes = processes, .nr_processes = 2 };
	const struct output output = { .format = format, .stream = capture_begin() };

	assert_int_equal(format->list(&output, &list), 0);
	return capture_end();
}

const char *list_with_name(const struct format *format, const char *name)
{
	struct vm_names names = {};

	snprintf(names.name, sizeof(names.name), "%s", name);
	return list_with_names(format, &names);
}
