// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/collector/vcpu_table.h"

#include "src/base/log.h"
#include "src/base/macros.h"
#include "src/collector/priority.h"
#include "src/collector/programs.h"
#include "src/host/process.h"
#include "src/host/vm_names.h"

enum { VCPUS_PER_BATCH = 256 };

struct known_vcpu *vcpu_table_find_vcpu(const struct vcpu_table *table, uint32_t serial)
{
	struct known_vcpu *vcpu;

	index_for_each(vcpu, &table->by_serial, serial, table->vcpus)
		if (vcpu->serial == serial)
			return vcpu;
	return NULL;
}

static bool is_same_vm(const struct vcpu_identity *a, const struct vcpu_identity *b)
{
	return a->vm_key == b->vm_key && a->vm_generation == b->vm_generation;
}

static uint64_t key_of_vm(const struct vcpu_identity *identity)
{
	return identity->vm_key ^ identity->vm_generation;
}

static struct known_vm *find_vm(const struct vcpu_table *table,
				const struct vcpu_identity *identity)
{
	const struct known_vcpu *vcpu;

	index_for_each(vcpu, &table->by_vm, key_of_vm(identity), table->vcpus)
		if (is_same_vm(&vcpu->known_vm->first_vcpu, identity))
			return vcpu->known_vm;
	return NULL;
}

static int reserve_indexes(struct vcpu_table *table, size_t nr_vcpus)
{
	int err = index_reserve(&table->by_serial, nr_vcpus);

	err = err ?: index_reserve(&table->by_address, nr_vcpus);
	return err ?: index_reserve(&table->by_vm, nr_vcpus);
}

static void index_vcpu(struct vcpu_table *table, size_t place)
{
	const struct known_vcpu *vcpu = &table->vcpus[place];

	if (!vcpu_is_quiet(vcpu))
		index_add(&table->by_serial, vcpu->serial, place);
	if (vcpu->address || vcpu_is_quiet(vcpu))
		index_add(&table->by_address, vcpu->address ?: vcpu->pid, place);
	if (!find_vm(table, &vcpu->known_vm->first_vcpu))
		index_add(&table->by_vm, key_of_vm(&vcpu->known_vm->first_vcpu), place);
}

/* The process's start time would not do in the classic attach mode, where it is inexact. */
static uint32_t lasting_id_of(const struct vcpu_table *table, const struct vcpu_identity *identity)
{
	enum { NR_IDS = 999999999 };
	struct process process;
	uint64_t hash = hash_number(HASH_START, identity->process.pid);
	uint32_t id;

	process_read((pid_t)identity->process.pid, &process);
	hash = hash_number(hash,
			   identity->address ? identity->vm_generation : process.id.start_ticks);
	id = (uint32_t)(hash % NR_IDS) + 1;
	for (const struct known_vm *other = table->vms; other;) {
		const bool is_taken = other->vm->lasting_id == id;

		id += is_taken;
		other = is_taken ? table->vms : other->next;
	}
	return id;
}

/* Takes over the reference to @vm. */
static struct known_vm *add_vm(struct vcpu_table *table, struct vm *vm,
			       const struct vcpu_identity *identity)
{
	struct known_vm *known = malloc(sizeof(*known));

	if (!known) {
		vm_put(vm);
		return NULL;
	}
	*known = (struct known_vm){ .next = table->vms, .vm = vm, .first_vcpu = *identity };
	table->vms = known;
	return known;
}

int vcpu_table_take_vms(struct vcpu_table *table, const struct vcpu_table *other)
{
	table->last_vm_id = other->last_vm_id;
	for (const struct known_vm *known = other->vms; known; known = known->next) {
		if (!add_vm(table, vm_get(known->vm), &known->first_vcpu))
			return fail_no_memory();
		table->vms->awaits_vcpus = true;
	}
	return 0;
}

static struct known_vm *find_or_add_vm(struct vcpu_table *table,
				       const struct vcpu_identity *identity)
{
	struct known_vm *known = find_vm(table, identity);
	struct vm *vm;

	if (known)
		return known;
	/* A VM from vcpu_table_take_vms() is in no index until it has a vCPU. */
	for (known = table->vms; known; known = known->next)
		if (known->awaits_vcpus && is_same_vm(&known->first_vcpu, identity))
			return known;

	vm = vm_identify(++table->last_vm_id, identity);
	if (!vm)
		return NULL;
	vm->lasting_id = lasting_id_of(table, identity);
	return add_vm(table, vm, identity);
}

/* Of two vCPUs at one address, the older is gone. The map is unordered, so that may be @vcpu. */
static void mark_older_at_same_address(struct vcpu_table *table, struct known_vcpu *vcpu)
{
	struct known_vcpu *other;

	index_for_each(other, &table->by_address, vcpu->address, table->vcpus) {
		if (other->address != vcpu->address || !vcpu->address)
			continue;
		if (other->first_seen_ns <= vcpu->first_seen_ns)
			other->is_gone = true;
		else
			vcpu->is_gone = true;
	}
}

/* So that its keys take no rows from the vCPUs that were asked for. */
static void mark_unselected(const struct vcpu_table *table, uint32_t serial,
			    struct vcpu_identity identity)
{
	identity.is_unselected = true;
	with_priority(bpf_map__update_elem(table->map, &serial, sizeof(serial), &identity,
					   sizeof(identity), BPF_EXIST));
}

/* Finds a vCPU by its address, or in the classic attach mode a quiet one by its id. */
static struct known_vcpu *find_same_vcpu(const struct vcpu_table *table,
					 const struct vcpu_identity *identity,
					 bool takes_any_thread)
{
	struct known_vcpu *without_thread = NULL;
	struct known_vcpu *vcpu;

	index_for_each(vcpu, &table->by_address, identity->address ?: identity->process.pid,
		       table->vcpus) {
		if (vcpu->address != identity->address || vcpu->is_gone ||
		    !is_same_vm(&vcpu->known_vm->first_vcpu, identity) ||
		    !(vcpu->address || vcpu_is_quiet(vcpu)))
			continue;
		if (vcpu->vcpu_id == identity->vcpu_id)
			return vcpu;
		if (takes_any_thread && vcpu->reading.state == VCPU_IN_VMM)
			without_thread = vcpu;
	}
	return without_thread;
}

static int add_vcpu(struct vcpu_table *table, uint32_t serial, const struct vcpu_identity *identity)
{
	const int err = reserve_indexes(table, table->nr_vcpus + 1);
	struct known_vcpu *vcpu;
	struct known_vm *known_vm;

	if (err)
		return fail_no_memory();
	known_vm = find_or_add_vm(table, identity);
	vcpu = known_vm ? array_push(table->vcpus, table->nr_vcpus) : NULL;
	if (!vcpu)
		return fail_no_memory();
	*vcpu = (struct known_vcpu){
		.serial = serial,
		.pid = identity->process.pid,
		.vcpu_id = identity->vcpu_id,
		.address = identity->address,
		.first_seen_ns = identity->first_seen_ns,
		.known_vm = known_vm,
		.totals.read_ns = identity->first_seen_ns,
	};
	mark_older_at_same_address(table, vcpu);
	index_vcpu(table, table->nr_vcpus - 1);
	known_vm->nr_vcpus++;
	known_vm->awaits_vcpus = false;
	return 0;
}

int vcpu_table_add_quiet(struct vcpu_table *table, const struct vcpu_identity *identity,
			 enum vcpu_state state)
{
	const bool is_known = find_same_vcpu(table, identity, false);
	const int err = is_known ? 0 : add_vcpu(table, 0, identity);

	if (!is_known && !err)
		table->vcpus[table->nr_vcpus - 1].reading.state = state;
	return err;
}

static int add_registered(struct vcpu_table *table, uint32_t serial,
			  const struct vcpu_identity *identity)
{
	struct known_vcpu *vcpu = find_same_vcpu(table, identity, table->has_thread_ids);

	if (vcpu && vcpu_is_quiet(vcpu)) {
		vcpu->serial = serial;
		vcpu->vcpu_id = identity->vcpu_id;
		vcpu->first_seen_ns = identity->first_seen_ns;
		index_add(&table->by_serial, serial, (size_t)(vcpu - table->vcpus));
	} else {
		const int err = add_vcpu(table, serial, identity);

		if (err)
			return err;
		vcpu = &table->vcpus[table->nr_vcpus - 1];
	}
	table->nr_registered++;
	if (table->selection && !selection_has(table->selection, vcpu->known_vm->vm, vcpu->vcpu_id))
		mark_unselected(table, serial, *identity);
	return 0;
}

static void release_slot(const struct vcpu_table *table, uint32_t serial)
{
	with_priority(bpf_map__delete_elem(table->map, &serial, sizeof(serial), 0));
}

int vcpu_table_refresh(struct vcpu_table *table)
{
	struct vcpu_identity identities[VCPUS_PER_BATCH];
	uint32_t serials[VCPUS_PER_BATCH];
	struct map_batch batch = {
		.map = table->map,
		.keys = serials,
		.values = identities,
		.capacity = VCPUS_PER_BATCH,
	};
	int count = 0;
	int err = 0;

	while (!err && (count = map_batch_next(&batch)) > 0) {
		for (int i = 0; i < count && !err; i++) {
			table->saw_hidden_vm |= !identities[i].process.pid;
			/*
			 * We do not track when an unmeasured vCPU ends, so its slot is marked free
			 * at once. It goes on using the slot until another vCPU claims that.
			 */
			if (!identities[i].is_measured)
				release_slot(table, serials[i]);
			else if (!vcpu_table_find_vcpu(table, serials[i]))
				err = add_registered(table, serials[i], &identities[i]);
		}
	}
	return err ?: count;
}

void vcpu_table_mark_ended(struct vcpu_table *table)
{
	for (struct known_vm *known = table->vms; known; known = known->next) {
		known->has_ended = process_has_ended(&known->first_vcpu.process);
		known->vm->is_ending = known->has_ended;
		known->vm->nr_vcpus = known->nr_vcpus;
	}
}

static void remove_vm(struct known_vm **link)
{
	struct known_vm *known = *link;

	*link = known->next;
	vm_put(known->vm);
	for (size_t i = 0; i < known->nr_rows; i++)
		row_baseline_free(&known->rows[i].baseline);
	free(known->rows);
	free(known);
}

void vcpu_table_remove_empty_vms(struct vcpu_table *table)
{
	struct known_vm **link = &table->vms;

	while (*link) {
		struct known_vm *known = *link;

		if (known->nr_vcpus || (known->awaits_vcpus && !known->has_ended)) {
			link = &known->next;
			continue;
		}
		known->vm->has_ended = true;
		remove_vm(link);
	}
}

bool vcpu_table_has_any_ended(const struct vcpu_table *table)
{
	for (size_t i = 0; i < table->nr_vcpus; i++)
		if (vcpu_has_ended(&table->vcpus[i]))
			return true;
	for (const struct known_vm *known = table->vms; known; known = known->next)
		if (known->has_ended)
			return true;
	return false;
}

void vcpu_table_remove_ended(struct vcpu_table *table)
{
	size_t kept = 0;

	index_clear(&table->by_serial);
	index_clear(&table->by_address);
	index_clear(&table->by_vm);
	for (size_t i = 0; i < table->nr_vcpus; i++) {
		const struct known_vcpu *vcpu = &table->vcpus[i];

		if (vcpu_has_ended(vcpu)) {
			if (!vcpu_is_quiet(vcpu))
				release_slot(table, vcpu->serial);
			vcpu->known_vm->nr_vcpus--;
		} else {
			table->vcpus[kept] = *vcpu;
			index_vcpu(table, kept++);
		}
	}
	table->nr_vcpus = kept;
}

void vcpu_table_free(struct vcpu_table *table)
{
	free(table->vcpus);
	index_free(&table->by_serial);
	index_free(&table->by_address);
	index_free(&table->by_vm);
	while (table->vms)
		remove_vm(&table->vms);
	*table = (struct vcpu_table){};
}
