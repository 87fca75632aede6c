/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#pragma once

#include <stdio.h>

#include "src/model/stats.h"

/* Prints a histogram as a bar chart, under its percentiles. */
void chart_print(FILE *stream, const char *title, const struct stats *stats);
