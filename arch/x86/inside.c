// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* KVM's tracepoints for its emulator, nested guests and shadow pages. */
#include "arch/x86/x86.h"

#define MMU_TRACEPOINT(tracepoint, ...) \
	.system = "kvmmmu", .name = (tracepoint), .fields = { NULL, "role", __VA_ARGS__ }

const struct event x86_emulate = {
	EVENT(EVENT_EMULATE, "emulate", "Instruction"),
	.hooks[HOOK_EMULATE] = { KVM_TRACEPOINT("kvm_emulate_insn", "len", "failed") },
};

const struct event x86_nested = {
	EVENT(EVENT_NESTED, "nested", "Nested Exit"),
	.hooks = {
		[HOOK_NESTED_EXIT] = { KVM_TRACEPOINT("kvm_nested_vmexit", "exit_reason") },
		[HOOK_NESTED_INJECTION] = { KVM_TRACEPOINT("kvm_nested_vmexit_inject", "exit_code") },
	},
};

const struct event x86_mmu = {
	EVENT(EVENT_MMU, "mmu", "Shadow Page"),
	.hooks = {
		[HOOK_MMU_GET] = { MMU_TRACEPOINT("kvm_mmu_get_page", "created") },
		[HOOK_MMU_SYNC] = { MMU_TRACEPOINT("kvm_mmu_sync_page") },
		[HOOK_MMU_UNSYNC] = { MMU_TRACEPOINT("kvm_mmu_unsync_page") },
		[HOOK_MMU_ZAP] = { MMU_TRACEPOINT("kvm_mmu_prepare_zap_page") },
	},
};
