/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A trap's code is its exception class. These are for what is no trap, or not only a class. */
#pragma once

/* Plus KVM's ARM_EXCEPTION_ number. */
#define ARM64_NOT_A_TRAP 0x80000000U

#define ARM64_CLASS_WFX 0x01U
/* It has WFI's class, but it is a spin, not a halt. */
#define ARM64_WFE (0x10000U | ARM64_CLASS_WFX)
