/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#pragma once

#include "src/model/origin.h"

/* Leaves out the settings that this host lacks. */
void host_facts_read(struct host_facts *facts);
