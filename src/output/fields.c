// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/output/fields.h"

struct field field_number(const char *name, unsigned __int128 number)
{
	return (struct field){ .name = name, .type = FIELD_NUMBER, .number = number };
}

struct field field_hex(const char *name, uint64_t number)
{
	return (struct field){ .name = name, .type = FIELD_HEX, .number = number };
}

struct field field_flag(const char *name, bool is_set)
{
	return (struct field){ .name = name, .type = FIELD_FLAG, .number = is_set };
}

struct field field_text(const char *name, const char *text)
{
	return (struct field){ .name = name, .type = text ? FIELD_TEXT : FIELD_NULL, .text = text };
}

struct field field_if(bool is_known, struct field field)
{
	return is_known ? field : field_text(field.name, NULL);
}

void fields_add(struct fields *fields, struct field field)
{
	fields->items[fields->nr_items++] = field;
}

struct fields vm_fields(const struct vm *vm)
{
	struct fields fields = {};

	fields_add(&fields, field_if(vm, field_number("pid", vm ? (uint64_t)vm->pid : 0)));
	fields_add(&fields, field_text("vm", vm ? vm->name : NULL));
	fields_add(&fields, field_if(vm, field_number("vm_id", vm ? vm->id : 0)));
	return fields;
}

struct fields exit_fields(const struct vm *vm, uint32_t vcpu, const struct reason *reason)
{
	struct fields fields = vm_fields(vm);

	fields_add(&fields, field_if(vcpu != NO_VCPU, field_number("vcpu", vcpu)));
	fields_add(&fields, field_text("name", reason->name));
	fields_add(&fields, field_if(!reason->is_other, field_number("code", reason->code)));
	fields_add(&fields, field_flag("failed_entry", reason->is_failed_entry));
	fields_add(&fields, field_flag("nested", reason->is_nested));
	return fields;
}

struct fields stuck_fields(const struct vcpu_status *status)
{
	struct fields fields = exit_fields(status->vm, status->vcpu, &status->stuck_in);

	fields_add(&fields, field_number("for_ns", status->stalled_ns));
	fields_add(&fields, field_flag("at_least", status->began_unseen));
	fields_add(&fields, field_text("state", vcpu_state_names[status->state]));
	fields_add(&fields, field_flag("may_be_paused", status->may_be_paused));
	return status_is_stuck(status) ? fields : (struct fields){};
}

struct fields pause_fields(const struct vcpu_status *status)
{
	struct fields fields = vm_fields(status->vm);

	fields_add(&fields, field_number("paused_ns", status->paused_ns));
	fields_add(&fields,
		   field_if(status->stalled_ns, field_number("for_ns", status->stalled_ns)));
	fields_add(&fields, field_flag("at_least", status->began_unseen));
	return status_was_paused(status) ? fields : (struct fields){};
}

struct fields throttling_fields(const struct vcpu_status *status)
{
	struct fields fields = vm_fields(status->vm);

	fields_add(&fields, field_number("throttled_ns", status->throttled_ns));
	return status->throttled_ns ? fields : (struct fields){};
}

void fields_add_budget(struct fields *fields, const struct time_budget *budget)
{
	fields_add(fields, field_number("guest_ns", budget->ns[BUDGET_GUEST]));
	fields_add(fields, field_number("watched_ns", budget->watched_ns));
	for (size_t part = BUDGET_GUEST + 1; part < NR_BUDGET_PARTS; part++)
		fields_add(fields,
			   field_if(time_budget_is_known(budget) || part == BUDGET_UNKNOWN,
				    field_number(budget_names[part].field, budget->ns[part])));
}

struct fields vcpu_budget_fields(const struct vcpu_status *status)
{
	struct fields fields = vm_fields(status->vm);
	struct time_budget budget = {};

	time_budget_add(&budget, status);
	fields_add(&fields, field_number("vcpu", status->vcpu));
	fields_add_budget(&fields, &budget);
	fields_add(&fields, field_text("state", vcpu_state_names[status->state]));
	return status->watched_ns ? fields : (struct fields){};
}

struct fields process_fields(const struct vm_process *process)
{
	struct fields fields = {};

	fields_add(&fields, field_number("pid", (uint64_t)process->pid));
	fields_add(&fields, field_text("vm", process->names.name));
	fields_add(&fields, field_number("vms", process->nr_vms));
	fields_add(&fields, field_number("vcpus", process->nr_vcpus));
	for (enum vm_label label = 0; label < NR_VM_LABELS; label++) {
		const char *value = process->names.labels[label];

		fields_add(&fields, field_text(vm_label_names[label], *value ? value : NULL));
	}
	return fields;
}
