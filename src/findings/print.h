/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A verdict as text, within 80 columns. */
#pragma once

#include "src/findings/verdict.h"

void verdict_print(FILE *stream, const struct verdict *verdict);

struct finding_text {
	char text[192];
};

/* "Loses 68% of its time to a CPU quota" */
struct finding_text finding_summary(const struct finding *finding, const struct vm_verdict *vm);

struct verdict_remark {
	char text[sizeof(struct exit_label) + 80];
};

/* The sentence on a cost that no rule explains, or else the one for a VM without findings. */
struct verdict_remark vm_verdict_remark(const struct vm_verdict *vm);

/* What no measurement from the host can find, in sentences. */
extern const char verdict_blind_spots[];

/* The command that shows more. */
struct finding_text finding_command(const struct finding *finding, const struct vm *vm);
