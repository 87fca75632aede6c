/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What "report" can make of files in place of tables. Each plays the files itself. */
#pragma once

#include "src/cli/options.h"

/* --heatmap and --svg, in heatmaps.c. */
int heatmaps_print(const struct options *options, bool as_svg);

/* --html, in page.c. */
int page_print(const struct options *options);

/* -o, in cut.c. No file is left if this fails, unless only for a damaged interval. */
int cut_write(const struct options *options, struct record_spec record);
