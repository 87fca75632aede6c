/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the unit tests share. A helper that cannot do its job fails the test. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* cmocka 2 frowns on macros that cmocka 1 has no other for. */
#define CMOCKA_DISABLE_DEPRECATION_WARNINGS
#include <cmocka.h>

/* src/base/log.h has a macro of this name too. */
#undef fail

#include "arch/x86/x86.h"
#include "src/base/clock.h"
#include "src/base/log.h"
#include "src/base/macros.h"
#include "src/model/row_delta.h"
#include "src/output/output.h"

#define NSEC_PER_HOUR (3600 * NSEC_PER_SEC)

/* From Intel's manual, not from the product's table. */
enum {
	VMX_CPUID = 10,
	VMX_HLT = 12,
	VMX_IO = 30,
	VMX_EPT_VIOLATION = 48,
};
#define VMX_FAILED_INVALID_STATE 0x80000021

/* How the raw programs mark the exit of a nested guest. */
#define NESTED 0x40000000

/* cmocka's own comparison has only a float's digits. A NaN is near nothing. */
#define assert_near(actual, expected, tolerance) \
	check_near(actual, expected, tolerance, __FILE__, __LINE__)
void check_near(double actual, double expected, double tolerance, const char *file, int line);

/* Each property test seeds this itself, so that it fails the same way alone or in any order. */
void random_seed(uint64_t seed);
uint64_t random_next(void);
uint64_t random_between(uint64_t low, uint64_t high);

/* From @low_ns to @high_ns, with each power of two about as likely as the next. */
uint64_t random_latency_ns(uint64_t low_ns, uint64_t high_ns);

#define EMPTY_ROW ((struct row_counters){ .min_ns = NO_MIN_NS })

/* As BPF does. */
void count_sample(struct row_counters *row, uint64_t ns);

/* Counts the samples as BPF does and reads them as the collector does. The caller frees it. */
struct stats stats_of(const uint64_t *samples_ns, size_t nr_samples);
#define STATS(...) \
	stats_of((const uint64_t[]){ __VA_ARGS__ }, ARRAY_SIZE(((const uint64_t[]){ __VA_ARGS__ })))

/* Takes over @stats. */
void add_row(struct snapshot *snapshot, struct vm *vm, uint32_t vcpu, uint64_t reason,
	     struct stats stats);

/* An event of the architecture's first back end. */
const struct event *event_of(const char *arch, const char *name);

void add_range(struct id_list *list, uint32_t first, uint32_t last);
void add_name(struct name_list *list, const char *name);

/* One capture at a time. Its text lasts until the next one begins. */
FILE *capture_begin(void);
const char *capture_end(void);

/* A capture of what the product logs. */
void capture_stderr_begin(void);
const char *capture_stderr_end(void);

/* An empty Intel interval of the 5 s up to 2026-01-02T03:04:05.678Z, and the means to show it. */
struct fixture {
	struct vm *web;	 /* "web-1": pid 4711, id 1 */
	struct vm *db;	 /* "db": pid 900, id 2 */
	struct vm *twin; /* "web-1" again: pid 4711, id 3 */
	struct interval interval;
	struct snapshot *snapshot; /* the interval's only one */
	struct view_spec spec;
	struct view view;
	struct output output;
};

int fixture_setup(void **state);
int fixture_teardown(void **state);
#define fixture_test(test) cmocka_unit_test_setup_teardown(test, fixture_setup, fixture_teardown)

/* On web's vCPU 2: CPUIDs of 1, 2 and 3 us, and a HLT of 94 us. */
void fixture_add_exits(struct fixture *fixture);

/*
 * On each of web's vCPUs 0 and 1, 100 million HLTs of 50 s and as many of 70 s: 1.2e19 ns, which
 * fits 64 bits, as their sum does not. On vCPU 0, 100 million I/O exits of 60 s.
 */
void fixture_add_ages(struct fixture *fixture);

/* One CPUID of 1 us, on vCPU 0 of a VM with pid 7, id 4 and this name. */
void fixture_add_vm(struct fixture *fixture, const char *name);

const struct view *fixture_view(struct fixture *fixture);

/* These two return a capture. */
const char *fixture_report(struct fixture *fixture, const struct format *format);

/* Lists pid 900, "db", with 1 VM and 2 vCPUs; then pid 4194304, @name, with 3 and 288. */
const char *list_with_name(const struct format *format, const char *name);
const char *list_with_names(const struct format *format, const struct vm_names *names);
