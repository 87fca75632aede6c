// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/findings/print.h"

#include <inttypes.h>
#include <math.h>

#include "src/base/text.h"

enum { LINE_WIDTH = 80, BAR_WIDTH = LINE_WIDTH - 2 };

/* The letter of each part in the bar. */
static const char bar_letters[NR_BUDGET_PARTS] = {
	[BUDGET_GUEST] = '#',	  [BUDGET_KVM] = 'K',	  [BUDGET_VMM] = 'V',
	[BUDGET_RUNQUEUE] = 'W',  [BUDGET_QUOTA] = 'Q',	  [BUDGET_MEMORY] = 'M',
	[BUDGET_ASLEEP] = 'S',	  [BUDGET_POLLING] = 'p', [BUDGET_IDLE] = '.',
	[BUDGET_THROTTLED] = 'T', [BUDGET_PAUSED] = 'P',  [BUDGET_UNKNOWN] = '?',
};

/* How many bytes of @text fit in @width cells: whole words, or else whole characters. */
static size_t fitting_length(const char *text, int width)
{
	size_t word_end = 0;
	size_t length = 0;

	while (text[length]) {
		char character[5] = "";
		size_t size = 1;

		while (size < sizeof(character) - 1 && (text[length + size] & 0xc0) == 0x80)
			size++;
		word_end = text[length] == ' ' ? length : word_end;
		width -= text_width(memcpy(character, text + length, size));
		if (width < 0)
			return word_end ?: length;
		length += size;
	}
	return length;
}

/* Further lines are indented as far as @lead reaches. */
static void print_wrapped(FILE *stream, const char *lead, const char *text)
{
	const int indent = (int)strlen(lead);

	do {
		const size_t length = fitting_length(text, LINE_WIDTH - indent);

		fprintf(stream, "%*s%.*s\n", indent, lead, (int)length, text);
		text += length + (text[length] == ' ');
		lead = "";
	} while (*text);
}

static void print_budget(FILE *stream, const struct time_budget *budget)
{
	unsigned __int128 sum_ns = 0;
	long nr_cells = 0;
	int column = 0;

	fputc('[', stream);
	for (size_t part = 0; part < NR_BUDGET_PARTS; part++) {
		sum_ns += budget->ns[part];
		for (; nr_cells < lround(percent(sum_ns, budget->watched_ns) / 100 * BAR_WIDTH);
		     nr_cells++)
			fputc(bar_letters[part], stream);
	}
	fputs("]\n", stream);
	for (size_t part = 0; part < NR_BUDGET_PARTS; part++) {
		const double share = percent(budget->ns[part], budget->watched_ns);
		char item[48];
		const int width = snprintf(item, sizeof(item), "%c %.0f%% %s", bar_letters[part],
					   share, budget_names[part].phrase);

		if (share <= 0.5)
			continue;
		if (column + 3 + width > LINE_WIDTH) {
			fputc('\n', stream);
			column = 0;
		}
		column += fprintf(stream, "%s%s", column ? "   " : " ", item);
	}
	fputc('\n', stream);
}

struct finding_text finding_summary(const struct finding *finding, const struct vm_verdict *vm)
{
	struct finding_text summary;
	char worst[48] = "";

	if (vm->nr_vcpus > 1 && finding->worst_percent > 1.5 * finding->percent)
		snprintf(worst, sizeof(worst), " (%.0f%% of vCPU %" PRIu32 "'s)",
			 finding->worst_percent, finding->worst_vcpu);
	snprintf(summary.text, sizeof(summary.text), "%s %.*f%% of its time%s %s",
		 finding->is_likely ? "Likely loses" : "Loses", finding->percent < 1,
		 finding->percent, worst, finding->rule->phrase);
	return summary;
}

struct finding_text finding_command(const struct finding *finding, const struct vm *vm)
{
	struct finding_text command;

	snprintf(command.text, sizeof(command.text), "kvmstat-bpf %s -p %d", finding->arguments,
		 vm->pid);
	return command;
}

struct verdict_remark vm_verdict_remark(const struct vm_verdict *vm)
{
	struct verdict_remark remark = { "No finding in what could be checked." };

	if (*vm->unexplained.text)
		snprintf(remark.text, sizeof(remark.text),
			 "No known cause explains that %.0f%% of a vCPU's time goes to %s.",
			 vm->unexplained_percent, vm->unexplained.text);
	else if (vm->budget.watched_ns)
		remark = (struct verdict_remark){
			"No finding: the host is not what slows this VM."
		};
	return remark;
}

const char verdict_blind_spots[] =
	"From the host, a guest that waits for a slow virtual disk or network looks idle, and one that is busy with its own work looks healthy. Look for those in the guest.";

static void print_finding(FILE *stream, const struct vm_verdict *vm, size_t place)
{
	const struct finding *finding = &vm->findings[place];
	char title[sizeof(struct finding_text) + 32];
	char number[24];

	snprintf(number, sizeof(number), "%zu. ", place + 1);
	snprintf(title, sizeof(title), "%s (%s).", finding_summary(finding, vm).text,
		 finding->rule->id);
	fputc('\n', stream);
	print_wrapped(stream, number, title);
	print_wrapped(stream, "   Evidence: ", finding->evidence);
	print_wrapped(stream, "   Cure:     ", finding->cure);
	print_wrapped(stream, "   More:     ", finding_command(finding, vm->vm).text);
}

static void print_vm(FILE *stream, const struct vm_verdict *vm)
{
	char text[VM_NAME_SIZE + FACT_SIZE + 128];

	snprintf(text, sizeof(text), "%s%s%s (pid %d), %zu vCPU%s, over %s", vm->vm->name,
		 *vm->vm->host ? " on " : "", vm->vm->host, vm->vm->pid, vm->nr_vcpus,
		 vm->nr_vcpus == 1 ? "" : "s", duration_of(vm->duration_ns).text);
	print_wrapped(stream, "", text);
	if (vm->budget.watched_ns)
		print_budget(stream, &vm->budget);
	for (size_t i = 0; i < vm->nr_findings; i++)
		print_finding(stream, vm, i);
	if (*vm->unexplained.text || !vm->nr_findings) {
		fputs(vm->nr_findings ? "\n" : "", stream);
		print_wrapped(stream, "", vm_verdict_remark(vm).text);
	}
}

void verdict_print(FILE *stream, const struct verdict *verdict)
{
	bool has_healthy_vm = false;

	if (!verdict->nr_vms)
		fputs("There was no VM to judge.\n", stream);
	for (size_t i = 0; i < verdict->nr_vms; i++) {
		fputs(i ? "\n" : "", stream);
		print_vm(stream, &verdict->vms[i]);
		has_healthy_vm |= !verdict->vms[i].nr_findings;
	}
	if (has_healthy_vm) {
		fputc('\n', stream);
		print_wrapped(stream, "", verdict_blind_spots);
	}
	if (verdict->nr_gaps)
		fputs("\nNot checked, as it was not measured:\n", stream);
	for (size_t i = 0; i < verdict->nr_gaps; i++)
		print_wrapped(stream, "- ", verdict->gaps[i]);
	if (verdict->nr_dropped)
		fprintf(stream, "\nLost events: %" PRIu64 "\n", verdict->nr_dropped);
}
