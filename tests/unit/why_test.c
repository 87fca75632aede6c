// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The rules, on made-up intervals of 5 s in which exits take as long as on real hardware. */
#include "tests/unit/support.h"

#include <inttypes.h>

#include "src/base/text.h"
#include "src/decode/task_names.h"
#include "src/findings/exit_kinds.h"
#include "src/findings/print.h"

enum { SECONDS = 5 };
#define US NSEC_PER_USEC
#define MS NSEC_PER_MSEC

static struct {
	struct file_metadata metadata;
	struct event tasks[NR_EVENT_KINDS]; /* "preempt" and "unmap", with names */
	struct interval interval;
	struct vm *vm;
	struct vm_facts facts;
	bool has_facts;
	uint32_t vcpu;	       /* that the next rows are for */
	enum vcpu_state stall; /* in which each vCPU is stuck, if it is */
	double threshold_percent;
	struct verdict verdict;
} host;

static int end_host(void **state)
{
	verdict_free(&host.verdict);
	interval_free(&host.interval);
	for (size_t i = 0; i < NR_EVENT_KINDS; i++)
		name_cache_free(host.tasks[i].name_cache);
	vm_put(host.vm);
	memset(&host, 0, sizeof(host));
	return 0;
}

/* With all that "why" measures. */
static void begin_host_of(const char *arch, size_t backend)
{
	end_host(NULL);
	host.metadata = (struct file_metadata){ .arch = arch_find(arch),
						.backend = arch_find(arch)->backends[backend],
						.interval_ns = SECONDS * NSEC_PER_SEC,
						.has_breakdown = true,
						.has_counters = true,
						.times_whole_exits = true };
	host.interval.duration_ns = SECONDS * NSEC_PER_SEC;
	host.facts.vm = host.vm = vm_new(1, 4711, "web-1");
	host.facts.numbers[FACT_OWN_PID] = 99;
	host.has_facts = true;
	host.threshold_percent = DEFAULT_THRESHOLD_PERCENT;
	for (const struct event *const *event = host.metadata.backend->events; *event; event++) {
		struct event *copy = &host.tasks[(*event)->kind];

		if (copy->name)
			continue;
		*copy = **event;
		copy->name_cache = name_cache_new();
		interval_snapshot_of(&host.interval, copy);
	}
}

static void begin_intel(void)
{
	begin_host_of("x86", 0);
}

static void begin_amd(void)
{
	begin_host_of("x86", 1);
}

static void keep_only_events(uint32_t kinds)
{
	size_t nr_kept = 0;

	for (size_t i = 0; i < host.interval.nr_events; i++) {
		struct snapshot snapshot = host.interval.snapshots[i];

		if (kinds & EVENT_BIT(snapshot.event->kind))
			host.interval.snapshots[nr_kept++] = snapshot;
		else
			snapshot_free(&snapshot);
	}
	host.interval.nr_events = nr_kept;
}

/* @rate samples a second of @ns each, of which @part_ns are in @part. */
static void add_samples(enum event_kind kind, uint64_t key, uint64_t rate, uint64_t ns,
			enum part part, uint64_t part_ns)
{
	const uint64_t samples = rate * SECONDS;
	struct bin bin = { bucket_of(ns), samples };
	struct row row = {
		host.vm,
		host.vcpu,
		key,
		{ samples, ns, ns, { &bin, 1, NULL }, .total_ns = (unsigned __int128)samples * ns }
	};

	if (part != PART_KVM && host.metadata.has_breakdown)
		row.stats.parts_ns[part] = (unsigned __int128)samples * part_ns;
	assert_int_equal(snapshot_add_row(interval_find(&host.interval, kind), &row), 0);
}

static uint64_t exit_code(const char *name)
{
	const struct reason_name *reason = reason_find(host.metadata.backend->events[0], name);

	assert_non_null(reason);
	return reason->code;
}

static void exits(const char *reason, uint64_t rate, uint64_t ns)
{
	add_samples(EVENT_VMEXIT, exit_code(reason), rate, ns, PART_KVM, 0);
}

/* The same exits in "vmexit" and in the event that has their key. KVM takes 1 us for each. */
static void keyed(const char *reason, enum event_kind kind, uint64_t key, uint64_t rate,
		  uint64_t vmm_ns)
{
	add_samples(EVENT_VMEXIT, exit_code(reason), rate, US + vmm_ns, PART_VMM, vmm_ns);
	add_samples(kind, key, rate, US + vmm_ns, PART_VMM, vmm_ns);
}

#define WRITE(code) key_with(ACCESS_WRITE, code)

static void faults(const char *reason, enum access access, uint64_t rate)
{
	keyed(reason, EVENT_FAULT, key_with(access, 0x200000), rate, 0);
}

/* The rest of the vCPU's time is in the guest. */
static void spend(enum budget_part part, uint64_t percent)
{
	struct vcpu_status status = { .vm = host.vm, .vcpu = host.vcpu };

	status.budget_ns[part] = percent * SECONDS * NSEC_PER_SEC / 100;
	assert_int_equal(statuses_add(&host.interval.statuses, &status), 0);
}

static void task(enum event_kind kind, const char *name, const char *description, uint64_t id,
		 uint64_t percent)
{
	struct reason reason = { .code = id, .description = description };
	const uint64_t key = hash_text(HASH_START, name) & KEY_CODE_MASK;
	const uint32_t vcpu = host.vcpu;

	snprintf(reason.name, sizeof(reason.name), "%s", name);
	name_cache_add(host.tasks[kind].name_cache, key, &reason);
	host.vcpu = kind == EVENT_UNMAP ? NO_VCPU : vcpu;
	add_samples(kind, key, 10 * percent, kind == EVENT_UNMAP ? 0 : MS, PART_KVM, 0);
	host.vcpu = vcpu;
	if (kind == EVENT_PREEMPT)
		spend(BUDGET_RUNQUEUE, percent);
}

static void counter(const char *name, uint64_t value)
{
	struct counter item = { host.vm, host.vcpu, COUNTER_CUMULATIVE, value, "" };

	snprintf(item.name, sizeof(item.name), "%s", name);
	assert_int_equal(counters_add(&host.interval.counters, &item), 0);
}

static void text_fact(enum text_fact fact, const char *text)
{
	snprintf(host.facts.texts[fact], VM_LABEL_SIZE, "%s", text);
}

static void finish_budgets(void)
{
	for (size_t i = 0; i < host.interval.statuses.nr_items; i++) {
		struct vcpu_status *status = &host.interval.statuses.items[i];

		status->state = host.stall;
		status->stalled_ns = host.stall ? 60 * NSEC_PER_SEC : 0;
		status->guest_ns = status->watched_ns = SECONDS * NSEC_PER_SEC;
		for (size_t part = 0; part < NR_BUDGET_PARTS; part++)
			status->guest_ns -= status->budget_ns[part];
	}
}

/* "cpu_quota 68, guest_loop? 12": each cause, whether it is only likely, and its % of one vCPU. */
static const char *causes(void)
{
	const struct verdict_spec spec = { &host.metadata, &(struct selection){},
					   host.threshold_percent };
	const struct vm_verdict *vm;
	FILE *stream;

	if (host.metadata.has_breakdown) {
		spend(BUDGET_KVM, 1);
		finish_budgets();
	}
	if (host.has_facts)
		assert_int_equal(fact_list_add(&host.interval.facts, &host.facts), 0);
	assert_int_equal(verdict_reach(&host.verdict, &host.interval, &spec), 0);
	assert_int_equal(host.verdict.nr_vms, 1);
	vm = host.verdict.vms;
	stream = capture_begin();
	for (size_t i = 0; i < vm->nr_findings; i++)
		fprintf(stream, "%s%s%s %.0f", i ? ", " : "", vm->findings[i].rule->id,
			vm->findings[i].is_likely ? "?" : "",
			(double)vm->findings[i].lost_ns_per_second / 1e7);
	return capture_end();
}

#define assert_causes(expected) assert_string_equal(causes(), expected)
#define FIRST (host.verdict.vms->findings)
#define assert_evidence(expected) assert_string_equal(FIRST->evidence, expected)

static void a_quota_is_named_with_its_periods(void **state)
{
	begin_intel();
	spend(BUDGET_QUOTA, 68);
	text_fact(FACT_QUOTA, "/web-1 has cpu.max 30000 100000");
	host.facts.numbers[FACT_PERIODS] = 50;
	host.facts.numbers[FACT_THROTTLED_PERIODS] = 49;
	assert_causes("cpu_quota 68");
	assert_evidence("/web-1 has cpu.max 30000 100000, and was throttled in 49 of 50 periods.");
}

static void contention_names_the_culprits_but_never_the_tool(void **state)
{
	begin_intel();
	task(EVENT_PREEMPT, "gzip [host 153]", TASK_HOST_TASK, 153, 10);
	task(EVENT_PREEMPT, "db [1] [VM 151]", TASK_VM, 151, 30);
	task(EVENT_PREEMPT, "renamed [host 99]", TASK_HOST_TASK, 99, 35);
	task(EVENT_PREEMPT, "[idle CPU]", TASK_IDLE_CPU, 0, 15);
	assert_causes("cpu_contention 40");
	assert_int_equal(FIRST->nr_culprits, 2);
	assert_string_equal(FIRST->culprits[0].name, "db [1]");
	assert_int_equal(FIRST->culprits[0].pid, 151);
	assert_int_equal(FIRST->culprits[1].pid, 153);

	begin_intel();
	task(EVENT_PREEMPT, "kvmstat-bpf [host 7]", TASK_HOST_TASK, 7, 35);
	host.has_facts = false;
	assert_causes("");
}

static void spinning_is_the_cause_only_if_a_sibling_has_the_cpu(void **state)
{
	static const char *const spins[][2] = {
		{ "x86", "PAUSE_INSTRUCTION" },
		{ "arm64", "WFE" },
		{ "s390x", "DIAG (0x44) time slice end" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(spins); i++) {
		begin_host_of(spins[i][0], 0);
		exits(spins[i][1], 150000, US);
		task(EVENT_PREEMPT, "vCPU 1 [same VM]", TASK_OWN_VCPU, 1, 45);
		assert_causes("lock_spinning? 60");
	}
	begin_intel();
	exits("PAUSE_INSTRUCTION", 150000, US);
	task(EVENT_PREEMPT, "gzip [host 153]", TASK_HOST_TASK, 153, 45);
	assert_causes("cpu_contention 60");

	begin_intel();
	task(EVENT_PREEMPT, "vCPU 1 [same VM]", TASK_OWN_VCPU, 1, 45);
	assert_causes("cpu_contention 45");
	assert_int_equal(FIRST->culprits->pid, 4711);
}

static void a_host_irq_is_named_with_its_affinity(void **state)
{
	begin_intel();
	keyed("EXTERNAL_INTERRUPT", EVENT_IRQ, key_with(IRQ_LINE, 24), 200000, 0);
	host.facts.numbers[FACT_IRQ] = 24;
	text_fact(FACT_IRQ_CPUS, "3");
	assert_causes("host_interrupts 20");
	assert_evidence(
		"200000 exits a second are for IRQ(24), at 1.00us each. IRQ 24 goes to CPU(s) 3.");
}

static void a_wait_for_memory_is_swap_or_a_pager_and_takes_the_faults(void **state)
{
	begin_intel();
	spend(BUDGET_MEMORY, 60);
	faults("EPT_VIOLATION", ACCESS_READ, 120000);
	task(EVENT_UNMAP, "kswapd0 [host 40]", TASK_HOST_TASK, 40, 50);
	host.facts.numbers[FACT_SWAP_KB] = 2048;
	assert_causes("host_swap 72");

	begin_intel();
	spend(BUDGET_MEMORY, 60);
	host.facts.numbers[FACT_PAGER_PID] = 800;
	text_fact(FACT_PAGER, "handler");
	assert_causes("late_pages 60");
	assert_int_equal(FIRST->culprits->pid, 800);

	begin_intel();
	faults("EPT_VIOLATION", ACCESS_READ, 300000);
	host.facts.numbers[FACT_SWAP_KB] = 2048;
	host.facts.numbers[FACT_MAJOR_FAULTS] = 1500000;
	assert_causes("host_swap 30");
}

static void first_touches_are_not_dirty_logging_or_unmapping_and_not_health_either(void **state)
{
	begin_intel();
	faults("EPT_VIOLATION", ACCESS_WRITE, 300000);
	counter("dirty_logging_memslots", 1);
	task(EVENT_UNMAP, "khugepaged [host 40]", TASK_HOST_TASK, 40, 1);
	host.facts.numbers[FACT_MINOR_FAULTS] = 1500000;
	host.facts.numbers[FACT_RESIDENT_GAIN_KB] = 6000000;
	assert_causes("");
	assert_near(host.verdict.vms->unexplained_percent, 30, 0.01);
}

static void faults_have_three_other_causes(void **state)
{
	begin_host_of("arm64", 0);
	faults("DABT_LOW", ACCESS_WRITE, 300000);
	counter("dirty_logging_memslots", 2);
	assert_causes("dirty_logging 30");

	begin_intel();
	faults("EPT_VIOLATION", ACCESS_FETCH, 300000);
	counter("nx_lpage_splits", 900);
	assert_causes("nx_huge_pages 30");

	begin_intel();
	faults("EPT_VIOLATION", ACCESS_FETCH, 300000);
	assert_causes("");

	/* KVM has just joined the pages again. */
	begin_intel();
	faults("EPT_VIOLATION", ACCESS_FETCH, 300000);
	host.metadata.host.settings[host.metadata.host.nr_settings++] =
		(struct setting){ "kvm.nx_huge_pages", "Y" };
	assert_causes("nx_huge_pages? 30");

	begin_amd();
	faults("npf", ACCESS_WRITE, 300000);
	task(EVENT_UNMAP, "vCPU 0 [same VM]", TASK_OWN_VCPU, 0, 90);
	task(EVENT_UNMAP, "ksmd [host 37]", TASK_HOST_TASK, 37, 50);
	assert_causes("memory_unmapping 30");
	assert_int_equal(FIRST->nr_culprits, 1);
	assert_string_equal(FIRST->culprits->name, "ksmd");
}

static void a_migration_that_throttles_is_one_finding(void **state)
{
	begin_intel();
	spend(BUDGET_THROTTLED, 60);
	faults("EPT_VIOLATION", ACCESS_WRITE, 150000);
	task(EVENT_PREEMPT, "live_migration [own thread]", TASK_OWN_THREAD, 4720, 15);
	counter("dirty_logging_memslots", 2);
	assert_causes("vmm_throttling 90");
}

static void each_emulated_clock_is_told_from_a_device(void **state)
{
	begin_intel();
	keyed("IO_INSTRUCTION", EVENT_IOPORT, 0x608, 100000, 3 * US);
	spend(BUDGET_VMM, 30);
	text_fact(FACT_QEMU_CPU, "host,hv-time=off");
	assert_causes("slow_clock 40");
	assert_non_null(strstr(FIRST->evidence, "without hv-time"));

	begin_amd();
	keyed("npf", EVENT_MMIO, 0xfed000f0, 100000, 3 * US);
	add_samples(EVENT_FAULT, key_with(FAULT_MMIO, 0xfed00000), 100000, 4 * US, PART_VMM,
		    3 * US);
	spend(BUDGET_VMM, 30);
	assert_causes("slow_clock 40");

	begin_intel();
	keyed("MSR_READ", EVENT_MSR, 0x40000020, 400000, 0);
	assert_causes("slow_clock 40");

	begin_host_of("arm64", 0);
	keyed("SYS64", EVENT_SYSREG, 0xdf01, 400000, 0); /* CNTPCT_EL0 */
	assert_causes("slow_clock 40");
}

static void a_busy_device_is_told_from_a_slow_one(void **state)
{
	begin_intel();
	keyed("IO_INSTRUCTION", EVENT_IOPORT, WRITE(0x3f8), 40000, 4 * US);
	keyed("IO_INSTRUCTION", EVENT_IOPORT, 0x3fd, 20000, 4 * US);
	keyed("IO_INSTRUCTION", EVENT_IOPORT, WRITE(0x1f7), 100, 1999 * US);
	spend(BUDGET_VMM, 44);
	host.facts.numbers[FACT_SAMPLED_PERCENT] = 100;
	assert_causes("emulated_device 30, slow_vmm 20");
	assert_evidence(
		"60000 exits a second are for port 0x3f8:POUT (serial), at 5.00us each. The VMM takes 80% of that time.");
	assert_non_null(strstr(FIRST[1].evidence, "computes"));

	begin_host_of("ppc64le", 0);
	keyed("SYSCALL", EVENT_HYPERCALL, 0x58, 40000, 4 * US);
	spend(BUDGET_VMM, 16);
	assert_causes("emulated_device 20");
}

static void doorbells_are_blamed_on_nothing(void **state)
{
	begin_intel();
	keyed("EPT_MISCONFIG", EVENT_MMIO, key_with(ACCESS_DOORBELL, 0xfe003000), 300000, 0);
	keyed("IO_INSTRUCTION", EVENT_IOPORT, key_with(ACCESS_DOORBELL, 0xc050), 300000, 0);
	assert_causes("");
	assert_string_equal(host.verdict.vms->unexplained.text, "");

	begin_amd();
	keyed("npf", EVENT_MMIO, WRITE(0xfe003000), 300000, 0);
	assert_causes("");
	assert_string_equal(host.verdict.vms->unexplained.text, "MMIO at 0xfe003000:W");
}

static void a_storm_of_one_exit_is_a_loop_on_every_architecture(void **state)
{
	static const char *const storms[][2] = {
		{ "x86", "DR_ACCESS" },
		{ "arm64", "HVC64" },
		{ "riscv64", "SUPERVISOR_SYSCALL" },
		{ "ppc64le", "H_FAC_UNAVAIL" },
		{ "s390x", "0xB2 STSI" },
		{ "loongarch64", "CPUCFG" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(storms); i++) {
		begin_host_of(storms[i][0], 0);
		exits(storms[i][1], 250000, US);
		assert_causes("guest_loop 25");
	}
}

static void a_timer_storm_takes_its_interrupts_and_a_tick_is_none(void **state)
{
	begin_amd();
	counter("apicv_inhibit_disable", 1);
	keyed("msr", EVENT_MSR, WRITE(0x6e0), 150000, 0);
	keyed("msr", EVENT_MSR, WRITE(0x80b), 150000, 0);
	keyed("interrupt", EVENT_IRQ, key_with(IRQ_VECTOR, 0xec), 150000, 0);
	assert_causes("guest_loop 45");

	/* As slow as on an emulated CPU. */
	begin_amd();
	add_samples(EVENT_VMEXIT, exit_code("msr"), 2000, 100 * US, PART_KVM, 0);
	add_samples(EVENT_MSR, WRITE(0x6e0), 2000, 100 * US, PART_KVM, 0);
	exits("interrupt", 1200, 100 * US);
	assert_causes("");

	begin_amd();
	exits("interrupt", 1000, 300 * US);
	assert_causes("host_interrupts 30");
	assert_non_null(strstr(FIRST->cure, "/proc/softirqs"));
}

static bool has_gap(const char *words)
{
	for (size_t i = 0; i < host.verdict.nr_gaps; i++)
		if (strstr(host.verdict.gaps[i], words))
			return true;
	return false;
}

static void many_interrupts_are_a_gap_where_their_handlers_may_be_unseen(void **state)
{
	begin_amd();
	exits("interrupt", 20000, US);
	assert_causes("");
	assert_true(has_gap("host_interrupts"));

	begin_amd();
	exits("interrupt", 1000, US);
	assert_causes("");
	assert_false(has_gap("host_interrupts"));

	begin_intel();
	exits("EXTERNAL_INTERRUPT", 20000, US);
	assert_causes("");
	assert_false(has_gap("host_interrupts"));
}

static void nested_exits_count_once(void **state)
{
	begin_intel();
	exits("VMREAD", 200000, US);
	add_samples(EVENT_VMEXIT, VMX_CPUID | NESTED, 150000, US, PART_KVM, 0);
	add_samples(EVENT_CPUID, 1, 150000, US, PART_KVM, 0);
	assert_causes("nested_virtualization 35");
}

static void apicv_is_blamed_only_if_it_is_off_and_that_costs_time(void **state)
{
	begin_amd();
	counter("apicv_inhibit_pit_reinj", 1);
	keyed("msr", EVENT_MSR, WRITE(0x830), 100000, 0);
	exits("vintr", 50000, US);
	assert_causes("apicv_off 15");
	assert_non_null(strstr(FIRST->cure, "discard"));

	begin_amd();
	keyed("msr", EVENT_MSR, WRITE(0x830), 150000, 0);
	assert_causes("guest_loop 15");

	begin_amd();
	counter("apicv_inhibit_pit_reinj", 1);
	assert_causes("");
}

static void polling_is_blamed_only_if_it_fails_or_just_misses(void **state)
{
	begin_intel();
	spend(BUDGET_POLLING, 60);
	counter("halt_poll_fail_ns", 2 * NSEC_PER_SEC);
	assert_causes("halt_polling 40");

	begin_intel();
	spend(BUDGET_POLLING, 60);
	assert_causes("");

	begin_intel();
	add_samples(EVENT_VMEXIT, VMX_HLT, 3500, 240 * US, PART_HALTED, 220 * US);
	task(EVENT_PREEMPT, "[idle CPU]", TASK_IDLE_CPU, 0, 8);
	assert_causes("halt_polling 15");
}

static void a_split_lock_costs_its_sleep(void **state)
{
	begin_intel();
	add_samples(EVENT_VMEXIT, exit_code("EXCEPTION_NMI"), 80, 10 * MS, PART_ASLEEP,
		    10 * MS - US);
	add_samples(EVENT_EXCEPTION, 17, 80, 10 * MS, PART_ASLEEP, 10 * MS - US);
	spend(BUDGET_ASLEEP, 80);
	assert_causes("split_lock 80");
	assert_string_equal(host.verdict.vms->unexplained.text, "");

	begin_intel();
	spend(BUDGET_ASLEEP, 80);
	assert_causes("");
	assert_string_equal(host.verdict.vms->unexplained.text, "sleep in the host's kernel");
}

static void a_stall_is_one_finding(void **state)
{
	begin_intel();
	spend(BUDGET_MEMORY, 99);
	host.stall = VCPU_ASLEEP;
	assert_causes("stuck 100");

	begin_intel();
	spend(BUDGET_RUNQUEUE, 99);
	host.stall = VCPU_RUNNABLE;
	assert_causes("cpu_contention 99");

	begin_intel();
	spend(BUDGET_PAUSED, 30);
	assert_causes("paused 30");
}

static void the_threshold_is_of_one_vcpu_however_many_there_are(void **state)
{
	begin_intel();
	for (host.vcpu = 0; host.vcpu < 63; host.vcpu++)
		spend(BUDGET_RUNQUEUE, 2);
	assert_causes("");

	begin_intel();
	for (host.vcpu = 0; host.vcpu < 3; host.vcpu++)
		spend(BUDGET_QUOTA, host.vcpu == 2 ? 40 : 0);
	assert_causes("cpu_quota 40");
	assert_string_equal(finding_summary(FIRST, host.verdict.vms).text,
			    "Loses 10% of its time (40% of vCPU 2's) to a CPU quota");

	begin_intel();
	spend(BUDGET_QUOTA, 9);
	assert_causes("");

	begin_intel();
	spend(BUDGET_QUOTA, 9);
	host.threshold_percent = 5;
	assert_causes("cpu_quota 9");
}

static void without_the_breakdown_long_exits_are_likely_waits(void **state)
{
	for (int has_facts = 0; has_facts < 2; has_facts++) {
		begin_intel();
		host.metadata.has_breakdown = false;
		host.has_facts = has_facts;
		host.facts.numbers[FACT_CPU_WAIT_NS] = 3 * NSEC_PER_SEC;
		host.facts.numbers[FACT_PERIODS] = host.facts.numbers[FACT_THROTTLED_PERIODS] = 50;
		exits("CPUID", 50000, US);
		exits("CPUID", 10, 60 * MS);
		assert_causes(has_facts ? "cpu_quota? 60" : "cpu_contention? 60");
	}
}

static void a_recording_that_timed_ports_as_perf_does_is_judged_by_their_counts(void **state)
{
	begin_intel();
	host.metadata.has_breakdown = host.metadata.times_whole_exits = host.has_facts = false;
	exits("IO_INSTRUCTION", 100000, 4 * US);
	add_samples(EVENT_IOPORT, 0x608, 90000, 100, PART_KVM, 0);
	add_samples(EVENT_IOPORT, WRITE(0x3f8), 10000, 3 * US, PART_KVM, 0);
	keep_only_events(EVENT_BIT(EVENT_VMEXIT) | EVENT_BIT(EVENT_IOPORT));
	assert_causes("slow_clock 36");
	assert_in_range(host.verdict.nr_gaps, 5, MAX_GAPS);
}

static bool event_may_match(const struct event *event, const char *patterns)
{
	for (size_t variant = 0; variant <= MAX_VARIANTS; variant++) {
		const struct key_style *style = &event->styles[variant % MAX_VARIANTS];
		const struct reason_table *names = variant < MAX_VARIANTS ? &style->names :
									    &event->reasons;

		for (size_t i = 0; i < names->nr_names; i++)
			if (exit_pattern_matches(patterns, names->names[i].name))
				return true;
		for (size_t i = 0; i < style->ranges.nr_ranges; i++)
			if (exit_pattern_matches(patterns, style->ranges.ranges[i].name))
				return true;
	}
	return false;
}

static bool any_arch_may_match(enum event_kind kind, const char *patterns)
{
	for (const struct arch *const *arch = arches; *arch; arch++)
		for (const struct backend *const *backend = (*arch)->backends; *backend; backend++)
			for (const struct event *const *event = (*backend)->events; *event; event++)
				if ((*event)->kind == kind && event_may_match(*event, patterns))
					return true;
	return false;
}

/* The others are for names that are made at run time. */
static void each_pattern_matches_a_name_in_some_architectures_table(void **state)
{
	for (const struct exit_kind *each = exit_kinds; each->patterns; each++) {
		for (const char *next = each->patterns; next; next = strchr(next, '|')) {
			next += *next == '|';
			if (each->event != EVENT_IRQ && each->event != EVENT_FAULT &&
			    !after_prefix(next, "other") &&
			    !any_arch_may_match(after_prefix(next, "DIAG") ? EVENT_VMEXIT :
									     each->event,
						next))
				assert_string_equal(next, "a pattern that matches a name");
		}
	}
}

static void text_has_a_bar_and_stays_within_80_columns(void **state)
{
	char name[VM_NAME_SIZE] = "";
	char *text;

	begin_intel();
	spend(BUDGET_QUOTA, 49);
	assert_causes("cpu_quota 49");
	verdict_print(capture_begin(), &host.verdict);
	assert_string_equal(
		capture_end(),
		"web-1 (pid 4711), 1 vCPU, over 5.00s\n"
		"[#######################################KQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQQ]\n"
		" # 50% in the guest   K 1% in KVM   Q 49% held by a CPU quota\n"
		"\n"
		"1. Loses 49% of its time to a CPU quota (cpu_quota).\n"
		"   Evidence: It was ready to run while its cgroup, or one above that, was out of\n"
		"             quota.\n"
		"   Cure:     Raise or remove the limit, where the VM's manager sets it.\n"
		"   More:     kvmstat-bpf --breakdown --by vcpu -p 4711\n");

	begin_intel();
	for (char *end = name; end < name + sizeof(name) - 4;)
		end = stpcpy(end, "\xe4\xb8\xad");
	vm_put(host.vm);
	host.facts.vm = host.vm = vm_new(1, 4711, name);
	text_fact(FACT_QUOTA, name);
	spend(BUDGET_QUOTA, 49);
	assert_causes("cpu_quota 49");
	verdict_print(capture_begin(), &host.verdict);
	text = strdup(capture_end());
	for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
		char checked[4 * VM_NAME_SIZE];

		printable_copy(checked, sizeof(checked), line);
		assert_string_equal(checked, line);
		assert_in_range(text_width(line), 0, 80);
	}
	free(text);
}

#define host_test(test) cmocka_unit_test_teardown(test, end_host)

int main(void)
{
	const struct CMUnitTest tests[] = {
		host_test(a_quota_is_named_with_its_periods),
		host_test(contention_names_the_culprits_but_never_the_tool),
		host_test(spinning_is_the_cause_only_if_a_sibling_has_the_cpu),
		host_test(a_host_irq_is_named_with_its_affinity),
		host_test(a_wait_for_memory_is_swap_or_a_pager_and_takes_the_faults),
		host_test(first_touches_are_not_dirty_logging_or_unmapping_and_not_health_either),
		host_test(faults_have_three_other_causes),
		host_test(a_migration_that_throttles_is_one_finding),
		host_test(each_emulated_clock_is_told_from_a_device),
		host_test(a_busy_device_is_told_from_a_slow_one),
		host_test(doorbells_are_blamed_on_nothing),
		host_test(a_storm_of_one_exit_is_a_loop_on_every_architecture),
		host_test(a_timer_storm_takes_its_interrupts_and_a_tick_is_none),
		host_test(many_interrupts_are_a_gap_where_their_handlers_may_be_unseen),
		host_test(nested_exits_count_once),
		host_test(apicv_is_blamed_only_if_it_is_off_and_that_costs_time),
		host_test(polling_is_blamed_only_if_it_fails_or_just_misses),
		host_test(a_split_lock_costs_its_sleep),
		host_test(a_stall_is_one_finding),
		host_test(the_threshold_is_of_one_vcpu_however_many_there_are),
		host_test(without_the_breakdown_long_exits_are_likely_waits),
		host_test(a_recording_that_timed_ports_as_perf_does_is_judged_by_their_counts),
		host_test(each_pattern_matches_a_name_in_some_architectures_table),
		host_test(text_has_a_bar_and_stays_within_80_columns),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
