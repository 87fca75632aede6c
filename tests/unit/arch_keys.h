/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Every architecture's keys.h at once. Each calls its functions arch_reason() and arch_event_hit(),
 * so here they become x86_code(), x86_hit() and so on.
 */
#pragma once

#include "tests/unit/support.h"

#define arch_reason JOIN(ARCH, _code)
#define arch_event_hit JOIN(ARCH, _hit)
#define JOIN(a, b) JOIN_EXPANDED(a, b)
#define JOIN_EXPANDED(a, b) a##b

#define ARCH arm64
#include "arch/arm64/keys.h"
#undef ARCH
#define ARCH loongarch64
#include "arch/loongarch64/keys.h"
#undef ARCH
#define ARCH ppc64le
#include "arch/ppc64le/keys.h"
#undef ARCH
#define ARCH riscv64
#include "arch/riscv64/keys.h"
#undef ARCH
#define ARCH s390x
#include "arch/s390x/keys.h"
#undef ARCH
/* support.h has this name too. */
#define VMX_EPT_VIOLATION X86_EPT_VIOLATION
#define ARCH x86
#include "arch/x86/keys.h"
#undef VMX_EPT_VIOLATION
