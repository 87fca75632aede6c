/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#pragma once

#include "arch/arch.h"

extern const struct arch arch_x86;
extern const struct backend backend_vmx;
extern const struct backend backend_svm;
