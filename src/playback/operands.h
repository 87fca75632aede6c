/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Finds the files that an operand stands for. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct found_file {
	char *path;
	size_t stem_length; /* of the path before ".000001"; 0 for a file that was named itself */
	uint64_t number;    /* of the part */
};

/* Zeroed, it is empty. */
struct found_files {
	struct found_file *items;
	size_t nr_items;
};

/*
 * A folder stands for the numbered parts in it, and so does the name that "record --rotate" was
 * given. They are added in order. A folder of perf's stands for its first file. Any other @operand
 * is added as it is.
 */
int found_files_add(struct found_files *files, const char *operand);
void found_files_free(struct found_files *files);

/* How many parts of one recording follow each other from @first on; 0 if @first is no part. */
size_t found_files_count_parts(const struct found_files *files, size_t first);
