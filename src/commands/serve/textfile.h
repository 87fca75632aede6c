/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The metrics as a file, for node_exporter. A reader sees one whole version or the next. */
#pragma once

#include "src/commands/serve/exporter.h"

/* Starts zeroed, but for the path. */
struct textfile {
	const char *path;
	bool was_written;
	bool is_failing;
};

/* Fails for a path that will not do. */
int textfile_check(const struct textfile *file);

/* Fails if the exporter does, or the first write. Later trouble with the file is only told. */
int textfile_write(struct textfile *file, struct exporter *exporter);

/* Or node_exporter would go on showing the last numbers. */
void textfile_remove(const struct textfile *file);

/* Whether its folder is another user's, so that writing may take a capability. */
bool textfile_is_in_foreign_folder(const struct textfile *file);
