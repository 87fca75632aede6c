// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/collector/roster.h"

#include "src/base/array.h"
#include "src/base/log.h"
#include "src/base/printable.h"
#include "src/collector/batch.h"
#include "src/host/process.h"
#include "src/host/vm_name.h"

enum { VCPUS_PER_BATCH = 256 };

static int compare_serials(const void *left, const void *right)
{
	const struct known_vcpu *a = left;
	const struct known_vcpu *b = right;

	return COMPARE(a->serial, b->serial);
}

static int compare_tenancies(const void *left, const void *right)
{
	const struct known_vcpu *a = left;
	const struct known_vcpu *b = right;

	return COMPARE(a->address, b->address) ?: COMPARE(a->first_seen_ns, b->first_seen_ns);
}

static struct known_vcpu *find_among(struct known_vcpu *vcpus, size_t nr_vcpus, uint32_t serial)
{
	const struct known_vcpu key = { .serial = serial };

	return nr_vcpus ? bsearch(&key, vcpus, nr_vcpus, sizeof(key), compare_serials) : NULL;
}

struct known_vcpu *roster_find(const struct roster *roster, uint32_t serial)
{
	return find_among(roster->vcpus, roster->nr_vcpus, serial);
}

static bool is_same_vm(const struct vcpu_identity *a, const struct vcpu_identity *b)
{
	return a->vm_key == b->vm_key && a->vm_life == b->vm_life;
}

static struct vm *name_vm(uint32_t id, const struct vcpu_identity *identity)
{
	const pid_t pid = (pid_t)identity->process.pid;
	char name[VM_NAME_SIZE];
	struct process now;

	/* The classic path has only a thread's name. */
	vm_name_read(name, pid, process_read(pid, &now) ? identity->comm : now.comm);
	/* By now the pid may be another process's. */
	if (!process_read(pid, &now) && now.id.start_ticks > identity->process.start_ticks)
		printable_copy(name, sizeof(name), identity->comm);
	return vm_new(id, pid, name);
}

static struct known_vm *find_or_add_vm(struct roster *roster, const struct vcpu_identity *identity)
{
	struct known_vm *known;
	struct vm *vm;

	for (known = roster->vms; known; known = known->next)
		if (is_same_vm(&known->first_vcpu, identity))
			return known;

	vm = name_vm(++roster->last_vm_id, identity);
	known = vm ? malloc(sizeof(*known)) : NULL;
	if (!known) {
		vm_put(vm);
		return NULL;
	}
	*known = (struct known_vm){ .next = roster->vms, .vm = vm, .first_vcpu = *identity };
	roster->vms = known;
	return known;
}

static int admit(struct roster *roster, uint32_t serial, const struct vcpu_identity *identity)
{
	struct known_vm *owner = find_or_add_vm(roster, identity);
	struct known_vcpu *vcpu = owner ? array_push(roster->vcpus, roster->nr_vcpus) : NULL;

	if (!vcpu)
		return fail_no_memory();
	*vcpu = (struct known_vcpu){
		.serial = serial,
		.vcpu_id = identity->vcpu_id,
		.address = identity->address,
		.first_seen_ns = identity->first_seen_ns,
		.owner = owner,
	};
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
	const size_t nr_sorted = roster->nr_vcpus;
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
			else if (!find_among(roster->vcpus, nr_sorted, serials[i]))
				err = admit(roster, serials[i], &identities[i]);
		}
	}
	if (roster->nr_vcpus > nr_sorted)
		array_sort(roster->vcpus, roster->nr_vcpus, compare_serials);
	return err ?: count;
}

struct stats *known_vcpu_seen(struct known_vcpu *vcpu, uint32_t reason)
{
	struct known_row *row;

	for (size_t i = 0; i < vcpu->nr_rows; i++)
		if (vcpu->rows[i].reason == reason)
			return &vcpu->rows[i].seen;
	row = array_push(vcpu->rows, vcpu->nr_rows);
	if (!row)
		return NULL;
	*row = (struct known_row){ .reason = reason };
	return &row->seen;
}

/* No tracepoint marks the end of a vCPU. Its process goes, or another vCPU gets its address. */
void roster_mark_ended(struct roster *roster)
{
	struct known_vcpu *vcpus = roster->vcpus;

	for (struct known_vm *known = roster->vms; known; known = known->next)
		known->has_ended = process_has_ended(&known->first_vcpu.process);

	array_sort(vcpus, roster->nr_vcpus, compare_tenancies);
	for (size_t i = 0; i < roster->nr_vcpus; i++)
		vcpus[i].has_ended = vcpus[i].owner->has_ended ||
				     (vcpus[i].address && i + 1 < roster->nr_vcpus &&
				      vcpus[i + 1].address == vcpus[i].address);
	array_sort(vcpus, roster->nr_vcpus, compare_serials);
}

static void forget_vcpu(struct known_vcpu *vcpu)
{
	for (size_t i = 0; i < vcpu->nr_rows; i++)
		stats_free(&vcpu->rows[i].seen);
	free(vcpu->rows);
	vcpu->owner->nr_vcpus--;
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
		vm_put(known->vm);
		free(known);
	}
}

static void delete_from_kernel(const struct roster *roster, const struct known_vcpu *vcpu)
{
	for (size_t i = 0; i < vcpu->nr_rows; i++) {
		const struct row_key key = { .serial = vcpu->serial,
					     .reason = vcpu->rows[i].reason };

		bpf_map__delete_elem(roster->rows_map, &key, sizeof(key), 0);
	}
	release_slot(roster, vcpu->serial);
}

void roster_remove_ended(struct roster *roster)
{
	size_t kept = 0;

	for (size_t i = 0; i < roster->nr_vcpus; i++) {
		struct known_vcpu *vcpu = &roster->vcpus[i];

		if (vcpu->has_ended) {
			delete_from_kernel(roster, vcpu);
			forget_vcpu(vcpu);
		} else {
			roster->vcpus[kept++] = *vcpu;
		}
	}
	roster->nr_vcpus = kept;
	forget_empty_vms(roster);
}

void roster_free(struct roster *roster)
{
	for (size_t i = 0; i < roster->nr_vcpus; i++)
		forget_vcpu(&roster->vcpus[i]);
	free(roster->vcpus);
	forget_empty_vms(roster);
	*roster = (struct roster){};
}
