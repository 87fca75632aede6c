/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Draws a struct state with curses. Drawing changes only its scroll positions and page height. */
#pragma once

#include "src/commands/top/state.h"
#include "src/commands/top/text_cursor.h"

int draw_screen(struct state *state);

/* These draw the body, between the two header lines and the key hints. */
void draw_table(struct state *state, struct area area);
int draw_histogram(struct state *state, struct area area);
int draw_heatmap(const struct state *state, struct area area);
int draw_overlay(struct state *state, struct area area);

/* These take the lines that they need, up to @max_height, from the bottom of @area. */
int draw_stalls(const struct state *state, struct area *area, int max_height);
int draw_findings(const struct state *state, struct area *area, int max_height);

/* The page that the key "y" shows. */
void print_findings(FILE *stream, const struct state *state);

/* Takes one line from there, if there is a budget to show. */
void draw_budget(const struct state *state, struct area *area);

/* Writes the VM's name, truncated to @name_width, and its pid. */
void write_vm(struct text_cursor *cursor, const struct vm *vm, int name_width);

/* Writes "1-20 of 57" at the right of the line above @area, unless all lines are showing. */
void draw_position(struct area area, size_t first, size_t nr_shown, size_t nr_lines);
