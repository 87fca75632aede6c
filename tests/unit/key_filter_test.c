// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What the BPF programs are told of --reason, and how they find a hot key. */
#include "tests/unit/support.h"

#include "bpf/shared/pending_event.h"
#include "src/collector/extended.h"

static struct extended_config compile(const struct backend *backend, const struct event *event,
				      const char *word)
{
	struct plan plan = plan_for_exits(backend);
	struct extended_config config;
	struct view_spec view = {};

	add_name(&view.selection.reasons, word);
	plan.view = &view;
	plan.events[0] = event;
	config = extended_config_of(&plan, true);
	selection_free(&view.selection);
	return config;
}

static bool passes(const struct extended_config *config, uint64_t code)
{
	for (size_t i = 0; i < MAX_WANTED_RANGES && config->wanted[i].kind; i++)
		if (code >= config->wanted[i].first && code <= config->wanted[i].last)
			return true;
	return !config->filtered_events;
}

static void each_way_to_name_a_port_rules_the_others_out(void **state)
{
	static const char *const words[] = { "0x3f8", "1016", "0x3f8:POUT", "serial" };
	struct extended_config config;

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		config = compile(&backend_vmx, &x86_ioport, words[i]);
		assert_true(passes(&config, 0x3f8));
		assert_false(passes(&config, 0x1000));
	}
	config = compile(&backend_vmx, &x86_ioport, "other");
	assert_true(passes(&config, 0x1000));
	config = compile(&backend_vmx, event_of("x86", "code"), "read_port:io_instruction");
	assert_true(passes(&config, VMX_IO));
	assert_false(passes(&config, VMX_CPUID));
}

static uint64_t random_key(const struct event *event)
{
	const uint64_t variant = event->has_styles ? random_between(0, MAX_VARIANTS - 1) : 0;
	const struct key_style plain = { .names = event->reasons };
	const struct key_style *style = event->has_styles ? &event->styles[variant] : &plain;
	uint64_t code = random_latency_ns(1, UINT32_MAX);

	if (style->names.nr_names && random_between(0, 1))
		code = style->names.names[random_between(0, style->names.nr_names - 1)].code;
	else if (style->ranges.nr_ranges && random_between(0, 1))
		code = style->ranges.ranges[random_between(0, style->ranges.nr_ranges - 1)].first;
	return key_with((uint32_t)variant, code);
}

static void check_event(const struct backend *backend, const struct event *event)
{
	for (int round = 0; round < 200; round++) {
		const struct reason reason = reason_decode(event, random_key(event));
		const char *word = round % 2 ? reason.description ?: reason.name : reason.name;
		const struct extended_config config = compile(backend, event, word);

		if (reason_may_be(event, word) && !passes(&config, reason.code))
			assert_string_equal(word, event->name);
	}
}

static void no_key_is_ruled_out_by_its_own_name_or_description(void **state)
{
	random_seed(16);
	for (const struct arch *const *arch = arches; *arch; arch++)
		for (const struct backend *const *backend = (*arch)->backends; *backend; backend++)
			for (const struct event *const *event = (*backend)->events; *event; event++)
				if ((*event)->kind != EVENT_VMEXIT &&
				    !event_has((*event)->kind, IS_DECODED))
					check_event(*backend, *event);
}

static void a_key_is_hot_once_it_leads_the_others_at_its_place(void **state)
{
	const uint64_t hot = UINT64_C(0x1230) << 40;
	uint16_t contender = 0;
	int nr_samples = 1;

	for (uint64_t cold = 1; cold < 4096; cold++)
		assert_false(key_is_hot(&contender, cold << 44));
	contender = 0;
	while (!key_is_hot(&contender, hot))
		nr_samples++;
	assert_int_equal(nr_samples, HOT_KEY_SAMPLES);

	/* Another that has every third sample only slows it down. */
	contender = 0;
	for (nr_samples = 1; !key_is_hot(&contender, nr_samples % 3 ? hot : 0); nr_samples++)
		assert_true(nr_samples < 3 * HOT_KEY_SAMPLES);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_way_to_name_a_port_rules_the_others_out),
		cmocka_unit_test(no_key_is_ruled_out_by_its_own_name_or_description),
		cmocka_unit_test(a_key_is_hot_once_it_leads_the_others_at_its_place),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
