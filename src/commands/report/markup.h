/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the SVG picture and the web page share. */
#pragma once

#include <stdio.h>

#include "src/model/file_metadata.h"
#include "src/model/selection.h"

/* Prints @text so that it stays text, in an element or in a quoted attribute. */
void markup_print_text(FILE *stream, const char *text);

/* "; only VM(s) web-1; reasons: all but halts", for the filters of the files and of this run. */
void markup_print_filters(FILE *stream, const struct file_metadata *metadata,
			  const struct selection *selection);

/* Where @ns is on an axis on which each histogram bucket is 1 wide. That is nearly logarithmic. */
double bucket_place(uint64_t ns);
