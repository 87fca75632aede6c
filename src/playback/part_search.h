/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Finds the parts of rotated recordings that a window needs, and opens few of the others. */
#pragma once

#include "src/playback/catalog.h"
#include "src/playback/window.h"

/*
 * Resolves @spec's window over all the files, and scans the parts that may reach into it. The files
 * that are no parts must have been scanned.
 */
int parts_scan_window(struct catalog *catalog, const struct playback_spec *spec,
		      struct window *window);
