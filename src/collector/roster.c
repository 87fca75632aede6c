// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/collector/roster.h"

#include "src/base/array.h"
#include "src/base/log.h"
#include "src/collector/batch.h"
#include "src/host/process.h"
#include "src/host/vm_name.h"

enum { VCPUS_PER_BATCH = 256 };

struct known_vcpu *roster_find_vcpu(const struct roster *roster, uint32_t serial)
{
	struct index_search search = index_search(&roster->by_serial, serial);

	for (size_t place; index_next(&search, &place);)
		if (roster->vcpus[place].serial == serial)
			return &roster->vcpus[place];
	return NULL;
}

static bool is_same_vm(const struct vcpu_identity *a, const struct vcpu_identity *b)
{
	return a->vm_key == b->vm_key && a->vm_life == b->vm_life;
}

static uint64_t key_of_vm(const struct vcpu_identity *identity)
{
	return identity->vm_key ^ identity->vm_life;
}

static struct known_vm *find_vm(const struct roster *roster, const struct vcpu_identity *identity)
{
	struct index_search search = index_search(&roster->by_vm, key_of_vm(identity));

	for (size_t place; index_next(&search, &place);)
		if (is_same_vm(&roster->vcpus[place].owner->first_vcpu, identity))
			return roster->vcpus[place].owner;
	return NULL;
}

static int reserve_indexes(struct roster *roster, size_t nr_vcpus)
{
	int err = index_reserve(&roster->by_serial, nr_vcpus);

	err = err ?: index_reserve(&roster->by_address, nr_vcpus);
	return err ?: index_reserve(&roster->by_vm, nr_vcpus);
}

static void index_vcpu(struct roster *roster, size_t place)
{
	const struct known_vcpu *vcpu = &roster->vcpus[place];

	index_add(&roster->by_serial, vcpu->serial, place);
	if (vcpu->address)
		index_add(&roster->by_address, vcpu->address, place);
	if (!find_vm(roster, &vcpu->owner->first_vcpu))
		index_add(&roster->by_vm, key_of_vm(&vcpu->owner->first_vcpu), place);
}

static struct known_vm *find_or_add_vm(struct roster *roster, const struct vcpu_identity *identity)
{
	struct known_vm *known = find_vm(roster, identity);
	struct vm *vm;

	if (known)
		return known;

	vm = vm_identify(++roster->last_vm_id, identity);
	known = vm ? malloc(sizeof(*known)) : NULL;
	if (!known) {
		vm_put(vm);
		return NULL;
	}
	*known = (struct known_vm){ .next = roster->vms, .vm = vm, .first_vcpu = *identity };
	roster->vms = known;
	return known;
}

/* The map is read in no order, so the one that is new to us may be the earlier. */
static void settle_address(struct roster *roster, struct known_vcpu *vcpu)
{
	struct index_search search = index_search(&roster->by_address, vcpu->address);

	for (size_t place; index_next(&search, &place);) {
		struct known_vcpu *rival = &roster->vcpus[place];

		if (rival->address != vcpu->address)
			continue;
		if (rival->first_seen_ns <= vcpu->first_seen_ns)
			rival->is_gone = true;
		else
			vcpu->is_gone = true;
	}
}

static int admit(struct roster *roster, uint32_t serial, const struct vcpu_identity *identity)
{
	const int err = reserve_indexes(roster, roster->nr_vcpus + 1);
	struct known_vcpu *vcpu;
	struct known_vm *owner;

	if (err)
		return err;
	owner = find_or_add_vm(roster, identity);
	vcpu = owner ? array_push(roster->vcpus, roster->nr_vcpus) : NULL;
	if (!vcpu)
		return fail_no_memory();
	*vcpu = (struct known_vcpu){
		.serial = serial,
		.pid = identity->process.pid,
		.vcpu_id = identity->vcpu_id,
		.address = identity->address,
		.first_seen_ns = identity->first_seen_ns,
		.owner = owner,
	};
	settle_address(roster, vcpu);
	index_vcpu(roster, roster->nr_vcpus - 1);
	owner->nr_vcpus++;
	roster->nr_admitted++;
	return 0;
}

static void release_slot(const struct roster *roster, uint32_t serial)
{
	bpf_map__delete_elem(roster->vcpus_map, &serial, sizeof(serial), 0);
}

int roster_refresh(struct roster *roster)
{
	struct vcpu_identity identities[VCPUS_PER_BATCH];
	uint32_t serials[VCPUS_PER_BATCH];
	struct batch batch = {
		.map = roster->vcpus_map,
		.keys = serials,
		.values = identities,
		.capacity = VCPUS_PER_BATCH,
	};
	int count = 0;
	int err = 0;

	while (!err && (count = batch_next(&batch)) > 0) {
		for (int i = 0; i < count && !err; i++) {
			roster->saw_hidden_vm |= !identities[i].process.pid;
			/* An ignored vCPU has nothing to lose, and claims again if it must. */
			if (!identities[i].is_measured)
				release_slot(roster, serials[i]);
			else if (!roster_find_vcpu(roster, serials[i]))
				err = admit(roster, serials[i], &identities[i]);
		}
	}
	return err ?: count;
}

void roster_mark_ended(struct roster *roster)
{
	for (struct known_vm *known = roster->vms; known; known = known->next)
		known->has_ended = process_has_ended(&known->first_vcpu.process);
}

static void return_share(const struct roster *roster, const struct vcpu_identity *identity)
{
	const struct share_key vm = { identity->vm_key, identity->vm_life };
	struct share share;

	if (!roster->shares_map ||
	    bpf_map__lookup_elem(roster->shares_map, &vm, sizeof(vm), &share, sizeof(share), 0))
		return;
	bpf_map__delete_elem(roster->shares_map, &vm, sizeof(vm), 0);
	for (size_t kind = 0; kind < NR_EVENT_KINDS; kind++)
		__atomic_fetch_sub(roster->nr_taken_rows, share.nr_rows[kind], __ATOMIC_RELAXED);
}

static void forget_empty_vms(struct roster *roster)
{
	struct known_vm **link = &roster->vms;

	while (*link) {
		struct known_vm *known = *link;

		if (known->nr_vcpus) {
			link = &known->next;
			continue;
		}
		*link = known->next;
		return_share(roster, &known->first_vcpu);
		known->vm->has_ended = true;
		vm_put(known->vm);
		for (size_t i = 0; i < known->nr_rows; i++)
			row_baseline_free(&known->rows[i].baseline);
		free(known->rows);
		free(known);
	}
}

bool roster_has_any_ended(const struct roster *roster)
{
	for (size_t i = 0; i < roster->nr_vcpus; i++)
		if (vcpu_has_ended(&roster->vcpus[i]))
			return true;
	return false;
}

void roster_remove_ended(struct roster *roster)
{
	size_t kept = 0;

	index_clear(&roster->by_serial);
	index_clear(&roster->by_address);
	index_clear(&roster->by_vm);
	for (size_t i = 0; i < roster->nr_vcpus; i++) {
		const struct known_vcpu *vcpu = &roster->vcpus[i];

		if (vcpu_has_ended(vcpu)) {
			release_slot(roster, vcpu->serial);
			vcpu->owner->nr_vcpus--;
		} else {
			roster->vcpus[kept] = *vcpu;
			index_vcpu(roster, kept++);
		}
	}
	roster->nr_vcpus = kept;
	forget_empty_vms(roster);
}

void roster_free(struct roster *roster)
{
	for (size_t i = 0; i < roster->nr_vcpus; i++)
		roster->vcpus[i].owner->nr_vcpus--;
	free(roster->vcpus);
	index_free(&roster->by_serial);
	index_free(&roster->by_address);
	index_free(&roster->by_vm);
	forget_empty_vms(roster);
	*roster = (struct roster){};
}
