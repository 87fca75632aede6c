/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* How the tables tell reader.bpf.h which back end the host runs. */
#pragma once

enum x86_backend {
	X86_VMX = 1,
	X86_SVM,
};
