/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Names guest code, from the files that the user has given. */
#pragma once

#include "arch/arch.h"
#include "src/cli/options.h"
#include "src/inside/kernel.h"

struct mounted_guest {
	pid_t pid;
	struct guest_kernel kernel; /* empty if the VM has no folder */
};

struct guests {
	const struct guest_spec *spec;
	struct guest_kernel common;
	struct mounted_guest *mounted; /* each is read when it is first needed */
	size_t nr_mounted;
};

static inline bool guest_spec_is_given(const struct guest_spec *spec)
{
	return spec->kallsyms || spec->modules || spec->vmlinux || spec->mount;
}

/* Borrows @spec. The caller frees @guests even if it fails. */
int guests_init(struct guests *guests, const struct guest_spec *spec);
void guests_free(struct guests *guests);

/*
 * "native_io_delay", "vp_notify [virtio_pci]" or "0x401000 [user]", and then @suffix, which is
 * never cut. Returns whether it has more to say than the number.
 */
bool guests_name(struct guests *guests, pid_t pid, uint64_t address, const char *suffix,
		 char name[REASON_NAME_SIZE]);

/* For a row that was recorded as an address. Returns whether it has changed @reason. */
bool guests_rename(struct guests *guests, pid_t pid, struct reason *reason);
