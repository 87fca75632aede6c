# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
GNU_CPU_s390x := s390x
BPF_TARGET_s390x := bpfeb
