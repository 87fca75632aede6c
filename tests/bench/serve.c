// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * What "serve" costs the host: the product's exporter and HTTP server, on the host of fake_host.h,
 * scraped over loopback. The client's work is not counted.
 *
 *   bench-serve [CASE]    by its name in the table below
 */
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "src/base/file.h"
#include "src/base/log.h"
#include "src/base/macros.h"
#include "src/commands/serve/http.h"
#include "src/record/rolling.h"
#include "tests/bench/fake_host.h"

enum {
	NR_TIMED_SCRAPES = 15,
	NR_LASTING_SCRAPES = 10000,
	SCRAPES_PER_LINE = 1000,
	SCRAPES_PER_NEW_VM = 5,
	NR_RECORDED = 3,
	SECONDS_PER_RECORDED = 10,
};

struct bench {
	struct fake_host fake_host;
	struct exporter exporter;
	struct http *http;
	union address address;
	uint64_t now_ns; /* as the server is told it, so that each scrape is rendered anew */
	struct sums expected;
	FILE *page; /* the last answer; a file, so that it is no part of our memory */
	uint64_t spent_ns;
	bool asks_for_gzip;
};

struct bench_case {
	const char *name;
	int (*measure)(struct bench *bench);
	uint32_t nr_vcpus;
	uint32_t vcpus_per_vm;
	enum grouping grouping;
	bool is_slow; /* it runs only if it is named */
};

static int poll_server(struct bench *bench)
{
	int err;

	bench->spent_ns -= cpu_ns();
	err = http_poll(bench->http, bench->now_ns);
	bench->spent_ns += cpu_ns();
	return err;
}

static int receive(struct bench *bench, int fd)
{
	static char piece[256 * KIB];
	ssize_t size = -1;
	int err = 0;

	rewind(bench->page);
	while (size && !err) {
		err = poll_server(bench);
		while ((size = recv(fd, piece, sizeof(piece), MSG_DONTWAIT)) > 0)
			fwrite(piece, 1, (size_t)size, bench->page);
		if (size < 0 && errno != EAGAIN)
			return fail_errno("read the answer");
	}
	err = err ?: stream_flush(bench->page);
	if (!err && ftruncate(fileno(bench->page), ftell(bench->page)))
		return fail_errno("keep the answer");
	return err;
}

static int scrape(struct bench *bench)
{
	const char *request = bench->asks_for_gzip ?
				      "GET /metrics HTTP/1.1\r\nAccept-Encoding: gzip\r\n\r\n" :
				      "GET /metrics HTTP/1.1\r\n\r\n";
	const int fd = socket(AF_INET, SOCK_STREAM, 0);
	int err;

	if (fd < 0)
		return fail_errno("make a socket");
	bench->now_ns += PAGE_LIFE_NS;
	bench->spent_ns = 0;
	if (connect(fd, &bench->address.any, sizeof(bench->address)) ||
	    write(fd, request, strlen(request)) < 0)
		err = fail_errno("ask for the metrics");
	else
		err = receive(bench, fd);
	close(fd);
	return err;
}

/* Returns how many series start with @prefix, and adds up their values. */
static size_t sum_series(FILE *page, const char *prefix, uint64_t *sum)
{
	size_t nr_series = 0;
	char line[4096];

	*sum = 0;
	rewind(page);
	while (fgets(line, sizeof(line), page)) {
		if (strncmp(line, prefix, strlen(prefix)) != 0)
			continue;
		*sum += strtoull(strrchr(line, ' ') ?: "", NULL, 10);
		nr_series++;
	}
	return nr_series;
}

static int check_sum(const struct bench *bench, const char *prefix, uint64_t expected)
{
	uint64_t sum;

	sum_series(bench->page, prefix, &sum);
	if (sum != expected)
		return fail(-EBADMSG, "%s sums to %" PRIu64 ", not %" PRIu64, prefix, sum,
			    expected);
	return 0;
}

static int run_guest(struct bench *bench, uint32_t vm)
{
	struct fake_host *fake_host = &bench->fake_host;
	const uint32_t end = MIN((vm + 1) * fake_host->vcpus_per_vm, fake_host->nr_vcpus);
	int err = 0;

	for (uint32_t vcpu = vm * fake_host->vcpus_per_vm; vcpu < end; vcpu++)
		for (uint32_t reason = 0; reason < NR_REASONS && !err; reason++)
			err = fake_host_add_exits(fake_host, vcpu, reason, &bench->expected);
	return err;
}

static int run_guests(struct bench *bench)
{
	int err = 0;

	for (uint32_t vm = 0; vm < bench->fake_host.nr_vms && !err; vm++)
		err = run_guest(bench, vm);
	return err;
}

static int compare_times(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static double ms(uint64_t ns)
{
	return (double)ns / NSEC_PER_MSEC;
}

/* Without the kernel's maps. */
static double resident_mib(const struct bench *bench)
{
	return (double)(number_after("VmRSS:", "/proc/self/status") * KIB -
			programs_mapped_bytes(collector_programs(bench->fake_host.collector))) /
	       MIB;
}

/* Before each scrape, every row has changed and the caches are cold. */
static int time_scrapes(struct bench *bench, const char *kind)
{
	uint64_t times_ns[NR_TIMED_SCRAPES];
	int err = 0;

	for (size_t i = 0; i < NR_TIMED_SCRAPES && !err; i++) {
		err = run_guests(bench) ?: flush_caches() ?: scrape(bench);
		times_ns[i] = bench->spent_ns;
	}
	if (err)
		return err;
	array_sort(times_ns, NR_TIMED_SCRAPES, compare_times);
	printf("  ms of CPU for a %s scrape of %.2f MiB: least %.1f, median %.1f, most %.1f\n",
	       kind, (double)ftell(bench->page) / MIB, ms(times_ns[0]),
	       ms(times_ns[NR_TIMED_SCRAPES / 2]), ms(times_ns[NR_TIMED_SCRAPES - 1]));
	return 0;
}

/* The first scrape, which finds the VMs, is not timed. */
static int measure_time(struct bench *bench)
{
	int err = run_guests(bench) ?: scrape(bench) ?: time_scrapes(bench, "plain");
	uint64_t sum;

	err = err ?: check_sum(bench, "kvmstat_host_exits_total", bench->expected.samples);
	err = err ?: check_sum(bench, "kvmstat_vm_exits_total", bench->expected.samples);
	if (err)
		return err;
	printf("  %zu series; %.1f MiB resident\n", sum_series(bench->page, "kvmstat_", &sum),
	       resident_mib(bench));
	bench->asks_for_gzip = true;
	return time_scrapes(bench, "gzip");
}

/* One interval of --record, in which the collector reads the maps each second. */
static int record_interval(struct bench *bench, struct rolling_recording *rolling)
{
	struct interval interval = {};
	int err = 0;

	bench->spent_ns = 0;
	for (int second = 0; second < SECONDS_PER_RECORDED && !err; second++) {
		err = run_guests(bench) ?: flush_caches();
		bench->spent_ns -= cpu_ns();
		err = err ?: collector_read(bench->fake_host.collector, &interval);
		bench->spent_ns += cpu_ns();
	}
	bench->spent_ns -= cpu_ns();
	rolling_add(rolling, &interval);
	err = err ?: exporter_add(&bench->exporter, &interval);
	interval_free(&interval);
	bench->spent_ns += cpu_ns();
	return rolling->is_failing ? -EIO : err;
}

static int measure_recording(struct bench *bench)
{
	static struct rolling_recording rolling;
	const struct part_file *part = &rolling.writer.part_file;
	char folder[] = "/tmp/bench-serve.XXXXXX";
	uint64_t least_ns = NEVER;
	int err = mkdtemp(folder) ? 0 : fail_errno("create a folder");

	err = err ?: rolling_init(&rolling, folder, UINT64_MAX, &bench->exporter.spec.selection);
	rolling.writer.metadata.arch = arch_native();
	rolling.writer.metadata.backend = collector_plan(bench->fake_host.collector)->backend;
	for (int i = 0; i < NR_RECORDED && !err; i++) {
		err = record_interval(bench, &rolling);
		least_ns = MIN(least_ns, bench->spent_ns);
	}
	if (!err)
		printf("  %d s take at least %.1f ms of CPU, and %.1f KiB of disk; %.1f MiB resident\n",
		       SECONDS_PER_RECORDED, ms(least_ns), (double)part->size / NR_RECORDED / KIB,
		       resident_mib(bench));
	unlink(part->path);
	rmdir(folder);
	rolling_free(&rolling);
	return err;
}

/* The VMs take turns to run, to end and to be replaced. */
static int measure_memory(struct bench *bench)
{
	struct fake_host *fake_host = &bench->fake_host;
	int err = run_guests(bench);

	printf("  %7s %12s %12s\n", "scrapes", "heap MiB", "resident MiB");
	for (uint32_t i = 1; i <= NR_LASTING_SCRAPES && !err; i++) {
		const uint32_t vm = i / SCRAPES_PER_NEW_VM % fake_host->nr_vms;

		err = fake_host->vms[vm].pid ? 0 : fake_host_start_vm(fake_host, vm);
		err = err ?: run_guest(bench, vm);
		if (i % SCRAPES_PER_NEW_VM == 1)
			fake_host_end_vm(fake_host, vm);
		err = err ?: scrape(bench);
		if (err || i % SCRAPES_PER_LINE)
			continue;
		printf("  %7" PRIu32 " %12.2f %12.2f\n", i, (double)heap_bytes() / MIB,
		       resident_mib(bench));
		err = check_sum(bench, "kvmstat_host_exits_total", bench->expected.samples);
		err = err ?: check_sum(bench, "kvmstat_vm_info", fake_host->nr_vms);
	}
	return err;
}

static const struct bench_case cases[] = {
	{ "small", measure_time, 200, 4, BY_VM, false },
	{ "large", measure_time, 4096, 20, BY_VM, false },
	{ "large-vcpu", measure_time, 4096, 20, BY_VCPU, false },
	{ "small-record", measure_recording, 200, 4, BY_VM, false },
	{ "large-record", measure_recording, 4096, 20, BY_VM, false },
	{ "memory", measure_memory, 200, 1, BY_VM, false },
	{ "large-memory", measure_memory, 4096, 20, BY_VM, true },
};

static int start_server(struct bench *bench)
{
	socklen_t size = sizeof(bench->address);
	int listener;

	bench->address.v4 = (struct sockaddr_in){ .sin_family = AF_INET,
						  .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	listener = listener_open(&bench->address, "loopback");
	if (listener < 0)
		return listener;
	getsockname(listener, &bench->address.any, &size);
	return http_new(listener, &bench->exporter, &bench->http);
}

static int run(const struct bench_case *what)
{
	const struct view_spec view = { .grouping = what->grouping };
	const struct view_spec by_vcpu = { .grouping = BY_VCPU };
	const bool records = what->measure == measure_recording;
	const struct output output = {};
	struct bench bench = {
		.fake_host.nr_vcpus = what->nr_vcpus,
		.fake_host.vcpus_per_vm = what->vcpus_per_vm,
		.fake_host.max_rows = what->nr_vcpus * NR_REASONS,
		.page = tmpfile(),
	};
	int err;

	if (!bench.page)
		return fail_errno("create a temporary file");
	exporter_init(&bench.exporter, &view, &output, DEFAULT_BOUNDS);
	bench.fake_host.view = records ? &by_vcpu : &bench.exporter.spec;
	bench.fake_host.bucket_step = records ? 0 : exporter_bucket_step(&bench.exporter);
	err = fake_host_start(&bench.fake_host) ?: start_server(&bench);
	if (!err) {
		printf("%s: %" PRIu32 " VMs with %" PRIu32 " vCPUs\n", what->name,
		       bench.fake_host.nr_vms, what->nr_vcpus);
		err = exporter_start(&bench.exporter, bench.fake_host.collector);
	}
	err = err ?: what->measure(&bench);
	http_free(bench.http);
	exporter_free(&bench.exporter);
	fake_host_free(&bench.fake_host);
	fclose(bench.page);
	return err;
}

int main(int argc, char **argv)
{
	int nr_run = 0;

	setlinebuf(stdout);
	for (const struct bench_case *what = cases; what < cases + ARRAY_SIZE(cases); what++) {
		int status;
		pid_t pid;

		if (argc > 1 ? strcmp(argv[1], what->name) != 0 : what->is_slow)
			continue;
		/* A process of its own, so that it inherits no heap. */
		pid = fork();
		if (!pid)
			_exit(run(what) ? EXIT_FAILURE : EXIT_SUCCESS);
		if (pid < 0 || waitpid(pid, &status, 0) != pid || status)
			return EXIT_FAILURE;
		nr_run++;
	}
	return nr_run ? EXIT_SUCCESS : fail(EXIT_FAILURE, "there is no case '%s'", argv[1]);
}
