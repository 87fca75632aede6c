/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Describes a selection in words, for table titles and for a recording's metadata. */
#pragma once

#include <stdio.h>

#include "src/model/file_metadata.h"
#include "src/model/selection.h"

bool selection_names_vms(const struct selection *selection);

/* "VM(s) web-1 of pid(s) 4711,900 in cgroup(s) /machine.slice", or "all VMs" */
void selected_vms_print(FILE *stream, const struct selection *selection);

/* "0,2,4-7" */
void id_list_print(FILE *stream, const struct id_list *list);

struct filter_text filter_text_of(const struct selection *selection);

/* Adds the filters that were @chosen on reading to those of a file: "pid(s) 7 among VM(s) web". */
void filter_text_narrow(struct filter_text *recorded, const struct filter_text *chosen);
