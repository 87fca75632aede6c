// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What is off is neither loaded nor given memory. */
#include "tests/unit/support.h"

#include "src/collector/extended.h"

/* The names of the tracepoints, each followed by a blank. */
static const char *tracepoints(const struct plan *plan, const struct attach_mode *mode)
{
	FILE *stream = capture_begin();

	for (enum hook hook = 0; hook < NR_HOOKS; hook++) {
		const struct tracepoint *tracepoint = plan_tracepoint(plan, mode->is_raw, hook);

		if (tracepoint && hook_infos[hook].role != ROLE_IDENTITY && hook != HOOK_REFINE_A)
			fprintf(stream, "%s ", tracepoint->name);
	}
	return capture_end();
}

static const char *maps(const struct plan *plan)
{
	const struct extended_config config = extended_config_of(plan, true);
	const struct map_sizes sizes = extended_map_sizes(plan, &config);
	FILE *stream = capture_begin();

	for (const struct map_size *map = sizes.maps; map->name; map++)
		if (map->nr_entries > 1)
			fprintf(stream, "%s ", map->name);
	return capture_end();
}

#define PLAIN "kvm_exit kvm_entry kvm_userspace_exit kvm_fpu "

static void a_plain_report_has_only_the_exits_and_the_pauses(void **state)
{
	const struct plan plan = plan_for_exits(&backend_vmx);

	assert_false(plan_is_extended(&plan));
	assert_string_equal(tracepoints(&plan, &attach_raw), PLAIN);
}

static void each_event_adds_its_own_and_doorbells_need_whole_exits(void **state)
{
	struct plan plan = plan_for_exits(&backend_vmx);

	plan.events[0] = &x86_mmio;
	plan.events[plan.nr_events++] = &vmx_exception;
	assert_string_equal(tracepoints(&plan, &attach_raw), PLAIN "kvm_mmio ");
	assert_string_equal(tracepoints(&plan, &attach_classic), PLAIN "kvm_mmio kvm_exit ");
	assert_string_equal(
		maps(&plan),
		"rows counters free_keyed_rows rows_taken rows_returned pending_events irq_states ");
	plan.times_whole_exits = true;
	assert_string_equal(tracepoints(&plan, &attach_raw), PLAIN "kvm_mmio kvm_fast_mmio ");
}

static void what_the_classic_mode_cannot_do_is_named(void **state)
{
	struct plan plan = plan_for_exits(arch_find("riscv64")->backends[0]);

	assert_true(plan_check(&plan, false).is_met);
	plan.events[0] = event_of("riscv64", "hcall");
	assert_non_null(strstr(plan_check(&plan, false).text, "event hypercall"));
	assert_true(plan_check(&plan, true).is_met);
	plan.needs_breakdown = true;
	assert_non_null(strstr(plan_check(&plan, false).text, "--breakdown"));
}

static void for_each_back_end(void (*check)(const struct arch *arch, const struct backend *backend))
{
	for (const struct arch *const *arch = arches; *arch; arch++)
		for (const struct backend *const *each = (*arch)->backends; *each; each++)
			if (!(*each)->unsupported && !(*each)->raw_unsupported)
				check(*arch, *each);
}

static void check_halts(const struct arch *arch, const struct backend *backend)
{
	const struct plan plan = plan_for_exits(backend);
	size_t nr_idle = 0;

	for (size_t i = 0; i < plan.exits->reasons.nr_names; i++)
		nr_idle += plan.exits->reasons.names[i].is_idle;
	assert_int_not_equal(nr_idle, 0);
	assert_int_equal(extended_config_of(&plan, true).idle_reasons.nr_codes, nr_idle);
}

static void every_back_ends_halts_fit_the_config(void **state)
{
	for_each_back_end(check_halts);
}

static void check_prototypes(const struct arch *arch, const struct backend *backend)
{
	for (const struct event *const *event = backend->events; *event; event++)
		for (enum hook hook = 0; hook < NR_HOOKS; hook++) {
			const struct tracepoint *tracepoint = &(*event)->hooks[hook];

			if (tracepoint->name && !tracepoint->only_classic &&
			    hook_infos[hook].context <= CONTEXT_UNTYPED &&
			    !prototype_find(arch, tracepoint->name))
				assert_string_equal(tracepoint->name,
						    "a tracepoint in prototypes[]");
		}
}

static void every_raw_tracepoint_has_a_prototype(void **state)
{
	for_each_back_end(check_prototypes);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_plain_report_has_only_the_exits_and_the_pauses),
		cmocka_unit_test(each_event_adds_its_own_and_doorbells_need_whole_exits),
		cmocka_unit_test(what_the_classic_mode_cannot_do_is_named),
		cmocka_unit_test(every_back_ends_halts_fit_the_config),
		cmocka_unit_test(every_raw_tracepoint_has_a_prototype),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
