// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* A guest calls its hypervisor with DIAGNOSE. */
#include "arch/s390x/diagnose.h"

#include <inttypes.h>
#include <stdio.h>

#include "arch/s390x/codes.h"

/* A call has the name of the exit that it makes. */
static void spell_function(char name[REASON_NAME_SIZE], uint64_t code)
{
	const struct event *exits = arch_find("s390x")->backends[0]->events[0];
	const struct reason_name *known = code <= UINT16_MAX ?
						  reason_find_code(exits, S390_DIAGNOSE | code) :
						  NULL;

	if (known)
		snprintf(name, REASON_NAME_SIZE, "%s", known->name);
	else
		snprintf(name, REASON_NAME_SIZE, "DIAG (0x%" PRIx64 ")", code);
}

const struct event s390_hypercall = {
	HYPERCALL,
	.hooks[HOOK_HYPERCALL_A] = { KVM_TRACEPOINT("kvm_s390_handle_diag", "code") },
	STYLES({ .spell = spell_function }),
};
