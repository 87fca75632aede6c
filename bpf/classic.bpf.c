// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The classic path needs no BTF. It sees only the trace record and the current thread, so it knows
 * a vCPU by its process and its id.
 */
#include "bpf/deep/deep.bpf.h"
#include "bpf/inside/notes.bpf.h"
#include "bpf/lives.bpf.h"
#include "bpf/programs.bpf.h"

enum { CLONE_THREAD = 0x10000 };

/* From a thread to the index of the slot that it used last, for the records without a vCPU id. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, NR_SLOTS);
	__type(key, __u32);
	__type(value, __u32);
} threads SEC(".maps");

struct caller {
	__u64 owner;
	__u8 *life;
	__u32 host_pid;
	__u32 thread;
	__u32 vcpu_id;
};

static __always_inline __u32 code_of(enum hook hook, const __u64 *record)
{
	return arch_code(hook, field_of(hook, record, RECORD_FIRST),
			 field_of(hook, record, RECORD_SECOND));
}

static __always_inline bool has_vcpu_ids(void)
{
	return config.places[HOOK_EXIT][RECORD_VCPU_ID].size;
}

static __always_inline __u32 process_of(__u32 host_pid, __u8 life)
{
	return host_pid * (256 / LIFE_STEP) + life / LIFE_STEP;
}

/* All three are in the low half, which chooses the slot, and no two vCPUs get the same whole. */
static __always_inline __u64 owner_of(const struct caller *caller)
{
	const __u32 process = process_of(caller->host_pid, *caller->life);

	return (__u64)process << 32 | (process * 4099 + caller->vcpu_id) << 1;
}

static __always_inline bool slot_is_bound(const struct slot *slot)
{
	const __u32 *index = bpf_map_lookup_elem(&threads, &slot->thread);

	return index && *index == slot_index(slot);
}

/* A slot gives up its last thread first, so the map cannot fill. */
static __noinline void slot_bind(struct slot *slot, __u32 thread)
{
	const __u32 index = slot_index(slot);

	if (slot_is_bound(slot))
		bpf_map_delete_elem(&threads, &slot->thread);
	slot->thread = thread;
	bpf_map_update_elem(&threads, &thread, &index, BPF_ANY);
}

/* Returns NULL for a thread that has run no measured vCPU. */
static __noinline struct slot *current_slot(void)
{
	const __u64 ids = bpf_get_current_pid_tgid();
	const __u32 *index = bpf_map_lookup_elem(&threads, &(__u32){ (__u32)ids });
	struct slot *slot = index ? slot_at(*index) : NULL;
	const __u8 *life = life_of(ids >> 32);

	/* The thread's number may have been reused, and so may the slot. */
	if (!slot || !life || slot->owner >> 32 != process_of(ids >> 32, *life))
		return NULL;
	return slot->owner & OWNER_IGNORED ? NULL : slot;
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
	if (slot && hook != HOOK_EXIT)
		slot_bind(slot, caller->thread);
	return hook == HOOK_EXIT ? slot : NULL;
}

/*
 * A thread with no slot of its own has taken over a vCPU, or runs the vCPU of that id in another
 * VM of the process. It gets the slot if that waits for this very hook. If not, both are running,
 * and each needs a slot, so that a row keeps to one writer.
 */
static __noinline struct slot *slot_search(const struct caller *caller, enum hook hook)
{
	for (__u32 step = 0; step < SLOT_WINDOW; step++) {
		struct slot *slot = &slots[slot_probe(caller->owner, step)];

		if (slot->owner == caller->owner && slot->thread == caller->thread)
			return slot;
		if (slot->owner == (caller->owner | OWNER_IGNORED))
			return NULL;
	}
	for (__u32 step = 0; step < SLOT_WINDOW; step++) {
		struct slot *slot = &slots[slot_probe(caller->owner, step)];

		if (slot->owner == caller->owner && slot_is_in_guest(slot) == (hook == HOOK_EXIT))
			return slot;
	}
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
		slot_bind(slot, caller.thread);
	return slot;
}

static __always_inline int on_exit(enum hook hook, const __u64 *record)
{
	struct slot *slot = slot_of(hook, record);

	if (slot) {
		slot->reason = code_of(hook, record);
		exit_begin(slot);
	}
	return KEEP_EVENT;
}

static __always_inline int on_entry(enum hook hook, const __u64 *record)
{
	struct slot *slot = slot_of(hook, record);

	if (slot)
		exit_end(slot, exit_time_ns(slot, bpf_ktime_get_ns()));
	return KEEP_EVENT;
}

static __always_inline int on_deep_exit(enum hook hook, const __u64 *record)
{
	struct slot *slot = slot_of(hook, record);

	if (!slot)
		return KEEP_EVENT;
	/* One thread may run several vCPUs in turn. */
	if (unlikely(!slot_is_bound(slot)))
		slot_bind(slot, slot->thread);
	slot->reason = code_of(hook, record);
	deep_exit_begin(slot);
	return KEEP_EVENT;
}

static __always_inline int on_deep_entry(enum hook hook, const __u64 *record)
{
	struct slot *slot = slot_of(hook, record);

	if (slot)
		deep_exit_end(slot, 0, bpf_ktime_get_ns());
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

static __always_inline int on_mark(enum hook hook, const __u64 *record)
{
	struct slot *slot = current_slot();
	struct clues clues;

	if (!slot)
		return KEEP_EVENT;
	clues = clues_of(slot);
	clues.first = field_of(hook, record, RECORD_FIRST);
	clues.second = field_of(hook, record, RECORD_SECOND);
	deep_mark(slot, hook, &clues);
	return KEEP_EVENT;
}

static __always_inline int on_hint(enum hook hook, const __u64 *record)
{
	const struct slot *slot = current_slot();

	if (slot)
		deep_hint(slot, hook, (__u32)field_of(hook, record, RECORD_FIRST));
	return KEEP_EVENT;
}

/* Its record is the exit's. */
static __always_inline int on_site(enum hook hook, const __u64 *record)
{
	const struct slot *slot = slot_of(HOOK_EXIT, record);

	if (slot)
		slow_note_site(slot, record);
	return KEEP_EVENT;
}

static __always_inline int on_leave(enum hook hook, const __u64 *record)
{
	const __u32 result = run_result_of((__u32)field_of(hook, record, RECORD_FIRST),
					   (__s32)field_of(hook, record, RECORD_SECOND));
	struct slot *slot = leave_matters(result) ? current_slot() : NULL;

	if (slot)
		vcpu_leave(slot, result);
	return KEEP_EVENT;
}

static __always_inline int on_return(enum hook hook, const __u64 *record)
{
	struct slot *slot = current_slot();

	if (slot && return_matters(slot))
		vcpu_return(slot, field_of(hook, record, RECORD_FIRST));
	return KEEP_EVENT;
}

static __always_inline __u32 current_pid_if_measured(void)
{
	const __u8 *life = life_of(bpf_get_current_pid_tgid() >> 32);
	const __u32 pid = current_in_collectors_namespace().tgid;

	return life && life_is_in_scope(*life, pid) ? pid : 0;
}

static __always_inline int on_note(enum hook hook, const __u64 *record)
{
	return note_take(current_slot(), hook, record);
}

/* No record has it, so this path has no breakdown. */
static __always_inline struct thread_wait current_wait(void)
{
	return (struct thread_wait){};
}

TYPED_PROGRAMS("tracepoint")
UNTYPED_PROGRAMS("tracepoint")
PROGRAM("tracepoint", intr_info, on_hint, HOOK_INTR_INFO)
PROGRAM("tracepoint", site, on_site, HOOK_SITE)
INSIDE_PROGRAMS
