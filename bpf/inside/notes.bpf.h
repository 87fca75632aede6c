/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The events "emulate", "nested" and "mmu". They come from classic records, on either path. */
#pragma once

#include "bpf/deep/deep.bpf.h"

/* The path supplies these. The second gives our number for the process, or 0. */
static struct slot *current_slot(void);
static __always_inline __u32 current_pid_if_measured(void);

static __always_inline void key_instruction(struct mark *mark, const __u64 *record)
{
	const char *fields = (const char *)record +
			     config.places[HOOK_EMULATE][RECORD_FIRST].offset;
	union {
		struct instruction instruction;
		__u64 words[2];
	} key = {};
	struct emulation emulation;

	bpf_probe_read_kernel(&emulation, sizeof(emulation), fields);
	/* What follows the instruction would only make more keys. */
	bpf_probe_read_kernel(key.instruction.bytes, emulation.size & MAX_INSTRUCTION_SIZE,
			      fields + __builtin_offsetof(struct emulation, bytes));
	key.instruction.size = emulation.size;
	key.instruction.mode = x86_mode_of(emulation.flags);
	key.instruction.has_failed = emulation.has_failed;
	mark->key = key.words[0];
	mark->detail = key.words[1];
}

static __always_inline struct mark mark_of_record(enum hook hook, const __u64 *record)
{
	struct mark mark = { .kind = EVENT_EMULATE, .role = MARK_CAUSE };

	if (hook == HOOK_EMULATE) {
		key_instruction(&mark, record);
		return mark;
	}
	mark.kind = hook < HOOK_MMU_GET ? EVENT_NESTED : EVENT_MMU;
	mark.key = field_of(hook, record, RECORD_FIRST);
	mark.detail = hook == HOOK_MMU_GET && field_of(hook, record, RECORD_SECOND) ? MMU_GET_NEW :
										      hook;
	return mark;
}

static __always_inline void note_send(const struct row_id *row, __u32 pid, enum hook hook,
				      const __u64 *record)
{
	struct note *note = bpf_ringbuf_reserve(&slow_ring, sizeof(*note), 0);

	if (!note && config.is_counting && !row->serial)
		drop(row->kind, DROP_ROWS_FULL);
	else if (!note)
		count_loss(LEFT_OUT_OF_TRACE);
	if (!note)
		return;
	note->row = *row;
	note->ns = bpf_ktime_get_ns();
	note->pid = pid;
	note->cpu = bpf_get_smp_processor_id();
	note->hook = hook;
	bpf_get_current_comm(note->comm, sizeof(note->comm));
	bpf_probe_read_kernel(note->fields, sizeof(note->fields), record);
	bpf_ringbuf_submit(note, BPF_RB_NO_WAKEUP);
}

/* Shadow pages also come and go outside any exit, so they have no time. */
static __always_inline void count_untimed(struct slot *slot, struct row_id row)
{
	struct span *span = span_of(slot, row.kind);

	if (!span || is_stopping())
		return;
	span_touch(span, slot, row.kind);
	row_add(keyed_row_of(slot, span, &row), row.kind, 0, NULL);
}

static __always_inline void trace_note(const struct slot *slot, const struct row_id *row,
				       enum hook hook, const __u64 *record)
{
	struct scene *scene = lookup_by_slot(&scenes, slot);

	if (!scene || row_is_muted(row))
		return;
	if (scene_has_room(scene, row->serial, bpf_ktime_get_ns()))
		note_send(row, 0, hook, record);
	else
		row_leave_out(row);
}

/* @slot is NULL for a thread that is no measured vCPU's, or whose vCPU has yet to enter. */
static __always_inline int note_take(struct slot *slot, enum hook hook, const __u64 *record)
{
	const struct mark mark = mark_of_record(hook, record);
	const struct row_id row = { mark.key, mark.detail, slot ? slot->serial : 0, mark.kind };

	if (!slot) {
		const __u32 pid = control.has_started && !is_stopping() ?
					  current_pid_if_measured() :
					  0;

		if (pid)
			note_send(&row, pid, hook, record);
		return KEEP_EVENT;
	}
	if (config.is_tracing)
		trace_note(slot, &row, hook, record);
	if (config.is_counting && mark.kind == EVENT_MMU)
		count_untimed(slot, row);
	else if (config.is_counting)
		deep_take_mark(slot, &mark);
	return KEEP_EVENT;
}

static __always_inline int on_tick(enum hook hook, const __u64 *context)
{
	const struct slot *slot = current_slot();

	if (slot)
		code_note_tick(slot);
	return 0;
}

#define INSIDE_PROGRAMS                                               \
	PROGRAM("perf_event", tick, on_tick, HOOK_TICK)               \
	PROGRAM("tracepoint", emulate, on_note, HOOK_EMULATE)         \
	PROGRAM("tracepoint", nested, on_note, HOOK_NESTED_EXIT)      \
	PROGRAM("tracepoint", inject, on_note, HOOK_NESTED_INJECTION) \
	PROGRAM("tracepoint", get, on_note, HOOK_MMU_GET)             \
	PROGRAM("tracepoint", sync, on_note, HOOK_MMU_SYNC)           \
	PROGRAM("tracepoint", unsync, on_note, HOOK_MMU_UNSYNC)       \
	PROGRAM("tracepoint", zap, on_note, HOOK_MMU_ZAP)
