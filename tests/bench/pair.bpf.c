// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The part of the hot path that needs no tracepoint, as programs that BPF_PROG_TEST_RUN repeats. */
#include "bpf/rows.bpf.h"
#include "bpf/shared/pairing.h"
#include "bpf/slots.bpf.h"

enum { NR_REASONS = 8 };

/* Intel's most frequent. */
const volatile __u32 reasons[NR_REASONS] = { 1, 10, 12, 30, 32, 48, 49, 52 };

__u32 vcpu_mask; /* their number, a power of two, less one */
__u64 random_state;
__u64 clock_ns;

static __always_inline __u64 random_next(void)
{
	random_state = random_state * 6364136223846793005 + 1442695040888963407;
	return random_state >> 32;
}

SEC("xdp")
int only_clock(struct xdp_md *unused)
{
	clock_ns = random_next() + bpf_ktime_get_ns();
	clock_ns += bpf_ktime_get_ns();
	return XDP_PASS;
}

/* One exit of a random vCPU, for a random reason. No two of these addresses share a home slot. */
SEC("xdp")
int pair(struct xdp_md *unused)
{
	static const struct vcpu_identity identity = { .is_measured = true };
	const __u64 random = random_next();
	const __u64 owner = 0xffff888004711000 + (random / NR_REASONS & vcpu_mask) * 2;
	struct slot *slot = slot_at_home(owner);

	if (unlikely(slot->owner != owner))
		slot_claim(owner, &identity, HOOK_EXIT);
	slot->reason = reasons[random % NR_REASONS];
	slot->exit_ns = bpf_ktime_get_ns();

	slot = slot_at_home(owner);
	if (slot->owner == owner) {
		const __u64 ns = bpf_ktime_get_ns() - slot->exit_ns;

		slot->exit_ns = IN_GUEST;
		row_add(exit_row_of(slot), EVENT_VMEXIT, ns, NULL);
	}
	return XDP_PASS;
}
