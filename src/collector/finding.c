// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/collector/finding.h"

#include <stdarg.h>
#include <stdio.h>

struct finding finding(bool is_met, const char *format, ...)
{
	struct finding result = { .is_met = is_met };
	va_list args;

	va_start(args, format);
	vsnprintf(result.text, sizeof(result.text), format, args);
	va_end(args);
	return result;
}
