// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/why/survey.h"

#include <inttypes.h>
#include <sys/param.h>
#include <unistd.h>

#include "src/base/cgroup_path.h"
#include "src/base/file.h"
#include "src/base/log.h"
#include "src/base/text.h"
#include "src/commands/why/threads.h"
#include "src/findings/exit_kinds.h"
#include "src/host/cmdline.h"

/* Large enough for /proc/PID/status with thousands of CPUs, and /proc/PID/cgroup in version 1. */
enum { MAX_PROC_FILE = 16 * 1024 };

static void copy_line(char fact[VM_LABEL_SIZE], char *text)
{
	text[strcspn(text, "\n")] = '\0';
	printable_copy(fact, VM_LABEL_SIZE, text);
}

/* Its vCPU threads stand for a VM, as a manager may give the others other limits and CPUs. */
static int read_process(struct surveyed_process *process, pid_t pid, struct vm_facts *facts)
{
	static const char cpus_label[] = "Cpus_allowed_list:\t";
	char text[MAX_PROC_FILE];
	struct threads threads;
	const int err = vcpu_threads_find(&threads, pid);
	const pid_t first = threads.nr_ids ? threads.ids[0] : pid;
	char *cpus;

	*process = (struct surveyed_process){ .pid = pid, .memory = process_memory_use(pid) };
	for (size_t i = 0; i < threads.nr_ids; i++) {
		file_read(text, sizeof(text), "/proc/%d/task/%d/schedstat", pid, threads.ids[i]);
		process->cpu_wait_ns += number_after(text, " ");
		file_read(text, sizeof(text), "/proc/%d/task/%d/cgroup", pid, threads.ids[i]);
		quotas_add(&process->quotas, CGROUP_MOUNT, text);
	}
	free(threads.ids);

	file_read(text, sizeof(text), "/proc/%d/task/%d/cgroup", pid, first);
	quotas_add(&process->quotas, CGROUP_MOUNT, text);
	memory_limit_read(facts->texts[FACT_MEMORY_LIMIT], CGROUP_MOUNT, text);
	file_read(text, sizeof(text), "/proc/%d/task/%d/status", pid, first);
	facts->numbers[FACT_SWAP_KB] = number_after(text, "\nVmSwap:");
	cpus = strstr(text, cpus_label);
	if (cpus)
		copy_line(facts->texts[FACT_CPUS], cpus + strlen(cpus_label));
	return err;
}

/* A process that is new has counts of 0. Returns NULL if memory is out. */
static struct surveyed_process *find_or_add(struct survey *survey, pid_t pid)
{
	struct surveyed_process *process;

	index_for_each(process, &survey->index, (uint64_t)pid, survey->processes)
		if (process->pid == pid)
			return process;
	process = index_push(&survey->index, (uint64_t)pid, survey->processes,
			     survey->nr_processes);
	if (process)
		*process = (struct surveyed_process){ .pid = pid };
	return process;
}

static int start_process(struct survey *survey, pid_t pid)
{
	struct surveyed_process *process = find_or_add(survey, pid);

	return process ? read_process(process, pid, &(struct vm_facts){}) : fail_no_memory();
}

int survey_start(struct survey *survey, const struct selection *selection)
{
	struct vm_list list = {};
	int err = selection->pids.nr_ranges ? 0 : vm_scan_host(&list);

	for (size_t i = 0; i < selection->pids.nr_ranges && !err; i++)
		err = start_process(survey, (pid_t)selection->pids.ranges[i].first);
	for (size_t i = 0; i < list.nr_processes && !err; i++)
		err = start_process(survey, list.processes[i].pid);
	free(list.processes);
	return err;
}

void survey_free(struct survey *survey)
{
	free(survey->processes);
	index_free(&survey->index);
	*survey = (struct survey){};
}

/* libvirt's -cpu can have hundreds of flags, so this keeps only those that a rule speaks of. */
static void read_qemu_cpu(struct vm_facts *facts)
{
	static char text[128 * 1024];
	const ssize_t length = file_read(text, sizeof(text), "/proc/%d/cmdline", facts->vm->pid);
	const struct cmdline cmdline = { text, text + MAX(length, 0) };
	char *fact = facts->texts[FACT_QEMU_CPU];

	for (const char *item = cmdline_value(&cmdline, "-cpu"); *item; item += *item == ',') {
		const size_t used = strlen(fact);
		char flag[64];

		snprintf(flag, sizeof(flag), "%s%.*s", used ? "," : "", (int)strcspn(item, ","),
			 item);
		for (char *letter = flag; used && (letter = strchr(letter, '_'));)
			*letter = '-';
		if (!used || after_prefix(flag, ",hv-") || strstr(flag, "svm") ||
		    (strstr(flag, "vmx") && !strstr(flag, "vmx-")))
			printable_copy(fact + used, VM_LABEL_SIZE - used, flag);
		item += strcspn(item, ",");
	}
}

static void read_costliest_irq(struct vm_facts *facts, const struct observation *seen)
{
	const struct line *costliest = NULL;
	char text[VM_LABEL_SIZE];

	for (const struct observed_vcpu *vcpu = seen->vcpus; vcpu < seen->vcpus + seen->nr_vcpus;
	     vcpu++) {
		const struct group *irqs = vcpu->groups[EVENT_IRQ];

		for (size_t i = 0; irqs && i < irqs->nr_lines; i++)
			if (exit_kind_of(EVENT_IRQ, &irqs->lines[i].reason)->kind ==
				    COST_DEVICE_IRQ &&
			    (!costliest ||
			     irqs->lines[i].stats->total_ns > costliest->stats->total_ns))
				costliest = &irqs->lines[i];
	}
	if (!costliest)
		return;
	facts->numbers[FACT_IRQ] = costliest->reason.code;
	if (file_read(text, sizeof(text), "/proc/irq/%" PRIu64 "/effective_affinity_list",
		      costliest->reason.code) <= 1)
		file_read(text, sizeof(text), "/proc/irq/%" PRIu64 "/smp_affinity_list",
			  costliest->reason.code);
	copy_line(facts->texts[FACT_IRQ_CPUS], text);
}

static uint64_t rise(uint64_t before, uint64_t now)
{
	return now - MIN(before, now);
}

static int read_vm(struct survey *survey, const struct observation *seen, struct vm_facts *facts)
{
	const struct surveyed_process *before = find_or_add(survey, seen->vm->pid);
	uint64_t *numbers = facts->numbers;
	struct surveyed_process now;
	const int err = before ? read_process(&now, seen->vm->pid, facts) : fail_no_memory();

	if (err)
		return err;
	numbers[FACT_OWN_PID] = (uint64_t)getpid();
	numbers[FACT_CPU_WAIT_NS] = rise(before->cpu_wait_ns, now.cpu_wait_ns);
	numbers[FACT_MINOR_FAULTS] = rise(before->memory.minor_faults, now.memory.minor_faults);
	numbers[FACT_MAJOR_FAULTS] = rise(before->memory.major_faults, now.memory.major_faults);
	numbers[FACT_RESIDENT_GAIN_KB] = rise(before->memory.resident_pages,
					      now.memory.resident_pages) *
					 (uint64_t)getpagesize() / 1024;
	quotas_find_tightest(&now.quotas, &before->quotas, facts);
	read_qemu_cpu(facts);
	read_costliest_irq(facts, seen);
	pager_find(facts);
	return 0;
}

/* Whether a rule may ask where its vCPUs sleep. */
static bool may_sleep_much(const struct observation *seen)
{
	enum { LEAST_PART = 100 };
	const unsigned __int128 *ns = seen->budget.ns;

	return !seen->has_budget || (double)(ns[BUDGET_VMM] + ns[BUDGET_MEMORY] +
					     ns[BUDGET_ASLEEP]) > seen->duration_ns / LEAST_PART;
}

static int read_vms(struct survey *survey, const struct observations *all, struct fact_list *list)
{
	struct vm_facts *facts = calloc(all->nr_items + 1, sizeof(*facts));
	struct vm_facts **sleepers = calloc(all->nr_items + 1, sizeof(struct vm_facts *));
	int err = facts && sleepers ? 0 : fail_no_memory();
	size_t nr_sleepers = 0;

	for (size_t i = 0; i < all->nr_items && !err; i++) {
		const struct observation *seen = &all->items[i];

		if (seen->vm->has_ended || !process_memory_use(seen->vm->pid).resident_pages)
			continue;
		facts[i].vm = (struct vm *)seen->vm;
		err = read_vm(survey, seen, &facts[i]);
		if (may_sleep_much(seen))
			sleepers[nr_sleepers++] = &facts[i];
	}
	/* Only now, as the VMs of one process have the same last reading. */
	for (size_t i = 0; i < all->nr_items && !err; i++)
		err = facts[i].vm ? start_process(survey, facts[i].vm->pid) : 0;
	err = err ?: sleeps_sample(sleepers, nr_sleepers);
	for (size_t i = 0; i < all->nr_items && !err; i++)
		err = facts[i].vm ? fact_list_add(list, &facts[i]) : 0;
	free(sleepers);
	free(facts);
	return err;
}

int survey_read(struct survey *survey, struct interval *interval, const struct verdict_spec *spec)
{
	struct observations all;
	const int err = observations_build(&all, interval, spec->metadata, spec->selection) ?:
				read_vms(survey, &all, &interval->facts);

	observations_free(&all);
	return err;
}
