// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Tells from the readings of the vCPUs which are stuck, and which VMs are paused or throttled. */
#include <string.h>
#include <sys/param.h>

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
		is_any_new |= !vcpus->vcpus[i].slot && !vcpu_is_quiet(&vcpus->vcpus[i]);
	for (size_t i = 0; is_any_new && i < MAX_VCPUS; i++) {
		const struct slot *slot = &reader->programs->slots[i];
		const uint32_t serial = slot->serial;
		struct known_vcpu *vcpu = serial ? vcpu_table_find_vcpu(vcpus, serial) : NULL;

		if (vcpu)
			vcpu->slot = slot;
	}
}

/*
 * Firecracker, and QEMU on s390x, may pause a vCPU in the middle of an exit, with no stop. And of
 * a quiet vCPU, /proc tells only that it is in the VMM.
 */
static bool may_be_paused(const struct status_reader *reader, const struct known_vcpu *vcpu)
{
	const enum vcpu_state state = vcpu->reading.state;

	if (vcpu->reading.is_stopped || (state != VCPU_IN_VMM && state != VCPU_UNKNOWN))
		return false;
	return (vcpu_is_quiet(vcpu) && !reader->programs->mode->is_raw) ||
	       arch_native()->pauses_within_exits ||
	       !strcmp(vcpu->known_vm->vm->labels[VM_MANAGER], "firecracker");
}

static void add_to_vm(const struct status_reader *reader, const struct known_vcpu *vcpu)
{
	const struct vcpu_reading *reading = &vcpu->reading;
	struct vm_reading *vm = &vcpu->known_vm->reading;

	if (!reading->is_valid)
		return;
	if (vcpu_is_quiet(vcpu) && reading->state == VCPU_NO_THREAD) {
		vm->has_unused_vcpu = true;
		return;
	}
	vm->has_thread = true;
	vm->has_seen_exit |= !vcpu_is_quiet(vcpu);
	vm->exited_for_ns = MIN(vm->exited_for_ns, reading->exited_for_ns);
	vm->throttled_ns = MAX(vm->throttled_ns, MIN(reading->throttled_ns, reader->duration_ns));
	vm->is_throttled |= reading->is_throttled;
	/* Such a vCPU is taken to do as its siblings do. */
	if (reading->exited_for_ns >= MIN_PAUSE_NS && may_be_paused(reader, vcpu))
		return;
	vm->paused_ns = MIN(vm->paused_ns, reading->paused_ns);
	vm->stopped_for_ns = MIN(vm->stopped_for_ns, reading->stopped_for_ns);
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

/* A VM is paused while all its vCPUs are, while a signal has stopped it, and before it has run. */
static int add_vm_status(const struct status_reader *reader, struct known_vm *vm,
			 struct vcpu_statuses *statuses)
{
	struct vm_reading *reading = &vm->reading;
	struct vcpu_status status = {
		.vm = vm->vm,
		.vcpu = ALL_VCPUS,
		.paused_ns = reading->paused_ns == UINT64_MAX ? 0 : reading->paused_ns,
		.throttled_ns = reading->throttled_ns,
		.is_throttled = reading->is_throttled && !vm->has_ended,
	};

	if (!reading->has_thread && reading->has_unused_vcpu)
		status.stalled_ns = elapsed_ns(vm->first_vcpu.first_seen_ns, reader->now_ns);
	else if (reading->stopped_for_ns != UINT64_MAX && !reading->is_throttled)
		status.stalled_ns = reading->stopped_for_ns;
	if (!status.stalled_ns && reading->has_thread && reading->exited_for_ns >= MIN_PAUSE_NS &&
	    process_of(vm).is_stopped) {
		vm->stopped_by_signal_ns = reader->now_ns;
		status.stalled_ns = reading->exited_for_ns;
		status.paused_ns = MIN(reading->exited_for_ns, reader->duration_ns);
	}
	reading->is_paused = status.stalled_ns;
	status.began_unseen = reading->is_paused && !reading->has_seen_exit;
	if (!status_was_paused(&status) && !status.throttled_ns && !status.is_throttled)
		return 0;
	return statuses_add(statuses, &status);
}

static bool is_stuck(const struct status_reader *reader, const struct known_vcpu *vcpu)
{
	const struct vcpu_reading *reading = &vcpu->reading;
	const struct reason_name *reason;

	if (reading->exited_for_ns < STUCK_NS || reading->is_stopped ||
	    vcpu->known_vm->reading.is_paused)
		return false;
	/* A guest halts when all its tasks wait for pages. */
	if (reading->state == VCPU_AWAITS_PAGE)
		return true;
	if (vcpu_is_quiet(vcpu))
		return reading->state == VCPU_ASLEEP || reading->state == VCPU_IN_VMM;
	reason = vcpu_last_reason(reader->exits, vcpu);
	return !reason->is_idle && !reason->may_be_idle && reading->state != VCPU_HALTED &&
	       reading->state != VCPU_PARKED && reading->state != VCPU_WOKEN;
}

static int add_vcpu_status(const struct status_reader *reader, const struct known_vcpu *vcpu,
			   struct vcpu_statuses *statuses)
{
	const struct vcpu_reading *reading = &vcpu->reading;
	const bool is_listed = vcpu_is_quiet(vcpu) && reading->state != VCPU_IS_GONE;
	const bool is_stalled = is_stuck(reader, vcpu) &&
				!is_held_by_signal(vcpu->known_vm, reader->now_ns);
	struct vcpu_status status;

	if (!is_listed && !is_stalled && !reading->watched_ns)
		return 0;
	status = (struct vcpu_status){ .vm = vcpu->known_vm->vm,
				       .vcpu = vcpu->vcpu_id,
				       .state = reading->state };
	budget_finish(vcpu, &status);
	if (is_stalled) {
		status.stalled_ns = reading->exited_for_ns;
		status.stuck_in = reading->facts.has_reason ?
					  reason_decode(reader->exits, reading->facts.reason) :
					  (struct reason){ .name = "unknown", .is_other = true };
		status.began_unseen = vcpu_is_quiet(vcpu);
		status.may_be_paused = may_be_paused(reader, vcpu);
	}
	return statuses_add(statuses, &status);
}

int statuses_read(const struct status_reader *reader, struct vcpu_statuses *statuses)
{
	const struct vcpu_table *vcpus = reader->vcpus;
	int err = 0;

	find_slots(reader);
	for (struct known_vm *vm = vcpus->vms; vm; vm = vm->next)
		vm->reading = (struct vm_reading){ .paused_ns = UINT64_MAX,
						   .stopped_for_ns = UINT64_MAX,
						   .exited_for_ns = UINT64_MAX };
	for (size_t i = 0; i < vcpus->nr_vcpus; i++) {
		vcpu_read(reader, &vcpus->vcpus[i]);
		add_to_vm(reader, &vcpus->vcpus[i]);
	}
	for (struct known_vm *vm = vcpus->vms; vm && !err; vm = vm->next)
		err = add_vm_status(reader, vm, statuses);
	for (size_t i = 0; i < vcpus->nr_vcpus && !err; i++)
		if (vcpus->vcpus[i].reading.is_valid)
			err = add_vcpu_status(reader, &vcpus->vcpus[i], statuses);
	return err;
}
