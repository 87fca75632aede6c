/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#pragma once

#include "arch/events.h"

extern const struct event s390_hypercall;
