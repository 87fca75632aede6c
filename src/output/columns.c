// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/output/columns.h"

#include <math.h>
#include <string.h>

#include "src/base/number.h"

static unsigned __int128 samples(const struct stats *stats, uint32_t unused)
{
	return stats->samples;
}

static unsigned __int128 total_ns(const struct stats *stats, uint32_t unused)
{
	return stats->total_ns;
}

static unsigned __int128 min_ns(const struct stats *stats, uint32_t unused)
{
	return stats->min_ns;
}

static unsigned __int128 max_ns(const struct stats *stats, uint32_t unused)
{
	return stats->max_ns;
}

static unsigned __int128 mean_ns(const struct stats *stats, uint32_t unused)
{
	return (uint64_t)round(stats_mean_ns(stats));
}

static unsigned __int128 deviation_ns(const struct stats *stats, uint32_t unused)
{
	return (uint64_t)round(stats_deviation_ns(stats));
}

static unsigned __int128 percentile_ns(const struct stats *stats, uint32_t per_mille)
{
	return stats_percentile_ns(stats, per_mille);
}

static unsigned __int128 part_ns(const struct stats *stats, uint32_t part)
{
	return stats_breakdown(stats).ns[part];
}

#define PERCENTILE(field, heading, per_mille) \
	{ field, heading, 11, AS_MICROSECONDS, COLUMN_WITH_PERCENTILES, percentile_ns, per_mille },
#define PART(part, word, heading) \
	{ word "_ns", heading, 8, AS_SHARE_OF_LINE_TIME, COLUMN_WITH_BREAKDOWN, part_ns, part },

/* clang-format off */
const struct column columns[] = {
	{ "samples",	 "Samples",  10, AS_COUNT,	      COLUMN_ALWAYS, samples, 0 },
	{ NULL,		 "Samples%", 9,  AS_SHARE_OF_SAMPLES, COLUMN_ALWAYS, samples, 0 },
	{ "total_ns",	 "Time%",    9,  AS_SHARE_OF_TIME,    COLUMN_ALWAYS, total_ns, 0 },
	{ "min_ns",	 "Min Time", 11, AS_MICROSECONDS,     COLUMN_ALWAYS, min_ns, 0 },
	{ "max_ns",	 "Max Time", 11, AS_MICROSECONDS,     COLUMN_ALWAYS, max_ns, 0 },
	{ "mean_ns",	 "Avg time", 26, AS_MEAN_AND_ERROR,   COLUMN_ALWAYS, mean_ns, 0 },
	{ "stddev_ns",	 NULL,	     0,  AS_MICROSECONDS,     COLUMN_ALWAYS, deviation_ns, 0 },
	PERCENTILES(PERCENTILE)
	BREAKDOWN_PARTS(PART)
	{ "description", "Name",     0,  AS_WORDS,	      COLUMN_WITH_NAMES, NULL, 0 },
};
/* clang-format on */

const size_t nr_columns = ARRAY_SIZE(columns);

_Static_assert(NR_EXIT_FIELDS + ARRAY_SIZE(columns) <= MAX_FIELDS, "raise MAX_FIELDS");

const struct column *column_find(const char *field)
{
	const struct column *column = columns;

	while (!column->field || strcmp(column->field, field) != 0)
		column++;
	return column;
}

static bool is_shown(const struct column *column, const struct output *output, bool is_text)
{
	switch (column->condition) {
	case COLUMN_WITH_PERCENTILES:
	case COLUMN_APPENDED:
		return output->shows_percentiles || !is_text;
	case COLUMN_WITH_BREAKDOWN:
		return output->shows_breakdown;
	case COLUMN_WITH_NAMES:
		return output->shows_names;
	case COLUMN_ALWAYS:
		break;
	}
	return true;
}

static bool is_unknown(const struct column *column, const struct output *output)
{
	return output_lacks_times(output) && column->value && column->value != samples;
}

bool column_is_in_text(const struct column *column, const struct output *output)
{
	return column->heading && !is_unknown(column, output) && is_shown(column, output, true);
}

struct short_cell column_short_cell(const struct column *column, const struct group *group,
				    const struct line *line)
{
	const unsigned __int128 value = column->value(line->stats, column->argument);
	struct short_cell cell = { .value = (double)value };

	switch (column->style) {
	case AS_COUNT:
	case AS_WORDS:
		memcpy(cell.text, number_format(value).text, sizeof(struct number_text));
		break;
	case AS_MICROSECONDS:
	case AS_MEAN_AND_ERROR:
		memcpy(cell.text, duration_format((uint64_t)value).text,
		       sizeof(struct duration_text));
		break;
	case AS_SHARE_OF_SAMPLES:
		snprintf(cell.text, sizeof(cell.text), "%.1f%%", percent(value, group->samples));
		break;
	case AS_SHARE_OF_TIME:
		snprintf(cell.text, sizeof(cell.text), "%.1f%%", percent(value, group->total_ns));
		break;
	case AS_SHARE_OF_LINE_TIME:
		cell.value = percent(value, line->stats->total_ns);
		snprintf(cell.text, sizeof(cell.text), "%.0f%%", cell.value);
		break;
	}
	return cell;
}

size_t nr_appended_fields(void)
{
	size_t count = 0;

	for (size_t i = 0; i < nr_columns; i++)
		count += columns[i].field && columns[i].condition == COLUMN_APPENDED;
	return count;
}

static struct field field_of(const struct column *column, const struct line *line)
{
	if (!column->value)
		return field_text(column->field, line->reason.description);
	return field_number(column->field, column->value(line->stats, column->argument));
}

struct fields line_fields(const struct output *output, const struct group *group,
			  const struct line *line)
{
	struct fields fields = exit_fields(group->vm, group->has_vcpu ? group->vcpu : NO_VCPU,
					   &line->reason);

	for (int is_appended = false; is_appended <= true; is_appended++)
		for (const struct column *column = columns; column < columns + nr_columns; column++)
			if (column->field && is_shown(column, output, false) &&
			    (column->condition == COLUMN_APPENDED) == is_appended)
				fields_add(&fields, field_if(!is_unknown(column, output),
							     field_of(column, line)));
	return fields;
}
