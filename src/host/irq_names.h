/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reads the handler names of the host's IRQs from sysfs, which show the device behind a number. */
#pragma once

#include "arch/arch.h"

#define IRQ_FOLDER "/sys/kernel/irq"

enum { IRQ_HANDLERS_SIZE = 128 };

struct irq_names {
	struct named_range *lines; /* one for each IRQ that has a handler, in no order */
	char (*texts)[IRQ_HANDLERS_SIZE];
	size_t nr_lines;
};

/* Skips unreadable IRQs. Returns 0, or -ENOMEM with no message; free @names either way. */
int irq_names_read(struct irq_names *names, const char *folder);
void irq_names_free(struct irq_names *names);
