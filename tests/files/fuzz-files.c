// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* For libFuzzer. FUZZ_READER names the reader: each has its own corpus, and sees no other's magic. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "src/base/clock.h"
#include "src/commands/commands.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The size picks the options, so that they vary with the input and take none of it. */
static void choose_options(struct options *options, size_t size)
{
	static const char *const events[] = { "vmexit", "vmexit,mmio,ioport,msr", "hcall" };

	options->view.grouping = size % 3;
	options->output.format = formats[size / 3 % 3];
	options->output.shows_histograms = options->output.shows_percentiles = true;
	options->output.shows_names = true;
	options->schedule.interval_ns = size / 9 % 2 ? NSEC_PER_SEC : 0;
	options->schedule.count = options->schedule.interval_ns ? 100 : 0;
	options->source.max_rows = size / 18 % 2 ? 4 : 0;
	if (size / 36 % 2)
		option_apply(&option_event, options, events[size / 72 % 3]);
}

/* These read what "report" passes over: every thread's samples, their names, and the build ids. */
static void run_dialect(char *path, size_t size)
{
	char *const words[] = { "kvmstat-bpf", "kvm", "--host",
				"-i",	       path,  size % 4 ? "report" : "buildid-list",
				NULL };

	command_kvm.run_words(words);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const bool is_perfs = size >= 8 &&
			      (!memcmp(data, "PERFILE2", 8) || !memcmp(data, "2ELIFREP", 8));
	struct options options = options_default();
	char path[32];
	int fd;

	if (is_perfs != !strcmp(getenv("FUZZ_READER") ?: "", "perf"))
		return -1;
	fd = memfd_create("input", 0);
	options.output.stream = fopen("/dev/null", "w");
	if (fd < 0 || !options.output.stream || write(fd, data, size) != (ssize_t)size)
		abort();
	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	options_add_file(&options, path);
	choose_options(&options, size);
	command_run("report", &options);
	if (is_perfs)
		run_dialect(path, size);
	fclose(options.output.stream);
	options_free(&options);
	close(fd);
	return 0;
}
