/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Writes the metrics to a file for node_exporter. The file is replaced atomically. */
#pragma once

#include "src/commands/serve/exporter.h"

/* Starts zeroed, but for the path. */
struct textfile {
	const char *path;
	bool was_written;
	bool is_failing;
};

/* Fails if the path exists and is not a regular file, or if its folder is not writable. */
int textfile_check(const struct textfile *file);

/* Fails if the exporter or the first write does. A later failure to write only logs a warning. */
int textfile_write(struct textfile *file, struct exporter *exporter);

/* Removes the file at exit, or node_exporter would go on serving stale numbers. */
void textfile_remove(const struct textfile *file);

/* Whether the file's folder is another user's, so that writing may need CAP_DAC_OVERRIDE. */
bool textfile_is_in_foreign_folder(const struct textfile *file);
