// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/collector/limits.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include "src/collector/path.h"
#include "src/host/host.h"
#include "src/host/tracefs.h"

/* Linux 6.7 grew struct bpf_link_info to this, in the series that counts classic misses. */
enum { LINK_INFO_WITH_MISSES = 56 };

static struct finding examine_fallback(const struct programs *programs,
				       const struct backend *backend)
{
	return *programs->passed_over.text ? programs->passed_over : MET;
}

static struct finding examine_identity(const struct programs *programs,
				       const struct backend *backend)
{
	const bool has_ids = backend->events[0]->hooks[HOOK_EXIT].fields[RECORD_VCPU_ID];

	if (programs->path != &path_classic)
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

static struct finding examine_misses(const struct programs *programs, bool are_counted)
{
	if (programs->path != &path_classic || !host_may_preempt() ||
	    kernel_counts_misses(programs) != are_counted)
		return MET;
	return unmet(
		"a vCPU that preempts the reader of any BPF map goes unseen by classic tracepoints; %s",
		are_counted ?
			"such exits are shown as lost" :
			"this kernel keeps no count of that, so run under 'chrt -Rf 1' or boot with preempt=voluntary");
}

static struct finding examine_counted_misses(const struct programs *programs,
					     const struct backend *backend)
{
	return examine_misses(programs, true);
}

static struct finding examine_silent_misses(const struct programs *programs,
					    const struct backend *backend)
{
	return examine_misses(programs, false);
}

static struct finding examine_blind_spot(const struct programs *programs,
					 const struct backend *backend)
{
	const struct blind_spot *spot = &backend->blind_spot;
	const char *events = tracefs_events();

	if (!spot->text || (events && tracefs_has(events, &spot->gone_by)))
		return MET;
	return unmet("this kernel may leave untraced the %s; such exits are shown as lost",
		     spot->text);
}

const struct limit limits[] = {
	{ .name = "not raw", .examine = examine_fallback },
	{ .name = "classic", .examine = examine_identity },
	{ .name = "preemption", .examine = examine_counted_misses },
	{ .name = "preemption", .examine = examine_silent_misses, .is_silent = true },
	{ .name = "fast path", .examine = examine_blind_spot },
	{},
};
