// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* For the architectures that have no test guest. */
#include "src/commands/check/cost.h"

const struct guest_arch guest_arch = {};
