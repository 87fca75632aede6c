// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The classic path needs no BTF. It sees only the trace record and the current thread, so it knows
 * a vCPU by its process and its id.
 */
#include "bpf/lives.bpf.h"
#include "bpf/pairing.bpf.h"

/* arch_code(), which arch/arch.h describes. */
#include ARCH_CODES

enum {
	/* Any other result hides the event from every perf on the host. */
	KEEP_EVENT = 1,
	CLONE_THREAD = 0x10000,
};

struct caller {
	__u64 owner;
	__u8 *life;
	__u32 host_pid;
	__u32 thread;
	__u32 vcpu_id;
};

/* By helper, as the verifier allows the record no offset that is not part of the instruction. */
static __always_inline __u64 field_of(enum hook hook, const __u64 *record, enum record_field field)
{
	const __u32 size = config.places[hook][field].size;
	__u64 value = 0;

	if (!size)
		return 0;
	bpf_probe_read_kernel(&value, size,
			      (const char *)record + config.places[hook][field].offset);
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
	value >>= 8 * (sizeof(value) - size);
#endif
	return value;
}

static __always_inline __u32 code_of(enum hook hook, const __u64 *record)
{
	return arch_code(hook, field_of(hook, record, RECORD_FIRST),
			 field_of(hook, record, RECORD_SECOND));
}

static __always_inline bool has_vcpu_ids(void)
{
	return config.places[HOOK_EXIT][RECORD_VCPU_ID].size;
}

/* All three are in the low half, which chooses the slot, and no two vCPUs get the same whole. */
static __always_inline __u64 owner_of(const struct caller *caller)
{
	const __u32 process = caller->host_pid * (256 / LIFE_STEP) + *caller->life / LIFE_STEP;

	return (__u64)process << 32 | (process * 4099 + caller->vcpu_id) << 1;
}

/* Returns NULL for an entry, which has no exit to end yet. */
static __noinline struct slot *slot_claim_for(const struct caller *caller, enum hook hook)
{
	const struct bpf_pidns_info ids = current_in_collectors_namespace();
	struct vcpu_identity identity = {
		.first_seen_ns = bpf_ktime_get_ns(),
		.vm_key = caller->host_pid,
		.vm_life = *caller->life / LIFE_STEP,
		.process = { .start_ticks = ticks_of(bpf_ktime_get_boot_ns()), .pid = ids.tgid },
		.vcpu_id = has_vcpu_ids() ? caller->vcpu_id : ids.pid,
		.is_measured = ids.tgid && life_is_in_scope(*caller->life, ids.tgid),
	};
	struct slot *slot;

	bpf_get_current_comm(identity.comm, sizeof(identity.comm));
	*caller->life |= LIFE_HAD_VCPU;
	slot = slot_claim(caller->owner, &identity, hook);
	if (slot)
		slot->thread = caller->thread;
	return hook == HOOK_EXIT ? slot : NULL;
}

/*
 * A thread with no slot of its own has taken over a vCPU, or runs the vCPU of that id in another
 * VM of the process. It gets the slot if that waits for this very hook. If not, both are running,
 * and each needs a slot, so that a row keeps to one writer.
 */
static __noinline struct slot *slot_search(const struct caller *caller, enum hook hook)
{
	struct slot *home = slot_at_home(caller->owner);

	for (int i = 0; i < SLOT_WINDOW; i++) {
		if (home[i].owner == caller->owner && home[i].thread == caller->thread)
			return &home[i];
		if (home[i].owner == (caller->owner | OWNER_IGNORED))
			return NULL;
	}
	for (int i = 0; i < SLOT_WINDOW; i++)
		if (home[i].owner == caller->owner &&
		    slot_is_in_guest(&home[i]) == (hook == HOOK_EXIT))
			return &home[i];
	if (hook == HOOK_EXIT || hook == HOOK_ENTRY || hook == HOOK_REENTRY)
		return slot_claim_for(caller, hook);
	return NULL;
}

/* Returns NULL for a vCPU that is not measured, or has not exited yet. */
static __always_inline struct slot *slot_of(enum hook hook, const __u64 *record)
{
	const __u64 ids = bpf_get_current_pid_tgid();
	struct caller caller = { .host_pid = ids >> 32, .thread = (__u32)ids };
	struct slot *slot;

	caller.life = life_of(caller.host_pid);
	if (!caller.life)
		return NULL;
	caller.vcpu_id = has_vcpu_ids() ? field_of(hook, record, RECORD_VCPU_ID) : caller.thread;
	caller.owner = owner_of(&caller);

	slot = slot_at_home(caller.owner);
	if (likely(slot->owner == caller.owner && slot->thread == caller.thread))
		return slot;
	slot = slot_search(&caller, hook);
	if (slot)
		slot->thread = caller.thread;
	return slot;
}

static __always_inline int on_exit(enum hook hook, const __u64 *record)
{
	struct slot *slot = slot_of(hook, record);

	if (slot) {
		slot->key.reason = code_of(hook, record);
		exit_begin(slot);
	}
	return KEEP_EVENT;
}

static __always_inline int on_entry(enum hook hook, const __u64 *record)
{
	struct slot *slot = slot_of(hook, record);

	if (slot)
		exit_end(slot);
	return KEEP_EVENT;
}

static __always_inline int on_detail(enum hook hook, const __u64 *record)
{
	struct slot *slot = slot_of(hook, record);

	if (slot)
		exit_refine(slot, code_of(hook, record));
	return KEEP_EVENT;
}

/* The record is task_newtask's: the new pid, and the flags of clone(). */
static __always_inline int on_birth(enum hook hook, const __u64 *record)
{
	if (!(field_of(hook, record, RECORD_SECOND) & CLONE_THREAD))
		life_begin(field_of(hook, record, RECORD_FIRST));
	return KEEP_EVENT;
}

PROGRAMS("tracepoint")
