/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A guest kernel's ELF image. */
#pragma once

#include "src/host/symbols.h"

struct build_id {
	char text[2 * 64 + 1]; /* in hex; empty if there is none */
};

/* Adds its functions at the addresses that it was linked for. */
int image_read(const char *path, struct symbols *symbols, struct build_id *id);

/* From a file of ELF notes, such as /sys/kernel/notes. */
struct build_id build_id_of_notes(const char *path);
