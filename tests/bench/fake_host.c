// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "tests/bench/fake_host.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <malloc.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "src/base/file.h"
#include "src/base/log.h"
#include "src/collector/programs.h"
#include "src/collector/requirements.h"
#include "src/host/process.h"

/* Last, as it uses what the others declare. */
#include "raw.skel.h"

enum { MORE_THAN_THE_CACHES = 128 * MIB };

static struct check_result unattached_open(struct programs *programs, const struct backend *backend,
					   bool is_extended)
{
	return programs_open(programs, raw_bpf) ? MET : requirements_explain(-errno);
}

static struct vcpu_probe unattached_probe(const struct programs *programs,
					  const struct known_vcpu *vcpu)
{
	return (struct vcpu_probe){};
}

/* The product's attach modes are left out of the link, so nothing here is able to attach. */
const struct attach_mode attach_classic = { .name = "classic" };
const struct attach_mode attach_raw = { .name = "unattached",
					.open = unattached_open,
					.probe_vcpu = unattached_probe };

/* Scattered, as slots are. */
static uint32_t serial_of(uint32_t vcpu)
{
	return (1 << 15) + vcpu * 10127 % MAX_VCPUS + 1;
}

static int add_vcpu(const struct fake_host *fake_host, uint32_t vcpu)
{
	const int map = bpf_map__fd(collector_programs(fake_host->collector)->vcpus);
	const uint32_t vm = vcpu / fake_host->vcpus_per_vm;
	const uint32_t serial = serial_of(vcpu);
	const struct vcpu_identity identity = {
		.address = 0xffff888100000000 + vcpu * UINT64_C(0x2400),
		.first_seen_ns = monotonic_ns(),
		.vm_key = 0xffffc90000000000 + vm * UINT64_C(0xb000),
		.vm_generation = 1,
		.process = fake_host->vms[vm],
		.vcpu_id = vcpu % fake_host->vcpus_per_vm,
		.is_measured = true,
	};

	if (bpf_map_update_elem(map, &serial, &identity, BPF_NOEXIST))
		return fail_errno("add a vCPU");
	return 0;
}

int fake_host_start_vm(struct fake_host *fake_host, uint32_t vm)
{
	const uint32_t end = MIN((vm + 1) * fake_host->vcpus_per_vm, fake_host->nr_vcpus);
	const pid_t pid = fork();
	struct process process;
	int err;

	if (pid < 0)
		return fail_errno("start a process");
	if (!pid) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		pause();
		_exit(0);
	}
	err = process_find(pid, &process);
	fake_host->vms[vm] = process.id;
	for (uint32_t vcpu = vm * fake_host->vcpus_per_vm; vcpu < end && !err; vcpu++)
		err = add_vcpu(fake_host, vcpu);
	return err;
}

void fake_host_end_vm(struct fake_host *fake_host, uint32_t vm)
{
	const pid_t pid = (pid_t)fake_host->vms[vm].pid;

	if (!pid)
		return;
	kill(pid, SIGKILL);
	waitpid(pid, NULL, 0);
	fake_host->vms[vm].pid = 0;
}

int fake_host_start(struct fake_host *fake_host)
{
	const struct backend *backend = arch_native()->backends[0];
	static struct event unhooked;
	const struct plan plan = {
		.backend = backend,
		.exits = &unhooked,
		.events = { &unhooked },
		.nr_events = 1,
		.source = { .attach_mode = attach_raw.name, .max_rows = fake_host->max_rows },
		.view = fake_host->view,
		.bucket_step = fake_host->bucket_step,
	};
	const uint32_t nr_vms = howmany(fake_host->nr_vcpus, fake_host->vcpus_per_vm);
	int err;

	unhooked = *backend->events[0];
	memset(unhooked.hooks, 0, sizeof(unhooked.hooks));
	fake_host->vms = calloc(nr_vms, sizeof(*fake_host->vms));
	if (!fake_host->vms)
		return fail_no_memory();
	fake_host->nr_vms = nr_vms;
	err = collector_new(&plan, &fake_host->collector);
	for (uint32_t vm = 0; vm < nr_vms && !err; vm++)
		err = fake_host_start_vm(fake_host, vm);
	return err;
}

void fake_host_free(struct fake_host *fake_host)
{
	for (uint32_t vm = 0; vm < fake_host->nr_vms; vm++)
		fake_host_end_vm(fake_host, vm);
	free(fake_host->vms);
	collector_free(fake_host->collector);
}

/* A bell some three octaves wide, higher up for each reason, and a thin tail of ten octaves. */
static uint64_t random_latency_ns(uint32_t reason)
{
	const double bell = 2 * (drand48() + drand48());
	const double tail = drand48() < 0.02 ? 10 * drand48() : 0;

	return (uint64_t)(300 * exp2(reason / 2.0 + bell + tail));
}

/* As row_create() in BPF. Returns NULL if it fails. */
static struct row_counters *row_of(const struct fake_host *fake_host, uint32_t vcpu,
				   uint32_t reason)
{
	const struct programs *programs = collector_programs(fake_host->collector);
	const struct row_key key = {
		.pid = fake_host->vms[vcpu / fake_host->vcpus_per_vm].pid,
		.vcpu_id = vcpu % fake_host->vcpus_per_vm,
		.id = { .key = reason, .serial = serial_of(vcpu) },
	};
	const int rows = bpf_map__fd(programs->rows);
	uint32_t index;

	if (!bpf_map_lookup_elem(rows, &key, &index))
		return &programs->counters[index];
	if (bpf_map_lookup_and_delete_elem(bpf_map__fd(programs->free_rows[POOL_EXITS]), NULL,
					   &index) ||
	    bpf_map_update_elem(rows, &key, &index, BPF_NOEXIST))
		return NULL;
	programs->control->nr_free_rows[POOL_EXITS]--;
	programs->counters[index].id = key.id;
	programs->counters[index].min_ns = NO_MIN_NS;
	return &programs->counters[index];
}

int fake_host_add_exits(struct fake_host *fake_host, uint32_t vcpu, uint32_t reason,
			struct sums *expected)
{
	const struct control *control = collector_programs(fake_host->collector)->control;
	struct row_counters *row = row_of(fake_host, vcpu, reason);
	bool is_occupied[NR_BUCKETS] = {};

	if (!row)
		return fail_errno("create a row");
	for (long left = 15 + lrand48() % 120; left; left--) {
		const uint64_t ns = random_latency_ns(reason);

		row_counters_add(row, ns, &control->bucket_table);
		expected->samples++;
		expected->total_ns += ns;
		fake_host->nr_occupied += !is_occupied[bucket_of(ns)];
		is_occupied[bucket_of(ns)] = true;
	}
	return 0;
}

int flush_caches(void)
{
	volatile char *bytes = mmap(NULL, MORE_THAN_THE_CACHES, PROT_READ | PROT_WRITE,
				    MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	if (bytes == MAP_FAILED)
		return fail_errno("map memory");
	for (size_t i = 0; i < MORE_THAN_THE_CACHES; i += 64)
		bytes[i]++;
	munmap((void *)bytes, MORE_THAN_THE_CACHES);
	return 0;
}

uint64_t number_after(const char *label, const char *path)
{
	char text[8192];
	const char *found = file_read(text, sizeof(text), "%s", path) > 0 ? strstr(text, label) :
									    NULL;

	return found ? strtoull(found + strlen(label), NULL, 10) : 0;
}

uint64_t heap_bytes(void)
{
	const struct mallinfo2 heap = mallinfo2();

	return heap.uordblks + heap.hblkhd;
}
