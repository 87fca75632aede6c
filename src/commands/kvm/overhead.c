// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/kvm/overhead.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "src/base/log.h"
#include "src/base/macros.h"
#include "src/base/number.h"
#include "src/base/text.h"
#include "src/decode/decoder.h"

enum { CELL_SIZE = REASON_NAME_SIZE + 32 };

struct overhead_line {
	char cells[NR_OVERHEAD_KEYS][CELL_SIZE]; /* empty for a key that is not shown */
	uint64_t samples;
	unsigned __int128 periods[NR_OVERHEAD_SIDES];
	double rank; /* the greatest comes first */
};

static const struct {
	const char *name;
	const char *heading;
} keys[NR_OVERHEAD_KEYS] = {
	[KEY_COMMAND] = { "comm", "Command" },
	[KEY_OBJECT] = { "dso", "Shared Object" },
	[KEY_SYMBOL] = { "symbol", "Symbol" },
};

static bool has_key(const struct overhead_spec *spec, enum overhead_key key)
{
	for (size_t i = 0; i < spec->nr_keys; i++)
		if (spec->keys[i] == key)
			return true;
	return false;
}

/* As in perf, a key may be shortened, and blanks may stand for commas. */
int overhead_parse_keys(struct overhead_spec *spec, const char *list)
{
	spec->nr_keys = 0;
	while (*(list += strspn(list, ", "))) {
		const size_t length = strcspn(list, ", ");
		enum overhead_key key = 0;

		while (key < NR_OVERHEAD_KEYS && strncasecmp(keys[key].name, list, length) != 0)
			key++;
		if (key == NR_OVERHEAD_KEYS)
			return fail_usage(
				"--sort: there is no key '%.*s' here; use comm, dso or symbol, or 'kvmstat-bpf report --by vcpu'",
				(int)length, list);
		if (!has_key(spec, key))
			spec->keys[spec->nr_keys++] = key;
		list += length;
	}
	return 0;
}

void overhead_default_keys(struct overhead_spec *spec, const char *list)
{
	if (!spec->nr_keys)
		overhead_parse_keys(spec, list);
}

void overhead_free(struct overhead *table)
{
	free(table->lines);
}

/* Takes apart a name of code_name()'s: a function or an address, and maybe "[module]". */
static void describe_code(struct overhead_line *line, const char *name, bool is_guests)
{
	const char *bracket = *name == '[' ? NULL : strstr(name, " [");
	const char *place = bracket ? bracket + 1 : "";
	const bool is_address = after_prefix(name, "0x");
	const bool is_user = !strcmp(place, "[user]") || !strcmp(name, HOST_USER_SPACE);
	const char *level = is_guests ? (is_user ? "[u]" : "[g]") : (is_user ? "[.]" : "[k]");
	const char *kernel = is_guests ? "[guest.kernel.kallsyms]" : "[kernel.kallsyms]";

	if (is_user || !strcmp(place, "[kernel]") || (is_address && !*place))
		place = "[unknown]";
	snprintf(line->cells[KEY_OBJECT], CELL_SIZE, "%s", *place ? place : kernel);
	if (is_address)
		snprintf(line->cells[KEY_SYMBOL], CELL_SIZE, "%s %#.16llx", level,
			 strtoull(name, NULL, 16));
	else
		snprintf(line->cells[KEY_SYMBOL], CELL_SIZE, "%s %.*s", level,
			 (int)(bracket ? (size_t)(bracket - name) : strlen(name)), name);
}

static int add_row(struct overhead *table, size_t side, const struct event *event,
		   const struct row *row)
{
	const struct reason reason = reason_decode(event, row->reason);
	struct overhead_line *line = array_push(table->lines, table->nr_lines);

	if (!line)
		return fail_no_memory();
	*line = (struct overhead_line){ .samples = row->stats.samples };
	line->periods[side] = row->stats.total_ns;
	printable_copy(line->cells[KEY_COMMAND], CELL_SIZE, reason.description ?: row->vm->name);
	describe_code(line, reason.name, event->kind == EVENT_CYCLES);
	for (enum overhead_key key = 0; key < NR_OVERHEAD_KEYS; key++)
		if (!has_key(&table->spec, key))
			*line->cells[key] = '\0';
	return 0;
}

int overhead_add(struct overhead *table, size_t side, const struct interval *interval)
{
	struct overhead_total *total = &table->sides[side];
	int err = 0;

	for (size_t event = 0; event < interval->nr_events; event++) {
		const struct snapshot *snapshot = &interval->snapshots[event];
		const enum event_kind kind = snapshot->event->kind;
		const bool is_shown = kind == EVENT_HOST ? table->spec.shows_host :
							   table->spec.shows_guest;

		if (!event_has(kind, IS_SAMPLED))
			continue;
		/* A loss of perf's is booked under both events. */
		total->lost = MAX(total->lost, snapshot_dropped(snapshot));
		for (size_t i = 0; i < snapshot->nr_rows && !err; i++) {
			total->samples += snapshot->rows[i].stats.samples;
			total->period += snapshot->rows[i].stats.total_ns;
			err = is_shown ? add_row(table, side, snapshot->event, &snapshot->rows[i]) :
					 0;
		}
	}
	return err;
}

static int compare_cells(const void *left, const void *right)
{
	const struct overhead_line *a = left;
	const struct overhead_line *b = right;
	int order = 0;

	for (enum overhead_key key = 0; key < NR_OVERHEAD_KEYS && !order; key++)
		order = strcmp(a->cells[key], b->cells[key]);
	return order;
}

static int compare_ranks(const void *left, const void *right)
{
	const struct overhead_line *a = left;
	const struct overhead_line *b = right;

	return (COMPARE(b->rank, a->rank) ?: COMPARE(b->periods[0], a->periods[0])) ?:
		       compare_cells(a, b);
}

static double percent_of(const struct overhead *table, const struct overhead_line *line,
			 size_t side)
{
	return percent(line->periods[side], table->sides[side].period);
}

/* In a diff, perf ranks by the change, and gives none for what has vanished. */
static void merge_and_rank(struct overhead *table, bool is_diff)
{
	size_t nr_kept = 0;

	array_sort(table->lines, table->nr_lines, compare_cells);
	for (size_t i = 0; i < table->nr_lines; i++) {
		const struct overhead_line *next = &table->lines[i];
		struct overhead_line *last = nr_kept ? &table->lines[nr_kept - 1] : NULL;

		if (!last || compare_cells(last, next)) {
			table->lines[nr_kept++] = *next;
			continue;
		}
		last->samples += next->samples;
		for (size_t side = 0; side < NR_OVERHEAD_SIDES; side++)
			last->periods[side] += next->periods[side];
	}
	table->nr_lines = nr_kept;
	for (struct overhead_line *line = table->lines; line && line < table->lines + nr_kept;
	     line++)
		line->rank = !is_diff ?
				     percent_of(table, line, 0) :
			     line->periods[1] ?
				     fabs(percent_of(table, line, 1) - percent_of(table, line, 0)) :
				     -1;
	array_sort(table->lines, table->nr_lines, compare_ranks);
}

/* The columns of numbers, which come before those of the keys. */
struct figures {
	const char *headings[2];
	int widths[2];
	size_t count;
};

static void measure_keys(const struct overhead *table, int widths[NR_OVERHEAD_KEYS])
{
	for (enum overhead_key key = 0; key < NR_OVERHEAD_KEYS; key++) {
		widths[key] = (int)strlen(keys[key].heading);
		for (size_t i = 0; i < table->nr_lines; i++)
			widths[key] = MAX(widths[key], text_width(table->lines[i].cells[key]));
	}
}

static void print_cells(FILE *stream, const struct overhead_spec *spec,
			const int widths[NR_OVERHEAD_KEYS], const struct overhead_line *line)
{
	for (size_t i = 0; i < spec->nr_keys; i++) {
		const enum overhead_key key = spec->keys[i];
		const char *cell = line ? line->cells[key] : keys[key].heading;

		fprintf(stream, "%s%s%*s", spec->separator ?: "  ", cell,
			i + 1 < spec->nr_keys ? widths[key] - text_width(cell) : 0, "");
	}
	fputc('\n', stream);
}

static void print_dots(FILE *stream, const char *lead, int count)
{
	fputs(lead, stream);
	while (count--)
		fputc('.', stream);
}

static void print_headings(FILE *stream, const struct overhead_spec *spec,
			   const struct figures *figures, const int widths[NR_OVERHEAD_KEYS])
{
	for (size_t i = 0; i < figures->count; i++)
		fprintf(stream, "%s%*s", i ? spec->separator ?: "  " : "# ", figures->widths[i],
			figures->headings[i]);
	print_cells(stream, spec, widths, NULL);
	if (spec->separator)
		return;
	for (size_t i = 0; i < figures->count; i++)
		print_dots(stream, i ? "  " : "# ", figures->widths[i]);
	for (size_t i = 0; i < spec->nr_keys; i++)
		print_dots(stream, "  ", widths[spec->keys[i]]);
	fputs("\n#\n", stream);
}

static void print_totals(FILE *stream, const struct overhead_total *total, const char *event)
{
	uint64_t samples = total->samples;
	const char *unit = " KMG";

	for (; samples > 1000 && unit[1]; unit++)
		samples /= 1000;
	fprintf(stream,
		"#\n# Total Lost Samples: %" PRIu64 "\n#\n# Samples: %" PRIu64
		"%c of event '%s'\n# Event count (approx.): %s\n#\n",
		total->lost, samples, *unit, event, number_format(total->period).text);
}

void overhead_print_report(FILE *stream, struct overhead *table, const char *event)
{
	const struct overhead_spec *spec = &table->spec;
	const struct figures figures = { { "Overhead", "Samples" },
					 { 8, 12 },
					 1 + spec->shows_samples };
	int widths[NR_OVERHEAD_KEYS];

	merge_and_rank(table, false);
	measure_keys(table, widths);
	if (!spec->omits_comments) {
		print_totals(stream, &table->sides[0], event);
		print_headings(stream, spec, &figures, widths);
	}
	for (size_t i = 0; i < MIN(table->nr_lines, spec->max_lines ?: SIZE_MAX); i++) {
		const struct overhead_line *line = &table->lines[i];

		if (line->rank < spec->min_percent)
			break;
		fprintf(stream, spec->separator ? " %.2f%%" : "%9.2f%%", line->rank);
		if (spec->shows_samples)
			fprintf(stream, "%s%12" PRIu64, spec->separator ?: "  ", line->samples);
		print_cells(stream, spec, widths, line);
	}
	fputs(spec->omits_comments ? "" : "\n\n", stream);
}

void overhead_print_diff(FILE *stream, struct overhead *table, const char *event)
{
	const struct overhead_spec *spec = &table->spec;
	const struct figures figures = { { "Baseline", "Delta Abs" }, { 8, 9 }, 2 };
	int widths[NR_OVERHEAD_KEYS];

	merge_and_rank(table, true);
	measure_keys(table, widths);
	if (!spec->omits_comments) {
		fprintf(stream, "# Event '%s'\n#\n", event);
		print_headings(stream, spec, &figures, widths);
	}
	for (size_t i = 0; i < table->nr_lines; i++) {
		const struct overhead_line *line = &table->lines[i];
		const double before = percent_of(table, line, 0);
		char baseline[16] = "";
		char change[16] = "";

		if (line->periods[0])
			snprintf(baseline, sizeof(baseline), "%.2f%%", before);
		if (line->periods[1])
			snprintf(change, sizeof(change), "%+.2f%%",
				 percent_of(table, line, 1) - before);
		fprintf(stream, "%10s%s%9s", baseline, spec->separator ?: "  ", change);
		print_cells(stream, spec, widths, line);
	}
}
