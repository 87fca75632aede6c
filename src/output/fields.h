/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Named values, which print as JSON or as CSV. Scripts rely on their names and their order. */
#pragma once

#include "src/base/json.h"
#include "src/model/time_budget.h"
#include "src/output/output.h"

enum field_type {
	FIELD_NULL,
	FIELD_NUMBER,
	FIELD_HEX, /* a string in JSON, as most readers keep only 53 bits of a number */
	FIELD_TEXT,
	FIELD_FLAG,
};

struct field {
	const char *name;
	const char *text; /* borrowed */
	unsigned __int128 number;
	enum field_type type;
};

enum { NR_EXIT_FIELDS = 8, MAX_FIELDS = 32 };

struct fields {
	struct field items[MAX_FIELDS];
	size_t nr_items;
};

struct field field_number(const char *name, unsigned __int128 number);
struct field field_hex(const char *name, uint64_t number);
struct field field_flag(const char *name, bool is_set);
/* The field is null if @text is NULL. */
struct field field_text(const char *name, const char *text);
/* Returns @field if @is_known, or else a null field of the same name. */
struct field field_if(bool is_known, struct field field);

void fields_add(struct fields *fields, struct field field);

/* An exit's VM, vCPU and reason. @vm may be NULL, and @vcpu may be NO_VCPU. */
struct fields exit_fields(const struct vm *vm, uint32_t vcpu, const struct reason *reason);

/* These return no fields unless the status has a stuck vCPU, a pause, throttling or a budget. */
struct fields stuck_fields(const struct vcpu_status *status);
struct fields pause_fields(const struct vcpu_status *status);
struct fields throttling_fields(const struct vcpu_status *status);
struct fields vcpu_budget_fields(const struct vcpu_status *status);

/* "pid", "vm" and "vm_id". @vm may be NULL. */
struct fields vm_fields(const struct vm *vm);

/* Adds the time in the guest, the time watched, and then the other parts in their order. */
void fields_add_budget(struct fields *fields, const struct time_budget *budget);

/* A line of "list". */
struct fields process_fields(const struct vm_process *process);

/* In json.c. Returns an object, or NULL if memory is out. */
json_t *fields_json(const struct fields *fields);

/* In csv.c. Prints @text as one cell, which no spreadsheet takes for a formula. */
void csv_print_text(FILE *stream, const char *text);

/* In csv.c. Prints the values and a newline, or with @is_header the names. */
void csv_print_record(FILE *stream, const struct fields *fields, bool is_header);
