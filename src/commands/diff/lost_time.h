/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* --fail-lost: the share of their time in which vCPUs neither ran the guest nor were idle. */
#pragma once

#include "src/commands/diff/changes.h"

/* Sets @percents. The sides' intervals must have "vmexit", with rows for each vCPU. */
int lost_time_measure(const struct side sides[NR_SIDES], double percents[NR_SIDES]);
