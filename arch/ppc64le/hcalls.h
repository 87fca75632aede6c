/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#pragma once

#include "arch/arch.h"

extern const struct event ppc64_hcalls;
