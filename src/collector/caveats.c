// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The caveats: what the programs may get wrong on this host, although they load and attach. */
#include "src/collector/collector.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <string.h>

#include "src/base/file.h"
#include "src/collector/programs.h"
#include "src/host/host.h"
#include "src/host/tracefs.h"

#define PREEMPTED_READER \
	"a vCPU that preempts the reader of any BPF map goes unseen by classic tracepoints"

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

/*
 * The kernel counts how often it has skipped each program. That is one for each exit, but it does
 * not tell how many of the other events a skipped stretch had, unless raw programs saw the stretch.
 */
static bool can_count_misses(const struct programs *programs)
{
	return kernel_counts_misses(programs) && (programs->mode->is_raw || !programs->extended ||
						  !programs->extended->nr_keyed_events);
}

static struct check_result check_counted_misses(const struct programs *programs,
						const struct backend *backend)
{
	if (programs->mode->is_raw || !host_may_preempt() || !can_count_misses(programs))
		return MET;
	return unmet(PREEMPTED_READER
		     "; such exits are shown as lost, but other events may not be");
}

static struct check_result check_silent_misses(const struct programs *programs,
					       const struct backend *backend)
{
	if (!programs_have_classic(programs) || !host_may_preempt() || can_count_misses(programs))
		return MET;
	return unmet(
		PREEMPTED_READER
		"; this kernel keeps no count of what is lost that way, so run such readers under 'chrt -Rf 1' or boot with preempt=voluntary");
}

/* For "check", whose own programs are all raw. */
static struct check_result check_other_events(const struct programs *programs,
					      const struct backend *backend)
{
	if (programs_have_classic(programs) || !host_may_preempt() ||
	    kernel_counts_misses(programs))
		return MET;
	return unmet(
		"'trace', 'profile' and the events emulate, nested, mmu and unmap may lose some uncounted, as " PREEMPTED_READER);
}

bool backend_has_blind_spot(const struct backend *backend)
{
	const char *events = tracefs_events();

	return backend->blind_spot.text &&
	       !(events && tracefs_has(events, &backend->blind_spot.fixed_with));
}

static struct check_result check_blind_spot(const struct programs *programs,
					    const struct backend *backend)
{
	if (!backend_has_blind_spot(backend))
		return MET;
	return unmet("this kernel may leave untraced the %s; such exits are shown as lost",
		     backend->blind_spot.text);
}

static struct check_result check_clock(const struct programs *programs,
				       const struct backend *backend)
{
	char name[32];

	file_read(name, sizeof(name), CLOCK_SOURCE_FILE);
	name[strcspn(name, "\n")] = '\0';
	if (strstr(name, "jiffies"))
		return unmet(
			"the clock source is %s, which moves only at each tick, so exits have no usable times; see 'dmesg | grep clocksource' for why",
			name);
	if (!strcmp(name, "hpet") || !strcmp(name, "acpi_pm"))
		return unmet(
			"the clock source is %s, so each exit pays for two slow reads with interrupts off, and looks longer; see 'dmesg | grep -i tsc' for why it is not the TSC",
			name);
	return MET;
}

const struct caveat caveats[] = {
	{ .name = "not raw", .check = check_fallback },
	{ .name = "classic", .check = check_identity },
	{ .name = "preemption", .check = check_counted_misses },
	{ .name = "preemption", .check = check_silent_misses, .is_warning = true },
	{ .name = "preemption", .check = check_other_events },
	{ .name = "fast path", .check = check_blind_spot },
	{ .name = "clock", .check = check_clock, .is_warning = true },
	{},
};
