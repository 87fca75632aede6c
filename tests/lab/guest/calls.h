/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Calls to the kernel that end the program if they fail. */
#pragma once

#include <pthread.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/ioctl.h>

#define must_ioctl(fd, request, argument) checked(ioctl(fd, request, argument), #request)

int checked(int result, const char *what);
void *must_map(size_t size, int flags, int fd);
void start_thread(pthread_t *thread, void *(*body)(void *), void *argument);

/* For the architectures whose registers are read and written one at a time. */
uint64_t register_get(int vcpu, uint64_t id);
void register_set(int vcpu, uint64_t id, uint64_t value);
