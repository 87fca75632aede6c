// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Reads the vCPUs' slots to find stuck vCPUs, paused VMs and the time spent in the guest. */
#include <sys/param.h>

#include "bpf/shared/pairing.h"
#include "src/base/clock.h"
#include "src/collector/maps.h"
#include "src/collector/programs.h"
#include "src/host/process.h"

#define STUCK_NS NSEC_PER_SEC

static void find_slots(const struct status_reader *reader)
{
	const struct vcpu_table *vcpus = reader->vcpus;
	bool is_any_new = false;

	for (size_t i = 0; i < vcpus->nr_vcpus; i++)
		is_any_new |= !vcpus->vcpus[i].slot;
	for (size_t i = 0; is_any_new && i < MAX_VCPUS; i++) {
		const struct slot *slot = &reader->programs->slots[i];
		const uint32_t serial = slot->serial;
		struct known_vcpu *vcpu = serial ? vcpu_table_find_vcpu(vcpus, serial) : NULL;

		if (vcpu)
			vcpu->slot = slot;
	}
}

/* Returns false if @vcpu has no slot. The copy races with the vCPU, so it may mix two exits. */
static bool copy_slot(const struct known_vcpu *vcpu, struct slot *copy)
{
	if (!vcpu->slot)
		return false;
	*copy = *(const volatile struct slot *)vcpu->slot;
	return copy->serial == vcpu->serial;
}

static uint64_t exited_for_ns(const struct slot *slot, uint64_t now_ns)
{
	return slot_is_in_guest(slot) ? 0 : elapsed_ns(slot->exit_ns, now_ns);
}

static uint64_t stopped_for_ns(const struct slot *slot, uint64_t now_ns)
{
	const uint64_t ns = slot_is_stopped(slot) ? elapsed_ns(slot->stopped_ns, now_ns) : 0;

	return ns >= MIN_PAUSE_NS ? ns : 0;
}

/* Returns how far @total is ahead of *@seen, which never goes back. */
static uint64_t advance_to(uint64_t *seen, uint64_t total)
{
	const uint64_t gain = elapsed_ns(*seen, total);

	*seen += gain;
	return gain;
}

/* A destroyed vCPU's last exit stays pending and looks stuck, so check that the vCPU exists. */
static bool may_be_gone(const struct status_reader *reader, struct known_vcpu *vcpu,
			const struct slot *slot)
{
	const struct programs *programs = reader->programs;
	enum vcpu_existence existence = VCPU_EXISTS;

	if (!vcpu_has_ended(vcpu) && exited_for_ns(slot, reader->now_ns) >= MIN_PAUSE_NS)
		existence = programs->mode->probe_vcpu(programs, slot, vcpu->address,
						       &vcpu->known_vm->first_vcpu);
	vcpu->is_gone |= existence == VCPU_IS_GONE;
	return vcpu_has_ended(vcpu) || existence != VCPU_EXISTS;
}

static void read_guest_time(struct vcpu_status *status, struct known_vcpu *vcpu,
			    const struct slot *slot, uint64_t until_ns)
{
	const uint64_t running_ns = slot_is_in_guest(slot) ?
					    elapsed_ns(slot->entered_ns, until_ns) :
					    0;
	const uint64_t guest_ns = advance_to(&vcpu->guest_ns, slot->guest_ns + running_ns);

	vcpu->watched_until_ns = vcpu->watched_until_ns ?: vcpu->first_seen_ns;
	status->watched_ns = advance_to(&vcpu->watched_until_ns, until_ns);
	status->guest_ns = MIN(guest_ns, status->watched_ns);
}

static void read_stall(const struct status_reader *reader, struct vcpu_status *status,
		       const struct slot *slot)
{
	const uint64_t ns = exited_for_ns(slot, reader->now_ns);
	const struct reason_name *known;

	if (ns < STUCK_NS || slot_is_stopped(slot))
		return;
	status->stuck_in = reason_decode(reader->exits, slot->reason);
	known = reason_find_code(reader->exits, status->stuck_in.code);
	if (!known || !(known->is_idle || known->may_power_off))
		status->stalled_ns = ns;
}

static void update_vm_pause(struct known_vcpu *vcpu, const struct slot *slot, uint64_t now_ns,
			    bool is_gone)
{
	struct known_vm *vm = vcpu->known_vm;
	const uint64_t for_ns = is_gone ? 0 : stopped_for_ns(slot, now_ns);
	const uint64_t paused_ns = advance_to(&vcpu->paused_ns, slot->paused_ns + for_ns);

	vm->paused_ns = MIN(vm->paused_ns, paused_ns);
	vm->stopped_for_ns = MIN(vm->stopped_for_ns, for_ns);
	vm->exited_for_ns = MIN(vm->exited_for_ns, is_gone ? 0 : exited_for_ns(slot, now_ns));
}

/* Reads the VM's process from /proc. The result is zeroed if that fails. */
static struct process process_of(const struct known_vm *vm)
{
	struct process process;

	process_read((pid_t)vm->first_vcpu.process.pid, &process);
	return process;
}

/*
 * Whether a signal explains why a vCPU of @vm has not entered the guest. A process that was just
 * continued or killed has woken before its vCPUs have run, so a stop counts for a while longer.
 */
static bool is_held_by_signal(struct known_vm *vm, uint64_t now_ns)
{
	const struct process process = process_of(vm);

	if (process.is_stopped)
		vm->stopped_by_signal_ns = now_ns;
	return elapsed_ns(vm->stopped_by_signal_ns, now_ns) < STUCK_NS || process.is_dying ||
	       process_has_ended(&vm->first_vcpu.process);
}

static int read_vcpu(const struct status_reader *reader, struct known_vcpu *vcpu,
		     struct vcpu_statuses *statuses)
{
	struct vcpu_status status = { .vm = vcpu->known_vm->vm, .vcpu = vcpu->vcpu_id };
	struct slot slot;
	bool is_gone;

	if (!copy_slot(vcpu, &slot))
		return 0;
	is_gone = may_be_gone(reader, vcpu, &slot);
	update_vm_pause(vcpu, &slot, reader->now_ns, is_gone);
	if (programs_have_breakdown(reader->programs))
		read_guest_time(&status, vcpu, &slot,
				is_gone ? MAX(slot.exit_ns, slot.entered_ns) : reader->now_ns);
	if (!is_gone)
		read_stall(reader, &status, &slot);
	if (status.stalled_ns && is_held_by_signal(vcpu->known_vm, reader->now_ns))
		status.stalled_ns = 0;
	return status.watched_ns || status.stalled_ns ? statuses_add(statuses, &status) : 0;
}

/* A VM is paused while all its vCPUs are, or while a signal has stopped its process. */
static int read_vm(const struct status_reader *reader, const struct known_vm *vm,
		   struct vcpu_statuses *statuses)
{
	struct vcpu_status status = {
		.vm = vm->vm,
		.vcpu = ALL_VCPUS,
		.paused_ns = vm->paused_ns,
		.stalled_ns = vm->stopped_for_ns,
	};

	if (vm->paused_ns == UINT64_MAX)
		return 0;
	if (!status.stalled_ns && vm->exited_for_ns >= MIN_PAUSE_NS && process_of(vm).is_stopped) {
		status.stalled_ns = vm->exited_for_ns;
		status.paused_ns = MIN(vm->exited_for_ns, reader->duration_ns);
	}
	return status.paused_ns || status.stalled_ns ? statuses_add(statuses, &status) : 0;
}

int statuses_read(const struct status_reader *reader, struct vcpu_statuses *statuses)
{
	const struct vcpu_table *vcpus = reader->vcpus;
	int err = 0;

	find_slots(reader);
	for (struct known_vm *vm = vcpus->vms; vm; vm = vm->next)
		vm->paused_ns = vm->stopped_for_ns = vm->exited_for_ns = UINT64_MAX;
	for (size_t i = 0; i < vcpus->nr_vcpus && !err; i++)
		err = read_vcpu(reader, &vcpus->vcpus[i], statuses);
	for (const struct known_vm *vm = vcpus->vms; vm && !err; vm = vm->next)
		err = read_vm(reader, vm, statuses);
	return err;
}
