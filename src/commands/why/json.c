// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/why/json.h"

#include "src/base/log.h"
#include "src/base/timestamp.h"
#include "src/findings/print.h"
#include "src/output/fields.h"

struct ranked_finding {
	const struct finding *finding;
	const struct vm_verdict *vm;
};

static int compare_ranked(const void *left, const void *right)
{
	const struct ranked_finding *a = left;
	const struct ranked_finding *b = right;

	return finding_compare(a->finding, b->finding) ?: COMPARE(a->vm, b->vm);
}

static json_t *with_vm(json_t *object, const struct vm *vm)
{
	object = with_member(object, "pid", json_integer(vm->pid));
	object = with_member(object, "vm", json_string(vm->name));
	return *vm->host ? with_member(object, "host", json_string(vm->host)) : object;
}

static json_t *finding_json(const struct finding *finding, const struct vm_verdict *vm)
{
	json_t *object = with_vm(json_pack("{ss}", "cause", finding->rule->id), vm->vm);
	json_t *culprits = json_array();

	for (size_t i = 0; i < finding->nr_culprits; i++)
		culprits = with_item(culprits, json_pack("{si ss}", "pid", finding->culprits[i].pid,
							 "name", finding->culprits[i].name));
	object = with_member(object, "lost_ns_per_second",
			     number_json(finding->lost_ns_per_second));
	object = with_member(object, "likely", json_boolean(finding->is_likely));
	object = with_member(object, "summary", json_string(finding_summary(finding, vm).text));
	object = with_member(object, "evidence", json_string(finding->evidence));
	object = with_member(object, "cure", json_string(finding->cure));
	object = with_member(object, "command", json_string(finding_command(finding, vm->vm).text));
	return with_member(object, "culprits", culprits);
}

static json_t *findings_json(const struct verdict *verdict)
{
	struct ranked_finding *all;
	size_t nr_all = 0;
	json_t *array;

	for (size_t i = 0; i < verdict->nr_vms; i++)
		nr_all += verdict->vms[i].nr_findings;
	all = calloc(nr_all + 1, sizeof(*all));
	if (!all)
		return NULL;
	nr_all = 0;
	for (const struct vm_verdict *vm = verdict->vms; vm < verdict->vms + verdict->nr_vms; vm++)
		for (size_t i = 0; i < vm->nr_findings; i++)
			all[nr_all++] = (struct ranked_finding){ &vm->findings[i], vm };
	array_sort(all, nr_all, compare_ranked);
	array = json_array();
	for (size_t i = 0; i < nr_all; i++)
		array = with_item(array, finding_json(all[i].finding, all[i].vm));
	free(all);
	return array;
}

static json_t *vm_json(const struct vm_verdict *vm)
{
	const char *unexplained = vm->unexplained.text;
	struct fields fields = {};

	fields_add(&fields, field_number("vcpus", vm->nr_vcpus));
	fields_add(&fields, field_text("unexplained", *unexplained ? unexplained : NULL));
	if (vm->budget.watched_ns)
		fields_add_budget(&fields, &vm->budget);
	return with_vm(fields_json(&fields), vm->vm);
}

int verdict_print_json(FILE *stream, const struct verdict *verdict, const struct interval *interval)
{
	json_t *object = json_pack("{ss}", "time", timestamp_utc(interval->end_ns, 0).text);
	json_t *gaps = json_array();
	json_t *vms = json_array();
	int err;

	for (size_t i = 0; i < verdict->nr_vms; i++)
		vms = with_item(vms, vm_json(&verdict->vms[i]));
	for (size_t i = 0; i < verdict->nr_gaps; i++)
		gaps = with_item(gaps, json_string(verdict->gaps[i]));
	object = with_member(object, "duration_ns", number_json(interval->duration_ns));
	object = with_member(object, "dropped", number_json(verdict->nr_dropped));
	object = with_member(object, "findings", findings_json(verdict));
	object = with_member(object, "vms", vms);
	object = with_member(object, "unchecked", gaps);
	err = print_and_free(stream, object, 0);
	fputc('\n', stream);
	return err;
}
