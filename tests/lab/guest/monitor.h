/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Pauses, resumes and ends the vCPUs on a signal, the way that QEMU does. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct vcpu;

/* For the main thread. It must start no other while attached. Signals wait while it is not. */
void monitor_init(void);
void monitor_attach(struct vcpu *vcpus, long nr_vcpus);
void monitor_detach(void);

/* For a vCPU's thread, after EINTR. Returns how many nanoseconds it was paused. */
uint64_t monitor_obey(struct vcpu *vcpu);

bool monitor_has_quit(void);

/* Only quitting cuts it short. */
void monitor_sleep_until(uint64_t end_ns);
