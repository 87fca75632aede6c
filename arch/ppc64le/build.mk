# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
GNU_CPU_ppc64le := powerpc64le ppc64le
