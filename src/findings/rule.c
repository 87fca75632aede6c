// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The table of rules, and the sentences that several of them have. */
#include "src/findings/rule.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

#include "src/decode/task_names.h"

/* A rule comes before those whose costs are its symptoms. */
const struct rule *const rules[] = {
	&rule_stuck,
	&rule_vmm_throttling,
	&rule_paused,
	&rule_cpu_quota,
	&rule_late_pages,
	&rule_host_swap,
	&rule_dirty_logging,
	&rule_nx_huge_pages,
	&rule_memory_unmapping,
	&rule_lock_spinning,
	&rule_cpu_contention,
	&rule_split_lock,
	&rule_slow_clock,
	&rule_slow_vmm,
	&rule_emulated_device,
	&rule_nested_virtualization,
	&rule_halt_polling,
	&rule_guest_loop,
	&rule_apicv_off,
	&rule_host_interrupts,
	NULL,
};

void say(struct finding *finding, const char *format, ...)
{
	char *text = finding->evidence;
	size_t used = strlen(text);
	char sentence[sizeof(finding->evidence)];
	va_list args;

	va_start(args, format);
	vsnprintf(sentence, sizeof(sentence), format, args);
	va_end(args);
	/* A sentence is left out whole, as a cut could fall within a character. */
	if (used + strlen(sentence) + sizeof(" ") <= sizeof(finding->evidence))
		stpcpy(stpcpy(text + used, used ? " " : ""), sentence);
}

struct exit_label exit_label(const struct cost *cost)
{
	static const char *const nouns[NR_EVENT_KINDS] = {
		[EVENT_IOPORT] = "port ",
		[EVENT_MMIO] = "MMIO at ",
		[EVENT_MSR] = "MSR ",
		[EVENT_CPUID] = "CPUID leaf ",
		[EVENT_HYPERCALL] = "hypercall ",
	};
	const char *description = cost->reason->description;
	struct exit_label label;

	snprintf(label.text, sizeof(label.text), "%s%s%s%.*s%s", nouns[cost->event] ?: "",
		 reason_label(cost->reason).text, description ? " (" : "", FACT_SIZE,
		 description ?: "", description ? ")" : "");
	return label;
}

struct duration_text duration_of(double ns)
{
	return duration_format((uint64_t)fmin(fmax(ns, 0), (double)(INT64_MAX / 2)));
}

void say_largest_exits(struct finding *finding, const struct proof *proof)
{
	enum { MAX_NAMED = 3, LEAST_PART = 10 };

	for (size_t i = 0; i < MIN(proof->nr_largest, MAX_NAMED); i++) {
		const struct cost *each = &proof->largest[i];

		if (each->samples > 0 && (!i || each->ns > proof->sum.ns / LEAST_PART))
			say(finding, "%.0f exits a second are for %s, at %s each.",
			    observed_rate(proof->seen, each->samples), exit_label(each).text,
			    duration_of(each->ns / each->samples).text);
	}
}

void say_setting(struct finding *finding, const struct observation *seen, const char *name)
{
	const char *value = host_setting(&seen->metadata->host, name);

	if (value)
		say(finding, "The host has %s=%s.", name, value);
}

void say_qemu_cpu(struct finding *finding, const struct observation *seen, const char *flag)
{
	const char *cpu = seen->facts->texts[FACT_QEMU_CPU];
	const char *found = strstr(cpu, flag);

	if (!*cpu)
		return;
	if ((found && strncmp(found + strlen(flag), "=off", strlen("=off")) != 0) ||
	    strstr(cpu, "hv-passthrough"))
		say(finding, "Its QEMU has -cpu %s.", cpu);
	else
		say(finding, "Its QEMU has -cpu %s, without %s.", cpu, flag);
}

void blame_task(struct finding *finding, const struct observation *seen, const struct reason *task)
{
	const bool is_own = task_is(task, TASK_OWN_VCPU) || task_is(task, TASK_OWN_THREAD);
	struct culprit culprit = { .pid = is_own ? seen->vm->pid : (pid_t)task->code };
	const char *suffix = strrchr(task->name, '[');

	if (!culprit.pid || !suffix || suffix == task->name)
		return;
	if (is_own)
		snprintf(culprit.name, sizeof(culprit.name), "%s", seen->vm->name);
	else
		snprintf(culprit.name, sizeof(culprit.name), "%.*s", (int)(suffix - task->name - 1),
			 task->name);
	for (size_t i = 0; i < finding->nr_culprits; i++)
		if (finding->culprits[i].pid == culprit.pid)
			return;
	if (finding->nr_culprits < MAX_CULPRITS)
		finding->culprits[finding->nr_culprits++] = culprit;
}
