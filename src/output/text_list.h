/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The table of "list". */
#pragma once

#include "src/output/output.h"

int text_list(const struct output *output, const struct vm_list *list);
