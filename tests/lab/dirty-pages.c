// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* For a Linux guest: writes to each page of 32 MiB, for good, and much faster than busybox can. */
#include <stddef.h>
#include <stdint.h>

enum { PAGE_BYTES = 4096, NR_PAGES = 8192 };

static volatile uint8_t pages[NR_PAGES][PAGE_BYTES];

int main(void)
{
	/* Never 0, as a migration sends a page of zeros for free. */
	for (uint8_t value = 1;; value += 2)
		for (size_t i = 0; i < NR_PAGES; i++)
			pages[i][0] = value;
}
