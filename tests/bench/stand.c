// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "tests/bench/stand.h"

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
#include "src/collector/path.h"
#include "src/collector/requirements.h"
#include "src/host/process.h"

/* Last, as it uses what the others declare. */
#include "raw.skel.h"

enum { MORE_THAN_THE_CACHES = 128 * MIB };

static struct finding unattached_open(struct programs *programs, const struct backend *backend)
{
	programs->raw = raw_bpf__open();
	if (!programs->raw)
		return requirements_explain(-errno);
	programs_adopt(programs, programs->raw);
	return MET;
}

static void unattached_close(struct programs *programs)
{
	raw_bpf__destroy(programs->raw);
}

/* The product's two paths are left out of the link, so nothing here is able to attach. */
const struct attach_path path_classic = {};
const struct attach_path path_raw = {
	.name = "unattached",
	.open = unattached_open,
	.close = unattached_close,
};

/* Scattered, as slots are. */
static uint32_t serial_of(uint32_t vcpu)
{
	return (1 << 15) + vcpu * 10127 % MAX_VCPUS + 1;
}

static int add_vcpu(const struct stand *stand, uint32_t vcpu)
{
	const int map = bpf_map__fd(collector_programs(stand->collector)->vcpus);
	const uint32_t vm = vcpu / stand->vcpus_per_vm;
	const uint32_t serial = serial_of(vcpu);
	const struct vcpu_identity identity = {
		.address = 0xffff888100000000 + vcpu * UINT64_C(0x2400),
		.first_seen_ns = monotonic_ns(),
		.vm_key = 0xffffc90000000000 + vm * UINT64_C(0xb000),
		.vm_life = 1,
		.process = stand->vms[vm],
		.vcpu_id = vcpu % stand->vcpus_per_vm,
		.is_measured = true,
	};

	if (bpf_map_update_elem(map, &serial, &identity, BPF_NOEXIST))
		return fail_errno("add a vCPU");
	return 0;
}

int stand_start_vm(struct stand *stand, uint32_t vm)
{
	const uint32_t end = MIN((vm + 1) * stand->vcpus_per_vm, stand->nr_vcpus);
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
	stand->vms[vm] = process.id;
	for (uint32_t vcpu = vm * stand->vcpus_per_vm; vcpu < end && !err; vcpu++)
		err = add_vcpu(stand, vcpu);
	return err;
}

void stand_end_vm(struct stand *stand, uint32_t vm)
{
	const pid_t pid = (pid_t)stand->vms[vm].pid;

	if (!pid)
		return;
	kill(pid, SIGKILL);
	waitpid(pid, NULL, 0);
	stand->vms[vm].pid = 0;
}

int stand_start(struct stand *stand)
{
	const struct backend *backend = arch_native()->backends[0];
	static struct event unhooked;
	const struct plan plan = {
		.backend = backend,
		.exits = &unhooked,
		.events = { &unhooked },
		.nr_events = 1,
		.path = &path_raw,
		.max_rows = stand->max_rows,
	};
	const uint32_t nr_vms = howmany(stand->nr_vcpus, stand->vcpus_per_vm);
	int err;

	unhooked = *backend->events[0];
	memset(unhooked.hooks, 0, sizeof(unhooked.hooks));
	stand->vms = calloc(nr_vms, sizeof(*stand->vms));
	if (!stand->vms)
		return fail_no_memory();
	stand->nr_vms = nr_vms;
	err = collector_new(&plan, &stand->collector);
	for (uint32_t vm = 0; vm < nr_vms && !err; vm++)
		err = stand_start_vm(stand, vm);
	return err;
}

void stand_free(struct stand *stand)
{
	for (uint32_t vm = 0; vm < stand->nr_vms; vm++)
		stand_end_vm(stand, vm);
	free(stand->vms);
	collector_free(stand->collector);
}

/* A bell some three octaves wide, higher up for each reason, and a thin tail of ten octaves. */
static uint64_t random_latency_ns(uint32_t reason)
{
	const double bell = 2 * (drand48() + drand48());
	const double tail = drand48() < 0.02 ? 10 * drand48() : 0;

	return (uint64_t)(300 * exp2(reason / 2.0 + bell + tail));
}

/* As row_create() in BPF. Returns NULL if it fails. */
static struct row_counters *row_of(const struct stand *stand, uint32_t vcpu, uint32_t reason)
{
	const struct programs *programs = collector_programs(stand->collector);
	const struct row_key key = {
		.pid = stand->vms[vcpu / stand->vcpus_per_vm].pid,
		.vcpu_id = vcpu % stand->vcpus_per_vm,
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

int stand_add_exits(struct stand *stand, uint32_t vcpu, uint32_t reason, struct sums *expected)
{
	const struct control *control = collector_programs(stand->collector)->control;
	struct row_counters *row = row_of(stand, vcpu, reason);
	bool is_occupied[NR_BUCKETS] = {};

	if (!row)
		return fail_errno("create a row");
	for (long left = 15 + lrand48() % 120; left; left--) {
		const uint64_t ns = random_latency_ns(reason);

		row_counters_add(row, ns, &control->bucket_table);
		expected->samples++;
		expected->total_ns += ns;
		stand->nr_occupied += !is_occupied[bucket_of(ns)];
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
