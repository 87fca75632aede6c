// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "arch/x86/x86.h"

static const struct landmark devices[] = {
	{ 0x3f8, 8, "serial" },
};

const struct event x86_ioport = {
	EVENT(EVENT_IOPORT, "ioport", "IO Port Access"),
	.hooks[HOOK_IOPORT] = { KVM_TRACEPOINT("kvm_pio", "port", "rw") },
	STYLES([ACCESS_READ] = { .suffix = ":PIN", .landmarks = LANDMARK_TABLE(devices) },
	       [ACCESS_WRITE] = { .suffix = ":POUT", .landmarks = LANDMARK_TABLE(devices) }),
};
