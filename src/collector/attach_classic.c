// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The classic attach mode: perf's tracepoints, whose records are laid out in tracefs. */
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "src/base/clock.h"
#include "src/base/file.h"
#include "src/collector/programs.h"
#include "src/collector/requirements.h"
#include "src/collector/vcpu_table.h"
#include "src/host/host.h"
#include "src/host/process.h"
#include "src/host/tracefs.h"

/* Last, as it uses what the others declare. */
#include "classic.skel.h"
#include "classic_extended.skel.h"

/* Debian's and Ubuntu's kernels add this level. */
enum { PARANOID_ABOUT_EVERYONE = 3 };

static struct check_result classic_open(struct programs *programs, const struct backend *backend,
					bool is_extended)
{
	if (is_extended ? !programs_open_extended(programs, classic_extended_bpf) :
			  !programs_open(programs, classic_bpf))
		return requirements_explain(-errno);
	return MET;
}

static struct check_result place_fields(struct field_place places[NR_RECORD_FIELDS],
					const struct tracepoint *tracepoint,
					const struct trace_format *format)
{
	for (enum record_field i = 0; i < NR_RECORD_FIELDS; i++) {
		if (!tracepoint->fields[i])
			continue;
		places[i] = trace_format_place(format, tracepoint->fields[i]);
		if (!places[i].size)
			return unmet(
				"the tracepoint %s:%s has no number in a field '%s'; please report it with 'uname -r'",
				tracepoint->system, tracepoint->name, tracepoint->fields[i]);
	}
	return MET;
}

static struct check_result explain_tracefs(int error, const struct tracepoint *tracepoint)
{
	if (error == EACCES)
		return unmet(
			"/sys/kernel/tracing is closed to this user; run with sudo, or grant CAP_DAC_READ_SEARCH");
	if (error == ENOENT)
		return unmet(
			"tracefs is not mounted; run 'sudo mount -t tracefs none /sys/kernel/tracing'");
	/* Lockdown closes tracefs as well. */
	if (error == EPERM)
		return requirements_explain(-error);
	return unmet("cannot read the format of %s:%s (%s); please report it with 'uname -r'",
		     tracepoint->system, tracepoint->name, strerror(error));
}

static struct check_result classic_set_target(struct programs *programs, enum hook hook,
					      const struct tracepoint *tracepoint, bool *is_missing)
{
	const char *events = tracefs_events();
	struct trace_format format;
	struct check_result found;
	int err;

	if (!events)
		return explain_tracefs(errno, tracepoint);
	err = trace_format_read(&format, events, tracepoint);
	*is_missing = err == -ENOENT;
	if (err) {
		found = explain_tracefs(-err, tracepoint);
	} else {
		programs->tracepoint_ids[hook] = (uint32_t)format.event->id;
		found = place_fields(programs->config->places[hook], tracepoint, &format);
	}
	trace_format_free(&format);
	return found;
}

static long perf_paranoia(void)
{
	char level[16];

	file_read(level, sizeof(level), "/proc/sys/kernel/perf_event_paranoid");
	return strtol(level, NULL, 10);
}

static struct check_result classic_explain_attach(int error)
{
	if (error == EACCES && !capability_is_held(CAP_SYS_ADMIN) &&
	    perf_paranoia() >= PARANOID_ABOUT_EVERYONE)
		return unmet(
			"kernel.perf_event_paranoid keeps perf events from all who lack CAP_SYS_ADMIN; grant that, or run 'sudo sysctl kernel.perf_event_paranoid=2'");
	return MET;
}

static struct bpf_link *classic_attach(struct programs *programs, enum hook hook,
				       const struct tracepoint *tracepoint)
{
	const struct perf_event_attr event = {
		.type = PERF_TYPE_TRACEPOINT,
		.size = sizeof(event),
		.config = programs->tracepoint_ids[hook],
	};
	/* The program runs for every thread. The event is only ours, so no vCPU pays to count it. */
	const int fd = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
	struct bpf_link *link = fd < 0 ? NULL :
					 bpf_program__attach_perf_event(programs->hooks[hook], fd);

	/* A link owns its event. */
	if (fd >= 0 && !link)
		close(fd);
	return link;
}

static bool is_in_scope(const struct plan *plan, pid_t pid)
{
	bool is_listed = false;

	for (size_t i = 0; i < plan->nr_listed; i++)
		is_listed |= plan->listed[i].pid == (uint32_t)pid;
	return plan->scope != SCOPE_DESCENDANTS && is_listed == (plan->scope == SCOPE_LISTED);
}

/* These are known as the programs would know them, whose generations of a pid start at 0. */
static int find_vcpus_of(pid_t pid, struct vcpu_table *vcpus)
{
	struct vcpu_identity identity = { .first_seen_ns = monotonic_ns() -
							   host_clock_offset_ns("monotonic"),
					  .vm_key = (uint64_t)pid };
	struct sleeping_vcpus found = {};
	struct process process;
	int err = process_read(pid, &process) ? 0 : sleeping_vcpus_read(&found, pid);

	identity.process = process.id;
	for (size_t i = 0; i < found.nr_items && !err; i++) {
		const struct sleeping_vcpu *each = &found.items[i];

		identity.vcpu_id = vcpus->has_thread_ids && each->thread ? (uint32_t)each->thread :
									   each->id;
		err = vcpu_table_add_quiet(vcpus, &identity, each->state);
	}
	free(found.items);
	return err;
}

/* In a container, /proc does not have the host's pids that the programs know a VM by. */
static int classic_find_vcpus(const struct programs *programs, const struct plan *plan,
			      struct vcpu_table *vcpus)
{
	struct vm_list list = {};
	int err = programs->config->pid_namespace_device ? 0 : vm_scan_host(&list);

	vcpus->has_thread_ids = !programs->config->places[HOOK_EXIT][RECORD_VCPU_ID].size;
	for (size_t i = 0; i < list.nr_processes && !err; i++)
		if (is_in_scope(plan, list.processes[i].pid))
			err = find_vcpus_of(list.processes[i].pid, vcpus);
	free(list.processes);
	return err;
}

/*
 * A quiet vCPU is still as we found it, or it would have entered the guest. Any other can outlive
 * its thread, so the end of that is only a hint. The thread's number is the host's.
 */
static struct vcpu_probe classic_probe_vcpu(const struct programs *programs,
					    const struct known_vcpu *vcpu)
{
	if (vcpu_is_quiet(vcpu))
		return (struct vcpu_probe){ .state = vcpu->reading.state };
	if (programs->config->pid_namespace_device ||
	    process_has_thread((pid_t)vcpu->pid, (pid_t)vcpu->slot->thread))
		return (struct vcpu_probe){};
	return (struct vcpu_probe){ .state = VCPU_MAY_BE_GONE };
}

const struct attach_mode attach_classic = {
	.name = "classic",
	.open = classic_open,
	.set_target = classic_set_target,
	.attach = classic_attach,
	.explain_attach = classic_explain_attach,
	.find_vcpus = classic_find_vcpus,
	.probe_vcpu = classic_probe_vcpu,
};
