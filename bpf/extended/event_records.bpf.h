/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The events with the trait SENDS_RECORDS. Most read trace records, in either attach mode. */
#pragma once

#include "bpf/extended/events.bpf.h"

/* The record of kvm_emulate_insn, from the field "len" on. */
struct emulate_insn_fields {
	__u8 size;
	__u8 bytes[MAX_INSTRUCTION_SIZE];
	__u8 flags;
	__u8 has_failed;
};

static __always_inline enum x86_mode x86_mode_of(__u8 flags)
{
	enum { IS_PROTECTED = 1, IS_VM = 2, HAS_32_BITS = 4, HAS_64_BITS = 8 };

	if (!(flags & IS_PROTECTED))
		return X86_REAL;
	if (flags & IS_VM)
		return X86_VM16;
	if (flags & HAS_64_BITS)
		return X86_PROTECTED_64;
	return flags & HAS_32_BITS ? X86_PROTECTED_32 : X86_PROTECTED_16;
}

static __always_inline struct event_hit instruction_hit(const __u64 *record)
{
	const char *start = (const char *)record + config.places[HOOK_EMULATE][RECORD_FIRST].offset;
	union {
		struct instruction instruction;
		__u64 words[2];
	} key = {};
	struct emulate_insn_fields fields;

	bpf_probe_read_kernel(&fields, sizeof(fields), start);
	/* Only the instruction's own bytes: those after it would make more keys. */
	bpf_probe_read_kernel(key.instruction.bytes, fields.size & MAX_INSTRUCTION_SIZE,
			      start + __builtin_offsetof(struct emulate_insn_fields, bytes));
	key.instruction.size = fields.size;
	key.instruction.mode = x86_mode_of(fields.flags);
	key.instruction.has_failed = fields.has_failed;
	return (struct event_hit){ EVENT_EMULATE, HIT_WHOLE_EXIT, key.words[0], key.words[1] };
}

static __always_inline struct event_hit hit_of_record(enum hook hook, const __u64 *record)
{
	const bool is_nested = hook == HOOK_NESTED_EXIT || hook == HOOK_NESTED_INJECTION;

	if (hook == HOOK_EMULATE)
		return instruction_hit(record);
	return (struct event_hit){
		.kind = is_nested ? EVENT_NESTED : EVENT_MMU,
		.timing = HIT_WHOLE_EXIT,
		.key = field_of(hook, record, RECORD_FIRST),
		.detail = hook == HOOK_MMU_GET && field_of(hook, record, RECORD_SECOND) ?
				  MMU_GET_NEW :
				  hook,
	};
}

/* Returns NULL if the ring buffer is full. The caller adds the comm, and submits the record. */
static __always_inline struct event_record *event_record_new(const struct row_id *row, __u32 pid,
							     enum hook hook)
{
	struct event_record *record = bpf_ringbuf_reserve(&ring, sizeof(*record), 0);

	if (!record && extended.is_counting && !row->serial)
		drop(row->kind, DROP_RING_FULL);
	else if (!record)
		drops_increment(LEFT_OUT_OF_TRACE);
	if (!record)
		return NULL;
	record->row = *row;
	record->ns = bpf_ktime_get_ns();
	record->pid = pid;
	record->cpu = bpf_get_smp_processor_id();
	record->hook = hook;
	return record;
}

static __always_inline void event_record_send(const struct row_id *row, __u32 pid, enum hook hook,
					      const __u64 *record)
{
	struct event_record *copy = event_record_new(row, pid, hook);

	if (!copy)
		return;
	bpf_get_current_comm(copy->comm, sizeof(copy->comm));
	bpf_probe_read_kernel(copy->fields, sizeof(copy->fields), record);
	bpf_ringbuf_submit(copy, BPF_RB_NO_WAKEUP);
}

/* Any task can unmap a VM's pages, so the collector counts these. @pid and @comm are the VM's. */
static __always_inline void unmap_record_send(const union task_key_words *key, __u32 pid,
					      const char comm[16])
{
	const struct row_id row = { key->words[0], key->words[1], 0, EVENT_UNMAP };
	struct event_record *record;

	if (!control.has_started || control.is_stopping)
		return;
	record = event_record_new(&row, pid, HOOK_UNMAP_GFN);
	if (!record)
		return;
	__builtin_memcpy(record->comm, comm, sizeof(record->comm));
	bpf_ringbuf_submit(record, BPF_RB_NO_WAKEUP);
}

/*
 * For a thread that runs no measured vCPU, or whose vCPU has yet to enter. It has no rows, so the
 * collector counts the event. @pid is that of its process, or 0 if the process is not measured.
 */
static __always_inline void event_record_without_vcpu(__u32 pid, enum hook hook,
						      const __u64 *record)
{
	const struct event_hit hit = hit_of_record(hook, record);
	const struct row_id row = { hit.key, hit.detail, 0, hit.kind };

	if (pid && control.has_started && !control.is_stopping)
		event_record_send(&row, pid, hook, record);
}

static __always_inline void event_record_trace(const struct slot *slot, const struct row_id *row,
					       enum hook hook, const __u64 *record)
{
	struct trace_state *state = lookup_by_slot(&trace_states, slot);

	if (!state || row_is_muted(row))
		return;
	if (rate_limit_allows(state, row->serial, bpf_ktime_get_ns()))
		event_record_send(row, 0, hook, record);
	else
		trace_count_left_out(row);
}

static __always_inline void event_count_untimed(struct slot *slot, struct row_id row)
{
	struct pending_event *pending = pending_event_of(slot, row.kind);

	if (!pending || control.is_stopping)
		return;
	pending_event_touch(pending, slot, row.kind);
	row_add(keyed_row_of(slot, pending, &row), row.kind, 0, NULL);
}

/* Returns the hit that the caller has to apply, which may be NO_HIT. */
static __always_inline struct event_hit event_record_of_vcpu(struct slot *slot, enum hook hook,
							     const __u64 *record)
{
	const struct event_hit hit = hit_of_record(hook, record);
	const struct row_id row = { hit.key, hit.detail, slot->serial, hit.kind };

	if (extended.is_tracing)
		event_record_trace(slot, &row, hook, record);
	if (!extended.is_counting)
		return NO_HIT;
	if (hit.kind != EVENT_MMU)
		return hit;
	/* Shadow pages also come and go outside any exit, so they have no time. */
	event_count_untimed(slot, row);
	return NO_HIT;
}
