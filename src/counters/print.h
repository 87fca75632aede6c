/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Prints the counters of an interval, as text, JSON or CSV. */
#pragma once

#include "src/output/output.h"

/* Fails with -EUSAGE for any other format. */
int counters_check_format(const struct output *output);

/* Prints what comes before the first report, such as CSV's header. */
void counters_begin(const struct output *output);

/* The counters must have been through view_reduce_row() with @spec. It flushes the stream. */
int counters_report(const struct output *output, const struct interval *interval,
		    const struct view_spec *spec);
