/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Names the keys of the decoded events: guest code, instructions, nested exits, shadow pages and
 * tasks. Many keys can have one name, such as the addresses in a function. So a snapshot's rows are
 * keyed by a hash of the name, and the event's name cache leads from that hash to the name.
 */
#pragma once

#include "src/base/macros.h"
#include "src/decode/page_role.h"
#include "src/decode/symbols.h"
#include "src/model/traced.h"

enum { NR_RECENT_TASKS = 64 };

/* A task is named from /proc, and may come with each of a flood of records. */
struct recent_task {
	struct row_id id; /* with the pid of the VM in place of the serial */
	uint64_t named;
};

struct decoder {
	struct key_namer namer;
	const struct arch *arch;
	struct guest_symbols *symbols;

	/* namer.start() sets these. */
	const struct event *exits;
	struct host_symbols *host_symbols; /* NULL without the event "host" */
	struct role_layout roles;
	bool hides_registers; /* the host may run encrypted guests */

	struct recent_task recent_tasks[NR_RECENT_TASKS];
};

/* Reads @files, and borrows them. The caller frees @decoder even if this fails. */
int decoder_init(struct decoder *decoder, const struct guest_files *files);
void decoder_free(struct decoder *decoder);

static inline struct decoder *decoder_of(struct key_namer *namer)
{
	return container_of(namer, struct decoder, namer);
}

/* Hashes the name into a row key that is the same in every run, so recordings can be summed. */
uint64_t key_of_name(const struct reason *reason);

/* Names guest code that was recorded as a bare address. Returns whether it has changed @reason. */
bool guest_code_rename(struct guest_symbols *symbols, const struct arch *arch, struct vm *vm,
		       struct reason *reason);

/* No tracepoint has the guest's privilege level, so this guesses "kernel", "user" or NULL. */
const char *guess_privilege(const struct arch *arch, uint64_t address, bool kernel_has_64_bits);

/* Writes "native_io_delay", "vp_notify [virtio_pci]", or with a @privilege "0x401000 [user]". */
void code_name(char name[REASON_NAME_SIZE], struct code_place place, uint64_t address,
	       const char *privilege);

/* The same for the event "host", which has one name for all of user space. */
#define HOST_USER_SPACE "[user space]"
void host_code_name(char name[REASON_NAME_SIZE], const struct host_symbols *symbols,
		    uint64_t address, bool is_user);
