// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/top/table.h"

#include <inttypes.h>
#include <string.h>

#include "src/base/log.h"
#include "src/base/macros.h"
#include "src/base/number.h"

void focus_name(char name[VM_NAME_SIZE], const struct focus *focus, enum level level,
		const struct event *event)
{
	struct reason reason;

	if (level == LEVEL_VMS) {
		snprintf(name, VM_NAME_SIZE, "%s", focus->vm ? focus->vm->name : "all VMs");
	} else if (level == LEVEL_VCPUS && focus->vcpu == ALL_VCPUS) {
		snprintf(name, VM_NAME_SIZE, "all vCPUs");
	} else if (level == LEVEL_VCPUS) {
		snprintf(name, VM_NAME_SIZE, focus->vcpu == NO_VCPU ? "no vCPU" : "vCPU %" PRIu32,
			 focus->vcpu);
	} else if (focus->reason == ALL_REASONS) {
		snprintf(name, VM_NAME_SIZE, "all %s",
			 event->kind == EVENT_VMEXIT ? "reasons" : "keys");
	} else {
		reason = reason_decode(event, focus->reason);
		snprintf(name, VM_NAME_SIZE, "%s", reason_label(&reason).text);
	}
}

static const char *focus_description(const struct focus *focus, const struct table_spec *spec,
				     const struct event *event)
{
	if (!spec->shows_descriptions || focus->reason == ALL_REASONS)
		return NULL;
	return reason_decode(event, focus->reason).description;
}

/* What the whole table sums: the focus, without the part that the cursor selects at this level. */
static struct focus scope_of(const struct table_spec *spec)
{
	return (struct focus){
		.vm = spec->level > LEVEL_VMS ? spec->focus.vm : NULL,
		.vcpu = spec->level > LEVEL_VCPUS ? spec->focus.vcpu : ALL_VCPUS,
		.reason = spec->level > LEVEL_REASONS ? spec->focus.reason : ALL_REASONS,
	};
}

bool table_omits_idle(const struct table_spec *spec)
{
	return spec->omits_idle && scope_of(spec).reason == ALL_REASONS;
}

/* The focus of the line that @status belongs to, in a table of VMs or vCPUs. */
static struct focus line_of(const struct vcpu_status *status, enum level level)
{
	return (struct focus){ status->vm, level == LEVEL_VMS ? ALL_VCPUS : status->vcpu,
			       ALL_REASONS };
}

/* Sums the rows in scope by reason, and by VM or vCPU if the level lists those. */
static int gather(struct snapshot *sums, const struct snapshot *from, const struct table_spec *spec,
		  bool wants_only_keys)
{
	const struct focus scope = scope_of(spec);
	int err = 0;

	for (size_t i = 0; i < from->nr_rows && !err; i++) {
		const struct row *row = &from->rows[i];
		const struct row sum = {
			.vm = spec->level == LEVEL_VMS ? row->vm : scope.vm,
			.vcpu = spec->level == LEVEL_VCPUS ? row->vcpu : scope.vcpu,
			.reason = row->reason,
			.stats = wants_only_keys ? (struct stats){} : row->stats,
		};

		if (focus_has(&scope, row->vm->id, row->vcpu, row->reason))
			err = snapshot_add_row(sums, &sum);
	}
	return err;
}

/* Adds empty rows for what has no samples now, so the line under the cursor does not vanish. */
static int gather_quiet(struct snapshot *sums, const struct figures *figures,
			const struct table_spec *spec)
{
	const struct interval *total = &figures->total;
	const struct focus *cursor = &spec->focus;
	const struct row at_cursor = { .vm = cursor->vm,
				       .vcpu = cursor->vcpu,
				       .reason = cursor->reason };
	const struct focus scope = scope_of(spec);
	int err = 0;

	/* In a recording, the total may be only the interval that is shown. */
	if (figures->browser && !focus_equals(cursor, &scope))
		err = snapshot_add_row(sums, &at_cursor);
	if (spec->level >= LEVEL_REASONS)
		return err ?: gather(sums, &total->snapshots[spec->event], spec, true);
	for (size_t i = 0; i < total->statuses.nr_items && !err; i++) {
		const struct focus line = line_of(&total->statuses.items[i], spec->level);
		const struct row blank = { .vm = line.vm,
					   .vcpu = line.vcpu,
					   .reason = line.reason };

		if (spec->level == LEVEL_VMS ||
		    (line.vm == spec->focus.vm && line.vcpu != ALL_VCPUS))
			err = snapshot_add_row(sums, &blank);
	}
	return err;
}

static int compare_foci(const struct focus *a, const struct focus *b)
{
	if (a->vm != b->vm)
		return COMPARE(a->vm->pid, b->vm->pid) ?: COMPARE(a->vm->id, b->vm->id);
	return COMPARE(a->vcpu, b->vcpu) ?: COMPARE(a->reason, b->reason);
}

static int compare_rows(const void *left, const void *right)
{
	const struct row *a = left;
	const struct row *b = right;

	return compare_foci(&(struct focus){ a->vm, a->vcpu, a->reason },
			    &(struct focus){ b->vm, b->vcpu, b->reason });
}

static int add_entry(struct table *table, const struct focus *focus, const struct table_spec *spec)
{
	struct table_entry *entry = array_push(table->entries, table->nr_entries);

	if (!entry)
		return fail_no_memory();
	*entry = (struct table_entry){
		.focus = *focus,
		.description = focus_description(focus, spec, table->event),
	};
	focus_name(entry->name, focus, table->level, table->event);
	return 0;
}

static int count_row(struct table *table, const struct row *row)
{
	struct table_entry *entry = &table->entries[table->nr_entries - 1];
	const int err = stats_add(&entry->stats, &row->stats);

	if (row->stats.samples > entry->commonest_samples) {
		entry->commonest_samples = row->stats.samples;
		entry->commonest_reason = row->reason;
	}
	if (err || entry == table->entries)
		return err;
	return stats_add(&table->entries[0].stats, &row->stats);
}

/* The rows are sorted, so each belongs to the last entry or to a new one. */
static int add_row(struct table *table, const struct row *row, const struct table_spec *spec)
{
	struct focus focus = { row->vm, row->vcpu, table->entries[0].focus.reason };
	int err = 0;

	if (table_omits_idle(spec) && reason_decode(table->event, row->reason).is_idle)
		return 0;
	if (table->level == LEVEL_REASONS)
		focus.reason = row->reason;
	if (!focus_equals(&focus, &table->entries[table->nr_entries - 1].focus))
		err = add_entry(table, &focus, spec);
	return err ?: count_row(table, row);
}

static int compare_to_entry(const void *focus, const void *entry)
{
	return compare_foci(focus, &((const struct table_entry *)entry)->focus);
}

static void count_status(struct table *table, struct table_entry *entry,
			 const struct vcpu_status *status)
{
	time_budget_add(&entry->budget, status);
	time_budget_add(&table->entries[0].budget, status);
	if (status_is_stuck(status))
		entry->stall = "stuck";
	else if (status->stalled_ns)
		entry->stall = entry->stall ?: "paused";
	else if (status->is_throttled)
		entry->stall = entry->stall ?: "throttled";
}

/* The entries must still be in compare_foci() order, for bsearch(). */
static void add_status(struct table *table, const struct vcpu_status *status)
{
	const struct focus line = line_of(status, table->level);
	struct table_entry *entry = bsearch(&line, table->entries + 1, table->nr_entries - 1,
					    sizeof(*entry), compare_to_entry);

	if (entry)
		count_status(table, entry, status);
	else if (focus_equals(&line, &table->entries[0].focus))
		/* In a table of vCPUs, their VM's pause applies to each. */
		for (size_t i = 1; i < table->nr_entries; i++)
			count_status(table, &table->entries[i], status);
}

static bool shares_pid(const struct table *table, size_t place, size_t other)
{
	return other && other < table->nr_entries &&
	       table->entries[place].focus.vm->pid == table->entries[other].focus.vm->pid;
}

/* Counts live VMs, and adds "#id" to VMs that share a pid. The entries must be in pid order. */
static void count_and_number_vms(struct table *table)
{
	for (size_t i = 1; i < table->nr_entries; i++) {
		struct table_entry *entry = &table->entries[i];
		const struct vm *vm = entry->focus.vm;

		table->nr_live_vms += !vm->has_ended;
		if (shares_pid(table, i, i - 1) || shares_pid(table, i, i + 1))
			snprintf(entry->name, sizeof(entry->name), "%s #%" PRIu32, vm->name,
				 vm->id);
	}
}

static bool is_known_as(const struct vm *vm, const char *text)
{
	uint64_t pid;

	for (enum vm_label label = 0; label < NR_VM_LABELS; label++)
		if (!strcasecmp(vm->labels[label], text))
			return true;
	return number_parse(text, &pid) && pid == (uint64_t)vm->pid;
}

static bool passes_filter(const struct table_entry *entry, const struct table_spec *spec)
{
	return strcasestr(entry->name, spec->filter) ||
	       strcasestr(entry->description ?: "", spec->filter) ||
	       !strcasecmp(entry->stall ?: "", spec->filter) ||
	       (spec->level == LEVEL_VMS && is_known_as(entry->focus.vm, spec->filter));
}

/* An ended VM with no samples is removed, unless the cursor is on it. */
static bool is_gone(const struct table_entry *entry, const struct table_spec *spec)
{
	return spec->level == LEVEL_VMS && entry->focus.vm->has_ended && !entry->stats.samples &&
	       entry->focus.vm != spec->focus.vm;
}

static void filter_entries(struct table *table, const struct table_spec *spec)
{
	size_t nr_kept = 1;

	for (size_t i = 1; i < table->nr_entries; i++) {
		struct table_entry *entry = &table->entries[i];

		if (!is_gone(entry, spec) && passes_filter(entry, spec)) {
			table->entries[nr_kept++] = *entry;
			continue;
		}
		table->nr_hidden += !is_gone(entry, spec);
		stats_free(&entry->stats);
	}
	table->nr_entries = nr_kept;
}

/* strverscmp() would put 0xcf8 after 0x1000. */
static int compare_names(const char *a, const char *b)
{
	const bool are_hex = !strncmp(a, "0x", 2) && !strncmp(b, "0x", 2);

	return (are_hex ? COMPARE(strtoull(a, NULL, 16), strtoull(b, NULL, 16)) : 0) ?:
		       strverscmp(a, b);
}

static int compare_entries(const void *left, const void *right)
{
	const struct table_entry *a = left;
	const struct table_entry *b = right;
	const int order = COMPARE(b->sort_value, a->sort_value) ?: compare_names(a->name, b->name);

	if (order || a->focus.vm == b->focus.vm)
		return order ?: COMPARE(a->focus.reason, b->focus.reason);
	return COMPARE(a->focus.vm->id, b->focus.vm->id);
}

static void sort_entries(struct table *table, const struct sort_key *key)
{
	for (size_t i = 1; key && i < table->nr_entries; i++)
		table->entries[i].sort_value = key->value(&table->entries[i].stats);
	array_sort(table->entries + 1, table->nr_entries - 1, compare_entries);
}

int table_build(struct table *table, const struct figures *figures, const struct table_spec *spec)
{
	const struct interval *interval = spec->is_cumulative ? &figures->total : &figures->latest;
	const struct snapshot *shown = &interval->snapshots[spec->event];
	const struct focus scope = scope_of(spec);
	const bool has_earlier = spec->is_cumulative && !spec->shows_parts;
	struct snapshot sums = {};
	int err;

	*table = (struct table){
		.event = figures->measured.events[spec->event],
		.level = spec->level,
		.is_cumulative = spec->is_cumulative,
		.shows_parts = spec->shows_parts,
		.duration_ns = interval->duration_ns +
			       (has_earlier ? figures->earlier_ns[spec->event] : 0),
	};
	err = add_entry(table, &scope, spec) ?: gather(&sums, shown, spec, false);
	if (!err && has_earlier)
		err = gather(&sums, &figures->earlier.snapshots[spec->event], spec, false);
	err = err ?: gather_quiet(&sums, figures, spec);
	array_sort(sums.rows, sums.nr_rows, compare_rows);
	for (size_t i = 0; i < sums.nr_rows && !err; i++)
		err = add_row(table, &sums.rows[i], spec);
	snapshot_free(&sums);
	if (err)
		return err;

	for (size_t i = 0; spec->level < LEVEL_REASONS && i < interval->statuses.nr_items; i++)
		add_status(table, &interval->statuses.items[i]);
	if (spec->level == LEVEL_VMS)
		count_and_number_vms(table);
	filter_entries(table, spec);
	sort_entries(table, spec->sort_key);
	return 0;
}

void table_free(struct table *table)
{
	for (size_t i = 0; i < table->nr_entries; i++)
		stats_free(&table->entries[i].stats);
	free(table->entries);
	*table = (struct table){};
}

size_t table_find(const struct table *table, const struct focus *focus)
{
	for (size_t i = 0; i < table->nr_entries; i++)
		if (focus_equals(&table->entries[i].focus, focus))
			return i;
	return 0;
}
