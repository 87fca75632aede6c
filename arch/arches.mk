# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# Each architecture's names in the GNU toolchain, and its BPF target if it is big-endian.
GNU_CPU_arm64 := aarch64
GNU_CPU_loongarch64 := loongarch64
GNU_CPU_ppc64le := powerpc64le ppc64le
GNU_CPU_riscv64 := riscv64
GNU_CPU_s390x := s390x
BPF_TARGET_s390x := bpfeb
GNU_CPU_x86 := x86_64

# Whether KVM may trace an entry, and then return to the VMM: see entry_cancel() in bpf/shared.
CANCELS_ENTRIES_s390x := 1
