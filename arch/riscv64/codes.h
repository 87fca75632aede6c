/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* An exception's code is its cause. These are for the rest. */
#pragma once

/* Plus the interrupt's cause: bit 63 of scause, moved to fit. */
#define RISCV64_INTERRUPT 0x80000000U

#define RISCV64_VIRTUAL_INSTRUCTION 22U
/* A halt has no cause of its own. */
#define RISCV64_WFI (0x10000U | RISCV64_VIRTUAL_INSTRUCTION)
