/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The parts of "report --html" that page.c calls. */
#pragma once

#include "src/model/time_budget.h"
#include "src/output/output.h"

/* In page_assets.c: the contents of <style> and of <script>. */
extern const char page_style[];
extern const char page_script[];

/* In page_tables.c. A cell that the script sorts by @value. */
void page_print_cell(FILE *stream, double value, const char *text);

/* The budget as a stacked bar, and the key to its colours. */
void page_print_budget_bar(FILE *stream, const struct time_budget *budget);
void page_print_budget_key(FILE *stream, const struct time_budget *budget);

/* A sortable table, with a histogram in each row. */
void page_print_table(const struct output *output, const struct view *view,
		      const struct group *group);
