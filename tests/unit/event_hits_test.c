// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* From the fields of a record to a key's name. The fields are from the manuals and the kernel. */
#include "tests/unit/support.h"

#include <errno.h>
#include <linux/kvm.h>

#include "bpf/shared/pairing.h"
#include "tests/unit/arch_keys.h"

#define LINE(irq) ((__u64)IRQ_LINE << KEY_CODE_BITS | (irq))
#define VECTOR(vector) ((__u64)IRQ_VECTOR << KEY_CODE_BITS | (vector))

struct sample {
	enum hook hook;
	uint32_t reason;
	uint64_t first;
	uint64_t second;
	enum hit_timing timing;
	const char *row; /* "EVENT KEY" */
};

typedef struct event_hit hit_function(enum hook hook, const struct hook_args *hook_args);

static const struct event *event_of_kind(const struct backend *backend, enum event_kind kind)
{
	const struct event *const *event = backend->events;

	while (*event && (*event)->kind != kind)
		event++;
	assert_non_null(*event);
	return *event;
}

static void check_samples(const struct backend *backend, hit_function *hit_of,
			  const struct sample *samples, size_t nr_samples)
{
	for (const struct sample *sample = samples; sample < samples + nr_samples; sample++) {
		const struct hook_args hook_args = { sample->first, sample->second, sample->reason,
						     backend->events[0]->backend_id };
		const struct event_hit hit = hit_of(sample->hook, &hook_args);
		const struct event *event = event_of_kind(backend, hit.kind);
		char row[2 * REASON_NAME_SIZE];

		snprintf(row, sizeof(row), "%s %s", event->name,
			 reason_decode(event, hit.key).name);
		if (sample->row) {
			assert_string_equal(row, sample->row);
			assert_true(sample->hook == HOOK_ENTRY || event->hooks[sample->hook].name);
		}
		assert_int_equal(hit.timing, sample->timing);
	}
}

#define assert_samples(backend, hit_of, samples) \
	check_samples(backend, hit_of, samples, ARRAY_SIZE(samples))
#define assert_arch_samples(arch, samples) \
	assert_samples(arch_find(#arch)->backends[0], arch##_hit, samples)

static void x86_accesses_are_timed_and_spelled_as_in_perf(void **state)
{
	static const struct sample samples[] = {
		{ HOOK_MMIO, 0, 0xfee00380, 2, HIT_BEGIN, "mmio 0xfee00380:W" },
		{ HOOK_MMIO, 0, 0xfed000f0, 0, HIT_NONE, NULL },
		{ HOOK_MMIO, 0, 0xfed000f0, 1, HIT_COMPLETION, "mmio 0xfed000f0:R" },
		{ HOOK_FAST_MMIO, 0, 0x380000003000, 0, HIT_WHOLE_EXIT, "mmio 0x380000003000:W" },
		{ HOOK_IOPORT, 0, 0x3f8, 1, HIT_BEGIN, "ioport 0x3f8:POUT" },
		{ HOOK_IOPORT, 0, 0, 0, HIT_BEGIN, "ioport 0:PIN" },
		{ HOOK_MSR, 0, 0x6e0, 1, HIT_BEGIN, "msr 0x6e0:W" },
		{ HOOK_MSR, 0, 0xc0000080, 0, HIT_BEGIN, "msr 0xc0000080:R" },
		{ HOOK_CPUID, 0, 0x80000001, 0, HIT_WHOLE_EXIT, "cpuid 0x80000001" },
	};

	assert_samples(&backend_vmx, x86_hit, samples);
	assert_samples(&backend_svm, x86_hit, samples);
}

static void x86_keeps_kvms_calls_apart_from_hyper_vs(void **state)
{
	static const struct sample samples[] = {
		{ HOOK_HYPERCALL_A, 0, 11, 0, HIT_WHOLE_EXIT, "hypercall KVM_HC_SCHED_YIELD" },
		{ HOOK_HYPERCALL_B, 0, 11, 0, HIT_WHOLE_EXIT, "hypercall HVCALL_SEND_IPI" },
		{ HOOK_HYPERCALL_A, 0, 999, 0, HIT_WHOLE_EXIT, "hypercall KVM_HC(999)" },
		{ HOOK_HYPERCALL_B, 0, 999, 0, HIT_WHOLE_EXIT, "hypercall HVCALL(999)" },
		/* The guest's number must not reach the variant. */
		{ HOOK_HYPERCALL_A, 0, ~0ULL, 0, HIT_WHOLE_EXIT,
		  "hypercall KVM_HC(72057594037927935)" },
	};

	assert_samples(&backend_vmx, x86_hit, samples);
}

static void intel_tells_by_the_qualification_and_the_interruption_information(void **state)
{
	static const struct sample samples[] = {
		{ HOOK_FAULT, 48, 0x1fffff, 0x181, HIT_WHOLE_EXIT, "fault 0+2M:R" },
		{ HOOK_FAULT, 48, 0x200000, 0x183, HIT_WHOLE_EXIT, "fault 0x200000+2M:W" },
		{ HOOK_FAULT, 48, 0x123456789, 0x184, HIT_WHOLE_EXIT, "fault 0x123400000+2M:X" },
		/* Bit 4 is AMD's for a fetch. Here it says that the page is writable. */
		{ HOOK_FAULT, NESTED | 48, 0x200000, 0x191, HIT_WHOLE_EXIT, "fault 0x200000+2M:R" },
		{ HOOK_FAULT, 0, 0x7f0000001000, 2, HIT_NONE, NULL },

		{ HOOK_ENTRY, 0, 0x80000306, 0, HIT_WHOLE_EXIT, "exception #UD" },
		{ HOOK_ENTRY, 0, 0x80000b0e, 0, HIT_WHOLE_EXIT, "exception #PF" },
		{ HOOK_ENTRY, 0, 0x80000202, 0, HIT_WHOLE_EXIT, "exception NMI" },
		{ HOOK_ENTRY, 0, 0x00000306, 0, HIT_NONE, NULL },

		{ HOOK_ENTRY, 1, 0x800000ec, 0, HIT_WHOLE_EXIT, "irq LOCAL_TIMER" },
		{ HOOK_ENTRY, 1, 0x800000f2, LINE(24), HIT_WHOLE_EXIT, "irq POSTED_INTR" },
		{ HOOK_ENTRY, 1, 0x80000023, LINE(24), HIT_WHOLE_EXIT, "irq IRQ(24)" },
		{ HOOK_ENTRY, 1, 0x80000023, 0, HIT_WHOLE_EXIT, "irq 0x23" },
		{ HOOK_ENTRY, 1, 0, 0, HIT_WHOLE_EXIT, "irq untraced" },
		{ HOOK_ENTRY, VMX_CPUID, 0, LINE(24), HIT_NONE, NULL },
	};

	assert_samples(&backend_vmx, x86_hit, samples);
}

static void amd_tells_by_the_exit_code_and_the_hosts_tracepoints(void **state)
{
	static const struct sample samples[] = {
		{ HOOK_FAULT, 0x400, 0x3ff000, 0x100000004, HIT_WHOLE_EXIT, "fault 0x200000+2M:R" },
		{ HOOK_FAULT, 0x400, 0x3ff000, 0x100000006, HIT_WHOLE_EXIT, "fault 0x200000+2M:W" },
		{ HOOK_FAULT, NESTED | 0x400, 0x3ff000, 0x100000014, HIT_WHOLE_EXIT,
		  "fault 0x200000+2M:X" },
		{ HOOK_FAULT, 0x4e, 0x7f0000001000, 6, HIT_NONE, NULL },

		{ HOOK_ENTRY, 0x40, 0, 0, HIT_WHOLE_EXIT, "exception #DE" },
		{ HOOK_ENTRY, 0x51, 0, 0, HIT_WHOLE_EXIT, "exception #AC" },
		{ HOOK_ENTRY, 0x5f, 0, 0, HIT_WHOLE_EXIT, "exception UNKNOWN(31)" },
		{ HOOK_ENTRY, 0x61, 0, 0, HIT_WHOLE_EXIT, "exception NMI" },

		{ HOOK_ENTRY, 0x60, 0, VECTOR(0xfd), HIT_WHOLE_EXIT, "irq RESCHEDULE" },
		{ HOOK_ENTRY, 0x60, 0, LINE(0), HIT_WHOLE_EXIT, "irq IRQ(0)" },
		{ HOOK_ENTRY, 0x60, 0, 0, HIT_WHOLE_EXIT, "irq untraced" },
		{ HOOK_ENTRY, 0x3f, 0, LINE(24), HIT_NONE, NULL },
	};

	assert_samples(&backend_svm, x86_hit, samples);
}

static void arm64_reads_the_syndrome(void **state)
{
	static const struct sample samples[] = {
		{ HOOK_SYSREG, 0x18, 0x623a3016, 0, HIT_WHOLE_EXIT, "sysreg ICC_SGI1R_EL1:W" },
		/* The same, from x19. */
		{ HOOK_SYSREG, 0x18, 0x623a3276, 0, HIT_WHOLE_EXIT, "sysreg ICC_SGI1R_EL1:W" },
		{ HOOK_SYSREG, 0x18, 0x62300009, 0, HIT_WHOLE_EXIT, "sysreg ID_AA64PFR0_EL1:R" },
		{ HOOK_SYSREG, 0x18, 0x6232f801, 0, HIT_WHOLE_EXIT, "sysreg CNTPCT_EL0:R" },
		{ HOOK_SYSREG, 0x18, 0x62141c1c, 0, HIT_WHOLE_EXIT, "sysreg DC_CISW:W" },
		{ HOOK_SYSREG, 0x18, 0x62387c05, 0, HIT_WHOLE_EXIT, "sysreg S3_1_C15_C2_4:R" },

		{ HOOK_FAULT, 0x24, 0x40201000, 0x93c08006, HIT_WHOLE_EXIT,
		  "fault 0x40200000+2M:R" },
		{ HOOK_FAULT, 0x24, 0x40201000, 0x92000047, HIT_WHOLE_EXIT,
		  "fault 0x40200000+2M:W" },
		{ HOOK_FAULT, 0x20, 0x40201000, 0x82000006, HIT_WHOLE_EXIT,
		  "fault 0x40200000+2M:X" },

		{ HOOK_HYPERCALL_A, 0x16, 0x84000003, 0, HIT_WHOLE_EXIT, "hypercall PSCI_CPU_ON" },
		{ HOOK_HYPERCALL_A, 0x16, 0xc4000003, 0, HIT_WHOLE_EXIT,
		  "hypercall PSCI_CPU_ON_64" },
		{ HOOK_HYPERCALL_A, 0x16, 0xffffffff86000001, 0, HIT_WHOLE_EXIT,
		  "hypercall KVM_PTP" },
		{ HOOK_HYPERCALL_A, 0x16, 0xc2000001, 0, HIT_WHOLE_EXIT, "hypercall 0xc2000001" },

		{ HOOK_MMIO, 0x24, 0x9000000, 2, HIT_BEGIN, "mmio 0x9000000:W" },
		{ HOOK_ENTRY, ARM64_IRQ, 0, LINE(11), HIT_WHOLE_EXIT, "irq IRQ(11)" },
		{ HOOK_ENTRY, 0, 0, LINE(11), HIT_NONE, NULL },
	};

	assert_arch_samples(arm64, samples);
}

static void riscv64_reads_the_cause_and_the_registers(void **state)
{
	static const struct sample samples[] = {
		{ HOOK_HYPERCALL_A, 10, 0x54494d45, 0, HIT_WHOLE_EXIT, "hypercall TIME_SET_TIMER" },
		{ HOOK_HYPERCALL_A, 10, 0x48534d, 3, HIT_WHOLE_EXIT, "hypercall HSM_HART_SUSPEND" },
		{ HOOK_HYPERCALL_A, 10, 0x10, 3, HIT_WHOLE_EXIT, "hypercall BASE_PROBE_EXT" },
		{ HOOK_HYPERCALL_A, 10, 1, 0xbeef, HIT_WHOLE_EXIT,
		  "hypercall LEGACY_CONSOLE_PUTCHAR" },
		{ HOOK_HYPERCALL_A, 10, 0x48534d, 0x77, HIT_WHOLE_EXIT, "hypercall 0x48534d0077" },
		{ HOOK_HYPERCALL_A, RISCV64_INTERRUPT | 10, 0x10, 0, HIT_NONE, NULL },

		/* htval has the address less its two low bits. */
		{ HOOK_FAULT, 20, 0x20080400, 0, HIT_WHOLE_EXIT, "fault 0x80200000+2M:X" },
		{ HOOK_FAULT, 21, 0x20080400, 0, HIT_WHOLE_EXIT, "fault 0x80200000+2M:R" },
		{ HOOK_FAULT, 23, 0x20080400, 0, HIT_WHOLE_EXIT, "fault 0x80200000+2M:W" },
		{ HOOK_FAULT, 22, 0x20080400, 0, HIT_NONE, NULL },

		{ HOOK_MMIO, 23, 0x10000000, true, HIT_BEGIN, "mmio 0x10000000:W" },
		{ HOOK_MMIO, 21, 0x10000005, false, HIT_WHOLE_EXIT, "mmio 0x10000005:R" },
		{ HOOK_ENTRY, RISCV64_INTERRUPT | 5, 0, LINE(10), HIT_WHOLE_EXIT, "irq IRQ(10)" },
		{ HOOK_ENTRY, 5, 0, LINE(10), HIT_NONE, NULL },
	};

	assert_arch_samples(riscv64, samples);
}

static void power_reads_the_trap(void **state)
{
	static const struct sample samples[] = {
		{ HOOK_HYPERCALL_A, 0xc00, 0x58, 0, HIT_BEGIN, "hcall H_PUT_TERM_CHAR" },
		{ HOOK_HYPERCALL_A, 0xc00, 0xf804, 0, HIT_BEGIN, "hcall H_ENTER_NESTED" },
		{ HOOK_HYPERCALL_B, 0xc00, 0, 0, HIT_END, NULL },

		{ HOOK_FAULT, 0xe00, 0x410000, 0x40000000, HIT_WHOLE_EXIT, "fault 0x400000+2M:R" },
		{ HOOK_FAULT, NESTED | 0xe00, 0x410000, 0x42000000, HIT_WHOLE_EXIT,
		  "fault 0x400000+2M:W" },
		{ HOOK_FAULT, 0xe20, 0x410000, 0x42000000, HIT_WHOLE_EXIT, "fault 0x400000+2M:X" },
		{ HOOK_FAULT, 0xc00, 0x410000, 0x42000000, HIT_NONE, NULL },

		{ HOOK_ENTRY, 0x980, 0, 0, HIT_WHOLE_EXIT, "irq HV_DECREMENTER" },
		{ HOOK_ENTRY, 0xe80, 0, 0, HIT_WHOLE_EXIT, "irq H_DOORBELL" },
		{ HOOK_ENTRY, 0x500, 0, 0, HIT_WHOLE_EXIT, "irq EXTERNAL" },
		{ HOOK_ENTRY, 0xea0, 0, LINE(17), HIT_WHOLE_EXIT, "irq IRQ(17)" },
		{ HOOK_ENTRY, 0xc00, 0, LINE(17), HIT_NONE, NULL },
	};

	assert_arch_samples(ppc64le, samples);
}

static void s390x_names_a_call_as_it_does_the_exit(void **state)
{
	static const struct sample samples[] = {
		{ HOOK_HYPERCALL_A, 4, 0x44, 0, HIT_WHOLE_EXIT,
		  "hypercall DIAG (0x44) time slice end" },
		{ HOOK_HYPERCALL_A, 4, 0xbad, 0, HIT_WHOLE_EXIT, "hypercall DIAG (0xbad)" },
		{ HOOK_ENTRY, 0, 0, LINE(3), HIT_WHOLE_EXIT, "irq IRQ(3)" },
		{ HOOK_ENTRY, 0, 0, 0, HIT_NONE, NULL },
		{ HOOK_ENTRY, 4, 0, LINE(3), HIT_NONE, NULL },
	};

	assert_arch_samples(s390x, samples);
}

static void loongarch64_has_accesses_and_interrupts(void **state)
{
	static const struct sample samples[] = {
		{ HOOK_MMIO, 2, 0x1fe001e0, 2, HIT_BEGIN, "mmio 0x1fe001e0:W" },
		{ HOOK_MMIO, 1, 0x1fe001e5, 0, HIT_NONE, NULL },
		{ HOOK_MMIO, 1, 0x1fe001e5, 1, HIT_WHOLE_EXIT_ONCE, "mmio 0x1fe001e5:R" },
		{ HOOK_ENTRY, 0, 0, LINE(18), HIT_WHOLE_EXIT, "irq IRQ(18)" },
		{ HOOK_ENTRY, 22, 0, LINE(18), HIT_NONE, NULL },
	};

	assert_arch_samples(loongarch64, samples);
}

static const char *result_name(uint32_t reason, int error)
{
	static struct reason decoded;

	decoded = reason_decode(&common_userspace, run_result_of(reason, error));
	return decoded.name;
}

static void error_from_kvm_run_outweighs_a_stale_reason(void **state)
{
	assert_string_equal(result_name(KVM_EXIT_IO, 0), "KVM_EXIT_IO");
	assert_string_equal(result_name(KVM_EXIT_IO, -EINTR), "KVM_EXIT_INTR");
	assert_string_equal(result_name(KVM_EXIT_IO, -EAGAIN), "EAGAIN");
	assert_string_equal(result_name(KVM_EXIT_IO, -EFAULT), "error");
	assert_string_equal(result_name(39, -EFAULT), "KVM_EXIT_MEMORY_FAULT");
	assert_string_equal(result_name(39, -EINTR), "KVM_EXIT_INTR");
}

static void only_a_return_with_nothing_to_emulate_is_a_stop(void **state)
{
	for (uint32_t reason = 0; reason < 100; reason++)
		assert_int_equal(run_result_is_a_stop(run_result_of(reason, 0)),
				 reason == KVM_EXIT_DEBUG || reason == KVM_EXIT_SHUTDOWN ||
					 reason == KVM_EXIT_FAIL_ENTRY || reason == KVM_EXIT_INTR ||
					 reason == KVM_EXIT_INTERNAL_ERROR ||
					 reason == KVM_EXIT_SYSTEM_EVENT);
	assert_true(run_result_is_a_stop(run_result_of(KVM_EXIT_IO, -EAGAIN)));
	assert_true(run_result_is_a_stop(run_result_of(KVM_EXIT_IO, -ENOEXEC)));
}

/* Tries the values that any tracepoint's second field needs, with each reason of the back end. */
static bool hook_can_hit(const struct arch *arch, const struct event *exits, enum hook hook,
			 enum event_kind kind)
{
	for (size_t i = 0; i <= exits->reasons.nr_names; i++) {
		const uint32_t reason = i ? (uint32_t)exits->reasons.names[i - 1].code : 0;

		for (uint64_t second = 0; second < 3; second++) {
			const struct hook_args args = { 0, second, reason, exits->backend_id };
			const struct event_hit hit = arch->hit(hook, &args);

			if (hit.timing != HIT_NONE && hit.kind == kind)
				return true;
		}
	}
	return false;
}

/* An event whose hook has no case in arch_event_hit() would silently count nothing. */
static void check_hooks(const struct arch *arch, const struct backend *backend)
{
	for (const struct event *const *event = backend->events; *event; event++)
		for (enum hook hook = 0; hook < NR_HOOKS; hook++)
			if ((*event)->hooks[hook].name && hook_infos[hook].role == ROLE_EVENT_HIT &&
			    !((*event)->kind == EVENT_FAULT && hook == HOOK_MMIO) &&
			    !hook_can_hit(arch, backend->events[0], hook, (*event)->kind))
				assert_string_equal((*event)->hooks[hook].name,
						    "a tracepoint with a case in arch_event_hit()");
}

static void every_events_tracepoint_can_hit_that_event(void **state)
{
	for (const struct arch *const *arch = arches; *arch; arch++)
		for (const struct backend *const *backend = (*arch)->backends; *backend; backend++)
			check_hooks(*arch, *backend);
}

static void posted_msis_go_by_their_irq(void **state)
{
	const struct hook_args args = { 0x800000eb, key_with(IRQ_LINE, 24), 1,
					vmx_exits.backend_id };

	assert_int_equal(arch_x86.hit(HOOK_ENTRY, &args).key, key_with(IRQ_LINE, 24));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(x86_accesses_are_timed_and_spelled_as_in_perf),
		cmocka_unit_test(x86_keeps_kvms_calls_apart_from_hyper_vs),
		cmocka_unit_test(intel_tells_by_the_qualification_and_the_interruption_information),
		cmocka_unit_test(amd_tells_by_the_exit_code_and_the_hosts_tracepoints),
		cmocka_unit_test(arm64_reads_the_syndrome),
		cmocka_unit_test(riscv64_reads_the_cause_and_the_registers),
		cmocka_unit_test(power_reads_the_trap),
		cmocka_unit_test(s390x_names_a_call_as_it_does_the_exit),
		cmocka_unit_test(loongarch64_has_accesses_and_interrupts),
		cmocka_unit_test(error_from_kvm_run_outweighs_a_stale_reason),
		cmocka_unit_test(only_a_return_with_nothing_to_emulate_is_a_stop),
		cmocka_unit_test(every_events_tracepoint_can_hit_that_event),
		cmocka_unit_test(posted_msis_go_by_their_irq),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
