// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Why KVM returned to the VMM. */
#include "arch/events.h"

static const struct reason_name reasons[] = {
	{ .code = 2, .name = "KVM_EXIT_IO" },
	{ .code = 5, .name = "KVM_EXIT_HLT", .is_idle = true },
	{ .code = 6, .name = "KVM_EXIT_MMIO" },
	{ .code = RUN_INTERRUPTED, .name = "KVM_EXIT_INTR" },
	{ .code = RUN_AGAIN, .name = "EAGAIN" },
	{ .code = RUN_FAILED, .name = "error" },
};

const struct event common_userspace = {
	EVENT(EVENT_USERSPACE, "userspace", "KVM_RUN Exit"),
	.hooks = { [HOOK_LEAVE] = { LEAVE_TRACEPOINT, .symbols.field = "reason" } },
	.reasons = REASON_TABLE(reasons),
};
