// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The caveats: what the programs may get wrong on this host, although they load and attach. */
#include "src/collector/collector.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include "src/collector/programs.h"
#include "src/host/host.h"
#include "src/host/tracefs.h"

/* struct bpf_link_info has this size from Linux 6.7, which also began to count classic misses. */
enum { LINK_INFO_WITH_MISSES = 56 };

static struct check_result check_fallback(const struct programs *programs,
					  const struct backend *backend)
{
	return *programs->fallback_cause.text ? programs->fallback_cause : MET;
}

static struct check_result check_identity(const struct programs *programs,
					  const struct backend *backend)
{
	const bool has_ids = backend->events[0]->hooks[HOOK_EXIT].fields[RECORD_VCPU_ID];

	if (programs->mode != &attach_classic)
		return MET;
	return unmet("the VMs of one process count as one%s%s",
		     has_ids ? "" : ", a vCPU's id is its thread's",
		     host_pid_namespace().is_initial ?
			     "" :
			     ", VMs in pid namespaces below are left out");
}

static bool kernel_counts_misses(const struct programs *programs)
{
	uint64_t info[LINK_INFO_WITH_MISSES / sizeof(uint64_t)] = {};
	uint32_t size = sizeof(info);

	return !bpf_obj_get_info_by_fd(bpf_link__fd(programs->links[HOOK_EXIT]), info, &size) &&
	       size == sizeof(info);
}

static struct check_result check_misses(const struct programs *programs, bool are_counted)
{
	if (programs->mode != &attach_classic || !host_may_preempt() ||
	    kernel_counts_misses(programs) != are_counted)
		return MET;
	return unmet(
		"a vCPU that preempts the reader of any BPF map goes unseen by classic tracepoints; %s",
		are_counted ?
			"such exits are shown as lost" :
			"this kernel keeps no count of that, so run under 'chrt -Rf 1' or boot with preempt=voluntary");
}

static struct check_result check_counted_misses(const struct programs *programs,
						const struct backend *backend)
{
	return check_misses(programs, true);
}

static struct check_result check_silent_misses(const struct programs *programs,
					       const struct backend *backend)
{
	return check_misses(programs, false);
}

static struct check_result check_blind_spot(const struct programs *programs,
					    const struct backend *backend)
{
	const struct blind_spot *spot = &backend->blind_spot;
	const char *events = tracefs_events();

	if (!spot->text || (events && tracefs_has(events, &spot->fixed_with)))
		return MET;
	return unmet("this kernel may leave untraced the %s; such exits are shown as lost",
		     spot->text);
}

const struct caveat caveats[] = {
	{ .name = "not raw", .check = check_fallback },
	{ .name = "classic", .check = check_identity },
	{ .name = "preemption", .check = check_counted_misses },
	{ .name = "preemption", .check = check_silent_misses, .hides_losses = true },
	{ .name = "fast path", .check = check_blind_spot },
	{},
};
