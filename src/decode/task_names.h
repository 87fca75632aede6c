/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Names the tasks that are the keys of the events "preempt" and "unmap". */
#pragma once

#include "bpf/shared/extended_layout.h"
#include "src/model/reason.h"
#include "src/model/vm.h"

/*
 * Reads /proc. @victim is the pid of the VM that the task held up. The code is the task's id, and
 * the description says what it is to that VM.
 */
struct reason task_name(const struct task_key *key, pid_t victim);
