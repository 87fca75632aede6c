// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Checks and drops this process's capabilities. Declared in host.h. */
#include "src/host/host.h"

#include "src/base/log.h"

bool capability_is_held(cap_value_t capability)
{
	cap_flag_value_t value = CAP_CLEAR;
	cap_t held = cap_get_proc();

	if (held)
		cap_get_flag(held, capability, CAP_EFFECTIVE, &value);
	cap_free(held);
	return value == CAP_SET;
}

static void keep_if_held(cap_t kept, cap_value_t capability)
{
	if (!capability_is_held(capability))
		return;
	cap_set_flag(kept, CAP_PERMITTED, 1, &capability, CAP_SET);
	cap_set_flag(kept, CAP_EFFECTIVE, 1, &capability, CAP_SET);
}

int capabilities_drop(uint64_t kept)
{
	cap_t remaining = cap_init();
	int err;

	if (!remaining)
		return fail_no_memory();
	/* Before Linux 5.19, even reading an open BPF map can need one of these two. */
	keep_if_held(remaining, capability_is_held(CAP_BPF) ? CAP_BPF : CAP_SYS_ADMIN);
	for (; kept; kept &= kept - 1)
		keep_if_held(remaining, __builtin_ctzll(kept));
	err = cap_set_proc(remaining) ? fail_errno("drop capabilities") : 0;
	cap_free(remaining);
	return err;
}
