/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <sys/capability.h>

bool capability_is_held(cap_value_t capability);

/* Gives up every capability but those in @kept, and what it takes to use BPF maps. */
int capabilities_drop(const cap_value_t *kept, size_t nr_kept);
