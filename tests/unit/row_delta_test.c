// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* From counters that BPF keeps writing to the statistics of each interval. */
#include "tests/unit/support.h"

#include <math.h>
#include <pthread.h>
#include <sys/param.h>

/* Both sides of one row, and what truly happened to it. */
struct reader {
	struct row_counters row;
	struct row_baseline baseline;
	struct row_delta delta; /* of the last read */
	struct stats sum;	/* of every read */
	struct stats truth;	/* has no histogram */
	uint64_t true_buckets[NR_BUCKETS];
};

static int reader_setup(void **state)
{
	static struct reader reader;

	reader = (struct reader){ .row = EMPTY_ROW, .truth.min_ns = UINT64_MAX };
	*state = &reader;
	return 0;
}

static int reader_teardown(void **state)
{
	struct reader *reader = *state;

	row_baseline_free(&reader->baseline);
	stats_free(&reader->sum);
	return 0;
}

#define reader_test(test) cmocka_unit_test_setup_teardown(test, reader_setup, reader_teardown)

static void note_exit(struct reader *reader, uint64_t ns)
{
	reader->truth.samples++;
	reader->truth.total_ns += ns;
	reader->truth.squares += (unsigned __int128)ns * ns;
	reader->truth.min_ns = MIN(reader->truth.min_ns, ns);
	reader->truth.max_ns = MAX(reader->truth.max_ns, ns);
	reader->true_buckets[bucket_of(ns)]++;
}

static void count_exit(struct reader *reader, uint64_t ns)
{
	count_sample(&reader->row, ns);
	note_exit(reader, ns);
}

/* As the collector does. */
static const struct stats *read_row(struct reader *reader)
{
	reader->delta.stats = (struct stats){};
	if (row_may_have_changed(&reader->baseline, &reader->row))
		assert_int_equal(row_delta_take(&reader->baseline, &reader->row, &reader->delta),
				 0);
	assert_int_equal(stats_add(&reader->sum, &reader->delta.stats), 0);
	return &reader->delta.stats;
}

static void assert_interval(const struct stats *delta, uint64_t samples, uint64_t min_ns,
			    uint64_t max_ns)
{
	assert_int_equal(delta->samples, samples);
	assert_int_equal(delta->min_ns, min_ns);
	assert_int_equal(delta->max_ns, max_ns);
}

static void assert_reads_add_up(const struct reader *reader)
{
	const struct histogram *histogram = &reader->sum.histogram;
	uint64_t buckets[NR_BUCKETS] = {};

	for (size_t i = 0; i < histogram->nr_bins; i++)
		buckets[histogram->bins[i].bucket] = histogram->bins[i].samples;
	assert_memory_equal(buckets, reader->true_buckets, sizeof(buckets));
	assert_int_equal(reader->sum.samples, reader->truth.samples);
	assert_int_equal(reader->sum.total_ns, reader->truth.total_ns);
	assert_true(reader->sum.squares == reader->truth.squares);
}

static void assert_possible(const struct stats *stats)
{
	const double mean_ns = stats_mean_ns(stats);
	uint64_t below_ns = stats->min_ns;

	assert_true((double)stats->min_ns <= mean_ns && mean_ns <= (double)stats->max_ns);
	for (size_t i = 0; i < NR_PERCENTILES; i++) {
		const uint64_t ns = stats_percentile_ns(stats, percentiles[i].per_mille);

		assert_in_range(ns, below_ns, stats->max_ns);
		below_ns = ns;
	}
	assert_true(stats_deviation_ns(stats) >= 0);
	assert_true(stats_deviation_ns(stats) <= (double)(stats->max_ns - stats->min_ns));
	assert_true(isfinite(stats_mean_error_percent(stats)));
}

static void each_interval_has_its_own_extremes(void **state)
{
	struct reader *reader = *state;

	count_exit(reader, 1000);
	count_exit(reader, 1020);
	assert_interval(read_row(reader), 2, 1000, 1020);
	/* In the same bucket, so that the histogram cannot tell. */
	count_exit(reader, 1010);
	count_exit(reader, 1005);
	assert_interval(read_row(reader), 2, 1005, 1010);
}

static void short_squares_that_wrap_lose_nothing(void **state)
{
	struct reader *reader = *state;

	reader->baseline.short_squares = reader->row.short_squares = UINT64_MAX - 5;
	count_exit(reader, 1000);
	count_exit(reader, 1000);
	assert_int_equal(reader->row.short_squares, 2000000 - 6);
	assert_true(read_row(reader)->squares == 2000000);
}

static void idle_row_is_passed_over_until_any_exit_even_one_of_no_time(void **state)
{
	struct reader *reader = *state;

	assert_false(row_may_have_changed(&reader->baseline, &reader->row));
	count_exit(reader, 1000);
	read_row(reader);
	read_row(reader);
	assert_false(row_may_have_changed(&reader->baseline, &reader->row));
	count_exit(reader, 0);
	assert_interval(read_row(reader), 1, 0, 0);
}

static void interval_without_exits_is_empty(void **state)
{
	struct reader *reader = *state;

	count_exit(reader, 1000);
	read_row(reader);
	assert_interval(read_row(reader), 0, 0, 0);
	assert_int_equal(reader->delta.stats.total_ns, 0);
	assert_int_equal(reader->delta.stats.histogram.nr_bins, 0);
}

static void any_intervals_are_exact_and_add_up_to_the_total(void **state)
{
	struct reader *reader = *state;

	random_seed(8);
	for (int interval = 0; interval < 2000; interval++) {
		const uint64_t count = random_between(0, 12);
		uint64_t min_ns = count ? UINT64_MAX : 0;
		uint64_t max_ns = 0;
		uint64_t total_ns = 0;

		for (uint64_t i = 0; i < count; i++) {
			const uint64_t ns = random_latency_ns(1, NSEC_PER_HOUR);

			count_exit(reader, ns);
			min_ns = MIN(min_ns, ns);
			max_ns = MAX(max_ns, ns);
			total_ns += ns;
		}
		assert_interval(read_row(reader), count, min_ns, max_ns);
		assert_int_equal(reader->delta.stats.total_ns, total_ns);
	}
	assert_reads_add_up(reader);
	assert_interval(&reader->sum, reader->truth.samples, reader->truth.min_ns,
			reader->truth.max_ns);
}

static void bucket_that_wraps_at_32_bits_loses_no_exit(void **state)
{
	struct reader *reader = *state;
	__u32 *bucket = &reader->row.buckets[bucket_of(1000)];

	*bucket = UINT32_MAX - 1;
	count_exit(reader, 1000);
	assert_interval(read_row(reader), UINT32_MAX, 1000, 1000);

	/* It now reads 0, like a bucket that was never used. */
	count_exit(reader, 1000);
	assert_interval(read_row(reader), 1, 1000, 1000);

	for (int i = 0; i < 2; i++) {
		*bucket += 3000000000 - 1;
		count_exit(reader, 1000);
		assert_int_equal(read_row(reader)->samples, 3000000000);
	}
	assert_int_equal(reader->sum.samples, 0x100000000 + 6000000000);
}

/* As if the last read had counted exits that came after it had reset the extremes. */
static void leave_late_extremes(struct reader *reader, uint64_t min_ns, uint64_t max_ns)
{
	count_exit(reader, min_ns);
	count_exit(reader, max_ns);
	read_row(reader);
	reader->row.min_ns = min_ns;
	reader->row.max_ns = max_ns;
}

static void late_exit_moves_the_next_extremes_by_less_than_a_bucket(void **state)
{
	struct reader *reader = *state;

	leave_late_extremes(reader, 10, 5000000);
	count_exit(reader, 1000);
	count_exit(reader, 2000);
	assert_int_equal(read_row(reader)->samples, 2);
	assert_in_range(reader->delta.stats.min_ns, 960, 1000);
	assert_in_range(reader->delta.stats.max_ns, 2000, 2047);
	assert_interval(&reader->sum, 4, 10, 5000000);
}

static void lone_exit_is_its_own_extremes_after_a_late_one(void **state)
{
	struct reader *reader = *state;

	leave_late_extremes(reader, 10, 5000000);
	count_exit(reader, 1000);
	assert_interval(read_row(reader), 1, 1000, 1000);
}

enum step { STORE_TOTAL, STORE_SQUARES, STORE_BUCKET, STORE_MIN, STORE_MAX, NR_STEPS };

/* One step of row_counters_add(). The reader writes only the extremes, so @after has the rest. */
static void take_step(struct row_counters *row, const struct row_counters *after, uint64_t ns,
		      enum step step)
{
	if (step == STORE_TOTAL) {
		row->total_ns = after->total_ns;
	} else if (step == STORE_SQUARES) {
		row->short_squares = after->short_squares;
		row->long_squares_low = after->long_squares_low;
		row->long_squares_high = after->long_squares_high;
	} else if (step == STORE_BUCKET) {
		row->buckets[bucket_of(ns)]++;
	} else if (step == STORE_MIN) {
		row->min_ns = MIN(row->min_ns, ns);
	} else {
		row->max_ns = MAX(row->max_ns, ns);
	}
}

static void read_and_check(struct reader *reader)
{
	assert_possible(read_row(reader));
	assert_possible(&reader->sum);
}

static void writer_preempted_for_any_number_of_reads_loses_nothing(void **state)
{
	struct reader *reader = *state;

	random_seed(9);
	for (int i = 0; i < 5000; i++) {
		const uint64_t ns = i % 16 ? random_latency_ns(1, NSEC_PER_HOUR) : 0;
		struct row_counters after = reader->row;

		count_sample(&after, ns);
		note_exit(reader, ns);
		for (enum step step = 0; step < NR_STEPS; step++) {
			for (uint64_t left = random_next() % 4 ? 0 : random_between(1, 3); left;
			     left--)
				read_and_check(reader);
			take_step(&reader->row, &after, ns, step);
		}
		if (random_next() % 2)
			continue;
		read_and_check(reader);
		assert_reads_add_up(reader);
		/* A new row, so that the next exit's bucket is one that the baseline lacks. */
		reader_teardown(state);
		reader_setup(state);
	}
}

/* A weakly ordered CPU can show the stores in any order, though not for a whole interval. */
static void read_that_sees_any_part_of_an_exit_is_made_good_by_the_next(void **state)
{
	struct reader *reader = *state;

	for (uint32_t seen_steps = 0; seen_steps < 1 << NR_STEPS; seen_steps++) {
		struct row_counters after = reader->row;

		count_sample(&after, 1000);
		note_exit(reader, 1000);
		for (uint32_t is_seen = 2; is_seen--; read_and_check(reader))
			for (enum step step = 0; step < NR_STEPS; step++)
				if ((seen_steps >> step & 1) == is_seen)
					take_step(&reader->row, &after, 1000, step);
		assert_reads_add_up(reader);
		read_row(reader);
	}
}

enum { NR_RACING_EXITS = 2000000 };

static void *count_racing_exits(void *state)
{
	struct reader *reader = state;

	for (int i = 0; i < NR_RACING_EXITS; i++)
		count_exit(reader, random_latency_ns(1, NSEC_PER_SEC));
	return NULL;
}

static void reads_beside_a_real_writer_add_up(void **state)
{
	struct reader *reader = *state;
	pthread_t writer;

	random_seed(10);
	assert_int_equal(pthread_create(&writer, NULL, count_racing_exits, reader), 0);
	while (pthread_tryjoin_np(writer, NULL))
		read_and_check(reader);
	read_and_check(reader);
	assert_int_equal(reader->sum.samples, NR_RACING_EXITS);
	assert_reads_add_up(reader);
}

static void total_that_wraps_at_64_bits_loses_no_time(void **state)
{
	struct reader *reader = *state;

	reader->baseline.total_ns = reader->row.total_ns = UINT64_MAX - 10;
	count_exit(reader, 1000);
	assert_int_equal(read_row(reader)->total_ns, 1000);
}

static void every_bucket_can_change_at_once(void **state)
{
	struct reader *reader = *state;

	for (uint32_t bucket = 0; bucket < NR_BUCKETS; bucket++)
		count_exit(reader, bucket_low_ns(bucket));
	assert_int_equal(read_row(reader)->histogram.nr_bins, NR_BUCKETS);
	assert_reads_add_up(reader);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		reader_test(each_interval_has_its_own_extremes),
		reader_test(short_squares_that_wrap_lose_nothing),
		reader_test(idle_row_is_passed_over_until_any_exit_even_one_of_no_time),
		reader_test(interval_without_exits_is_empty),
		reader_test(any_intervals_are_exact_and_add_up_to_the_total),
		reader_test(bucket_that_wraps_at_32_bits_loses_no_exit),
		reader_test(late_exit_moves_the_next_extremes_by_less_than_a_bucket),
		reader_test(lone_exit_is_its_own_extremes_after_a_late_one),
		reader_test(writer_preempted_for_any_number_of_reads_loses_nothing),
		reader_test(read_that_sees_any_part_of_an_exit_is_made_good_by_the_next),
		reader_test(reads_beside_a_real_writer_add_up),
		reader_test(total_that_wraps_at_64_bits_loses_no_time),
		reader_test(every_bucket_can_change_at_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
