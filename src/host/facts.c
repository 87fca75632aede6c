// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Collects the host's name, kernel, CPU vendor and KVM settings, which recordings store. */
#include "src/host/host.h"

#include <string.h>
#include <sys/utsname.h>

#include "src/base/file.h"
#include "src/base/macros.h"
#include "src/base/text.h"

#define PARAMETER(module, name) module "." name, "/sys/module/" module "/parameters/" name

static const struct {
	const char *name;
	const char *path;
} sources[] = {
	{ PARAMETER("kvm", "halt_poll_ns") },
	{ PARAMETER("kvm", "halt_poll_ns_grow") },
	{ PARAMETER("kvm", "halt_poll_ns_grow_start") },
	{ PARAMETER("kvm", "halt_poll_ns_shrink") },
	{ PARAMETER("kvm", "nx_huge_pages") },
	{ PARAMETER("kvm", "tdp_mmu") },
	{ PARAMETER("kvm_intel", "enable_apicv") },
	{ PARAMETER("kvm_intel", "enable_ipiv") },
	{ PARAMETER("kvm_intel", "ept") },
	{ PARAMETER("kvm_intel", "nested") },
	{ PARAMETER("kvm_intel", "ple_gap") },
	{ PARAMETER("kvm_intel", "pml") },
	{ PARAMETER("kvm_intel", "preemption_timer") },
	{ PARAMETER("kvm_intel", "vmentry_l1d_flush") },
	{ PARAMETER("kvm_amd", "avic") },
	{ PARAMETER("kvm_amd", "nested") },
	{ PARAMETER("kvm_amd", "npt") },
	{ PARAMETER("kvm_amd", "pause_filter_count") },
	{ "split_lock_mitigate", "/proc/sys/kernel/split_lock_mitigate" },
	{ "numa_balancing", "/proc/sys/kernel/numa_balancing" },
	{ "transparent_hugepage", "/sys/kernel/mm/transparent_hugepage/enabled" },
	{ "ksm", "/sys/kernel/mm/ksm/run" },
	{ "clocksource", CLOCK_SOURCE_FILE },
};

_Static_assert(ARRAY_SIZE(sources) < MAX_SETTINGS, "a recording could not hold them all");

static void copy_until(char fact[FACT_SIZE], char *text, const char *ends)
{
	text[strcspn(text, ends)] = '\0';
	printable_copy(fact, FACT_SIZE, text);
}

/* x86 and s390x have "vendor_id". On other architectures, use the closest field. */
static void read_cpu_vendor(char vendor[FACT_SIZE])
{
	static const char *const labels[] = {
		"vendor_id", "CPU implementer", "mvendorid", "CPU Family", "\ncpu\t",
	};
	char text[4096];

	file_read(text, sizeof(text), "/proc/cpuinfo");
	for (size_t i = 0; i < ARRAY_SIZE(labels) && !*vendor; i++) {
		char *line = strstr(text, labels[i]);
		char *colon = line ? strstr(line, ": ") : NULL;

		if (colon)
			copy_until(vendor, colon + strlen(": "), "\n");
	}
}

void host_facts_read(struct host_facts *facts)
{
	struct utsname names = {};

	*facts = (struct host_facts){};
	uname(&names);
	printable_copy(facts->hostname, FACT_SIZE, names.nodename);
	printable_copy(facts->kernel, FACT_SIZE, names.release);
	read_cpu_vendor(facts->cpu_vendor);

	for (size_t i = 0; i < ARRAY_SIZE(sources); i++) {
		struct setting *setting = &facts->settings[facts->nr_settings];
		char text[FACT_SIZE];
		char *choice;

		if (file_read(text, sizeof(text), "%s", sources[i].path) <= 0)
			continue;
		/* Of a list such as "always [madvise] never", keep the selected word. */
		choice = strchr(text, '[');
		printable_copy(setting->name, FACT_SIZE, sources[i].name);
		copy_until(setting->value, choice ? choice + 1 : text, "]\n");
		facts->nr_settings++;
	}
}
