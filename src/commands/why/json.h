/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A verdict as one JSON object. */
#pragma once

#include "src/findings/verdict.h"

int verdict_print_json(FILE *stream, const struct verdict *verdict,
		       const struct interval *interval);
