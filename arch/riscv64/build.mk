# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
GNU_CPU_riscv64 := riscv64
