// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The part of the hot path that needs no tracepoint, as programs that BPF_PROG_TEST_RUN repeats. */
#include "bpf/pairing.bpf.h"

__u64 owner = 0xffff888004711000;
__u64 clock_ns;

SEC("xdp")
int only_clock(struct xdp_md *unused)
{
	clock_ns = bpf_ktime_get_ns();
	clock_ns += bpf_ktime_get_ns();
	return XDP_PASS;
}

SEC("xdp")
int pair(struct xdp_md *unused)
{
	static const struct vcpu_identity identity = { .is_measured = true };
	struct slot *slot = slot_at_home(owner);

	if (unlikely(slot->owner != owner))
		slot_claim(owner, &identity, HOOK_EXIT);
	/* It goes through 20 reasons in turn. */
	slot->key.reason = slot->key.reason < 19 ? slot->key.reason + 1 : 0;
	exit_begin(slot);

	slot = slot_at_home(owner);
	if (slot->owner == owner && !exit_end_if_short(slot))
		exit_end(slot);
	return XDP_PASS;
}
