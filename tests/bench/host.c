// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * What a report costs the host, in CPU time and in memory. The collector, the view and the output
 * are the product's, on the host of fake_host.h.
 *
 *   bench-host [HOST [REPORT]]    by their names in the tables below
 *
 * A time is the least of several rounds, each of which starts with cold caches.
 */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "src/base/file.h"
#include "src/base/log.h"
#include "src/base/macros.h"
#include "src/output/output.h"
#include "tests/bench/fake_host.h"

enum {
	VCPUS_PER_VM = 20,
	NR_ROUNDS = 8,
	/* Stepping by a prime takes the rows in no plain order, as guests create them. */
	ROW_STEP = 7919,
};

static const struct host {
	const char *name;
	uint32_t nr_vcpus;
	uint32_t max_rows;
} hosts[] = {
	{ "small", 204, 4096 },
	{ "medium", 400, 400 * NR_REASONS },
	/* The same rows, in the map that 640 CPUs get by default. */
	{ "roomy", 400, 640 * 128 },
	{ "large", 4096, 4096 * NR_REASONS },
};

static const struct report {
	const char *name;
	const struct format *format;
	const char *count_label; /* what comes before each count in the output */
	enum grouping grouping;
	bool is_cumulative;
	bool is_mostly_idle; /* in each round but the first, another tenth of the rows has exits */
} reports[] = {
	{ "text", &format_text, "Total Samples:", BY_NOTHING, false, false },
	{ "idle", &format_text, "Total Samples:", BY_NOTHING, false, true },
	{ "cumulative", &format_text, "Total Samples:", BY_NOTHING, true, false },
	{ "vm-text", &format_text, "Total Samples:", BY_VM, false, false },
	{ "vcpu-json", &format_json, "\"samples\":", BY_VCPU, false, false },
	{ "vcpu-cumul", &format_json, "\"samples\":", BY_VCPU, true, false },
};

struct bench {
	const struct host *host;
	const struct report *report;
	struct fake_host fake_host;
	struct view_spec spec;
	struct output output;
	struct interval interval;
	struct sums (*expected)[NR_REASONS]; /* for each group of the view */
	uint64_t best_ns;
	uint64_t peak_bytes;
};

static uint32_t group_of(const struct bench *bench, uint32_t vcpu)
{
	if (bench->report->grouping == BY_NOTHING)
		return 0;
	return bench->report->grouping == BY_VM ? vcpu - vcpu % VCPUS_PER_VM : vcpu;
}

static size_t expected_size(const struct bench *bench)
{
	return bench->host->nr_vcpus * sizeof(*bench->expected);
}

static int run_guests(struct bench *bench, int round)
{
	const uint64_t nr_rows = (uint64_t)bench->host->nr_vcpus * NR_REASONS;
	int err = 0;

	if (!bench->report->is_cumulative)
		memset(bench->expected, 0, expected_size(bench));
	for (uint64_t i = 0; i < nr_rows && !err; i++) {
		const uint32_t vcpu = (uint32_t)(i * ROW_STEP % nr_rows / NR_REASONS);
		const uint32_t reason = i * ROW_STEP % NR_REASONS;

		if (round == 1 || !bench->report->is_mostly_idle || drand48() < 0.1)
			err = fake_host_add_exits(&bench->fake_host, vcpu, reason,
						  &bench->expected[group_of(bench, vcpu)][reason]);
	}
	return err;
}

static int reset_peak_memory(void)
{
	const int fd = open("/proc/self/clear_refs", O_WRONLY);
	const int err = fd < 0 || write(fd, "5", 1) != 1 ? fail_errno("reset the peak RSS") : 0;

	if (fd >= 0)
		close(fd);
	return err;
}

static uint32_t first_vcpu_of(const struct bench *bench, const struct group *group)
{
	uint32_t vm = 0;

	while (group->vm && vm < bench->fake_host.nr_vms - 1 &&
	       (pid_t)bench->fake_host.vms[vm].pid != group->vm->pid)
		vm++;
	return vm * VCPUS_PER_VM + group->vcpu;
}

static int check_view(const struct bench *bench, const struct view *view)
{
	uint64_t samples = 0;

	for (const struct group *group = view->groups; group < view->groups + view->nr_groups;
	     group++) {
		const struct sums *expected = bench->expected[first_vcpu_of(bench, group)];

		for (const struct line *line = group->lines; line < group->lines + group->nr_lines;
		     line++)
			if (line->reason.code >= NR_REASONS ||
			    line->stats->samples != expected[line->reason.code].samples ||
			    line->stats->total_ns != expected[line->reason.code].total_ns)
				return fail(-EBADMSG, "%s is miscounted", line->reason.name);
	}
	for (uint32_t row = 0; row < bench->host->nr_vcpus * NR_REASONS; row++)
		samples += bench->expected[row / NR_REASONS][row % NR_REASONS].samples;
	if (view->samples != samples)
		return fail(-EBADMSG, "%" PRIu64 " exits went in, and %" PRIu64 " came out",
			    samples, view->samples);
	return 0;
}

/* Prints the view once more, to where it can be read back. */
static int check_output(const struct bench *bench, const struct view *view)
{
	const char *label = bench->report->count_label;
	struct output output = bench->output;
	uint64_t samples = 0;
	char piece[4096];
	int err;

	output.stream = tmpfile();
	if (!output.stream)
		return fail_errno("create a temporary file");
	err = output.format->report(&output, view) ?: stream_flush(output.stream);
	rewind(output.stream);
	while (fscanf(output.stream, "%4095[^,]%*c", piece) == 1)
		if (strstr(piece, label))
			samples += strtoull(strstr(piece, label) + strlen(label), NULL, 10);
	fclose(output.stream);
	if (!err && samples != view->samples)
		return fail(-EBADMSG, "the output has %" PRIu64 " of %" PRIu64 " exits", samples,
			    view->samples);
	return err;
}

/* The steps of the live command's report, with the clock stopped for the checks. */
static int time_report(struct bench *bench, bool is_last)
{
	uint64_t spent_ns = -cpu_ns();
	struct view view = {};
	uint64_t peak_bytes;
	struct interval next = {};
	int err = collector_read(bench->fake_host.collector, &next);

	err = err ?: interval_merge(&bench->interval, &next);
	err = err ?: view_build(&view, &bench->interval, 0, &bench->spec);
	err = err ?: bench->output.format->report(&bench->output, &view);
	err = err ?: stream_flush(bench->output.stream);
	spent_ns += cpu_ns();

	peak_bytes = number_after("VmHWM:", "/proc/self/status") * KIB - expected_size(bench) -
		     programs_mapped_bytes(collector_programs(bench->fake_host.collector));
	bench->peak_bytes = MAX(bench->peak_bytes, peak_bytes);
	err = err ?: check_view(bench, &view);
	if (!err && is_last)
		err = check_output(bench, &view);

	spent_ns -= cpu_ns();
	view_free(&view);
	if (!bench->report->is_cumulative)
		interval_free(&bench->interval);
	spent_ns += cpu_ns();
	bench->best_ns = MIN(bench->best_ns, spent_ns);
	return err;
}

/* Older kernels only estimate memlock. One that is less than the rows alone cannot be right. */
static int read_kernel_memory(const struct bench *bench, uint64_t *bytes)
{
	const struct bpf_object *object =
		*collector_programs(bench->fake_host.collector)->skeleton->obj;

	*bytes = 0;
	for (struct bpf_map *map = NULL; (map = bpf_object__next_map(object, map));) {
		char path[64];

		snprintf(path, sizeof(path), "/proc/self/fdinfo/%d", bpf_map__fd(map));
		*bytes += number_after("memlock:", path);
	}
	if (*bytes < bench->host->max_rows * sizeof(struct row_counters))
		return fail(-ERANGE, "this kernel's memlock is less than its maps hold");
	return 0;
}

static int print_result(const struct bench *bench, uint64_t held_bytes)
{
	const double vcpus = bench->host->nr_vcpus;
	const double rows = vcpus * NR_REASONS;
	uint64_t kernel_bytes;
	const int err = read_kernel_memory(bench, &kernel_bytes);
	const double kernel = (double)kernel_bytes;
	const double held = (double)held_bytes;
	const double peak = (double)bench->peak_bytes;

	if (err)
		return err;
	printf("%-7s %5.0f %-10s %7.1f %7.1f %6.0f", bench->host->name, vcpus, bench->report->name,
	       (double)bench->fake_host.nr_occupied / rows / NR_ROUNDS,
	       (double)bench->best_ns / NSEC_PER_MSEC, (double)bench->best_ns / rows);
	printf(" %7.1f %6.1f %6.1f %6.1f", kernel / MIB, held / MIB, peak / MIB,
	       (kernel + peak) / MIB);
	printf(" %7.1f %6.1f %6.1f %6.1f\n", kernel / vcpus / KIB, held / vcpus / KIB,
	       peak / vcpus / KIB, (kernel + peak) / vcpus / KIB);
	return stream_flush(stdout);
}

static bool is_empty(const struct bpf_map *map)
{
	struct row_key largest_key;

	return bpf_map_get_next_key(bpf_map__fd(map), NULL, &largest_key) == -ENOENT;
}

static int check_ending(struct bench *bench)
{
	const struct programs *programs = collector_programs(bench->fake_host.collector);
	int err;

	for (uint32_t vm = 0; vm < bench->fake_host.nr_vms; vm++)
		fake_host_end_vm(&bench->fake_host, vm);
	interval_free(&bench->interval);
	err = collector_read(bench->fake_host.collector, &bench->interval);
	if (!err && !(is_empty(programs->rows) && is_empty(programs->vcpus)))
		return fail(-EBADMSG, "VMs that have ended are still in the maps");
	return err;
}

static int measure(struct bench *bench)
{
	const uint64_t heap_before = heap_bytes();
	int err;

	bench->fake_host.view = &bench->spec;
	err = fake_host_start(&bench->fake_host);
	for (int round = 1; round <= NR_ROUNDS && !err; round++) {
		err = run_guests(bench, round) ?: flush_caches() ?: reset_peak_memory();
		err = err ?: time_report(bench, round == NR_ROUNDS);
	}
	err = err ?: print_result(bench, heap_bytes() - heap_before);
	err = err ?: check_ending(bench);
	interval_free(&bench->interval);
	fake_host_free(&bench->fake_host);
	return err;
}

static int run(const struct host *host, const struct report *report)
{
	struct bench bench = {
		.host = host,
		.report = report,
		.fake_host = { .nr_vcpus = host->nr_vcpus,
			       .vcpus_per_vm = VCPUS_PER_VM,
			       .max_rows = host->max_rows },
		.spec = { .grouping = report->grouping, .sort_key = sort_keys },
		.output.format = report->format,
		.output.stream = fopen("/dev/null", "w"),
		.output.is_periodic = true,
		.expected = calloc(host->nr_vcpus, sizeof(*bench.expected)),
		.best_ns = NEVER,
	};
	int err = bench.expected && bench.output.stream ? 0 : fail_no_memory();

	/* Or a part of it might not be resident, and we would take too much off the peak. */
	if (!err)
		explicit_bzero(bench.expected, expected_size(&bench));
	err = err ?: measure(&bench);
	if (bench.output.stream)
		fclose(bench.output.stream);
	free(bench.expected);
	return err;
}

/* Each case has a process of its own, so that it inherits no heap. */
static bool run_in_child(const struct host *host, const struct report *report)
{
	const pid_t pid = fork();
	int status;

	if (!pid)
		_exit(run(host, report) ? EXIT_FAILURE : EXIT_SUCCESS);
	return pid > 0 && waitpid(pid, &status, 0) == pid && !status;
}

int main(int argc, char **argv)
{
	int nr_run = 0;

	printf("%32s %14s %28s %28s\n", "", "ms of CPU", "MiB", "KiB per vCPU");
	printf("%-7s %5s %-10s %7s %7s %6s", "host", "vCPUs", "report", "buckets", "report",
	       "ns/row");
	for (int i = 0; i < 2; i++)
		printf(" %7s %6s %6s %6s", "kernel", "held", "peak", "both");
	putchar('\n');
	fflush(stdout);

	for (const struct report *report = reports; report < reports + ARRAY_SIZE(reports);
	     report++) {
		for (const struct host *host = hosts; host < hosts + ARRAY_SIZE(hosts); host++) {
			if ((argc > 1 && strcmp(argv[1], host->name) != 0) ||
			    (argc > 2 && strcmp(argv[2], report->name) != 0))
				continue;
			if (!run_in_child(host, report))
				return EXIT_FAILURE;
			nr_run++;
		}
	}
	if (!nr_run)
		return fail(EXIT_FAILURE, "there is no such host or report; run with no arguments");
	printf("\nheld: the heap between reports. peak: the RSS in a report, less the maps. both: kernel + peak.\n");
	return EXIT_SUCCESS;
}
