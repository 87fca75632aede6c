// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/collector/programs.h"

#include <bpf/libbpf.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "exits.skel.h"
#include "src/base/clock.h"
#include "src/base/log.h"
#include "src/collector/requirements.h"
#include "src/host/host.h"

enum {
	MIN_DEFAULT_ROWS = 4096,
	DEFAULT_ROWS_PER_CPU = 128,
};

uint32_t programs_default_rows(void)
{
	const long cpus = sysconf(_SC_NPROCESSORS_ONLN);

	return (uint32_t)MAX(MIN_DEFAULT_ROWS, cpus * DEFAULT_ROWS_PER_CPU);
}

static int print_libbpf_log(enum libbpf_print_level level, const char *format, va_list args)
{
	return vfprintf(stderr, format, args);
}

static int aim(struct bpf_program *program, const char *tracepoint)
{
	return bpf_program__set_attach_target(program, 0, tracepoint);
}

static int load(struct exits_bpf *programs, const struct programs_config *config)
{
	int err;

	programs->rodata->config = (struct config){
		.boottime_offset_ns = host_boottime_offset_ns(),
		.tick_ns = (uint32_t)(NSEC_PER_SEC / (uint64_t)sysconf(_SC_CLK_TCK)),
		.pid_namespace = host_pid_namespace(),
		.collector_pid = (uint32_t)getpid(),
		.scope = config->scope,
		.backend = config->backend->id,
	};
	bpf_map__set_max_entries(programs->maps.rows, config->max_rows);
	bpf_map__set_max_entries(programs->maps.listed, (uint32_t)MAX(config->nr_listed, 1));
	bpf_map__set_max_entries(programs->maps.doorbell, (uint32_t)getpagesize());

	err = aim(programs->progs.kvmstat_exit, config->arch->exit_tracepoint);
	err = err ?: aim(programs->progs.kvmstat_entry, config->arch->entry_tracepoint);
	err = err ?: exits_bpf__load(programs);
	return err ? requirements_explain(config->arch, err) : 0;
}

static int list_processes(const struct exits_bpf *programs, const struct programs_config *config)
{
	const uint8_t present = 1;

	for (size_t i = 0; i < config->nr_listed; i++)
		if (bpf_map__update_elem(programs->maps.listed, &config->listed[i],
					 sizeof(*config->listed), &present, sizeof(present),
					 BPF_ANY))
			return fail_errno("pass the pids to the kernel");
	return 0;
}

static int attach(struct exits_bpf *programs)
{
	const int err = exits_bpf__attach(programs);

	if (err)
		return fail(
			err,
			"cannot attach to KVM's tracepoints (%s); see that KVM is still loaded and no security policy forbids it, or run with --verbose",
			strerror(-err));
	return 0;
}

int programs_start(const struct programs_config *config, struct exits_bpf **programs)
{
	libbpf_set_print(config->is_verbose ? print_libbpf_log : NULL);
	*programs = exits_bpf__open();
	if (!*programs)
		return fail_errno("open the BPF programs");
	return load(*programs, config) ?: list_processes(*programs, config) ?: attach(*programs);
}

/* The entry program does the counting. The other can go with the rest. */
void programs_stop(struct exits_bpf *programs)
{
	__atomic_store_n(&programs->bss->is_stopping, true, __ATOMIC_SEQ_CST);
	bpf_link__destroy(programs->links.kvmstat_entry);
	programs->links.kvmstat_entry = NULL;
}
