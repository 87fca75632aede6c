// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* bookmark_catch_up(): from a tally that BPF keeps writing to the statistics of each interval. */
#include "tests/unit/support.h"

#include <math.h>
#include <sys/param.h>

/* Both sides of one row, and what truly happened to it. */
struct reader {
	struct tally tally;
	uint64_t epoch;
	uint8_t short_buckets[NR_SHORT_UNITS];
	struct bookmark seen;
	struct news news;   /* of the last read */
	struct stats sum;   /* of every read */
	struct stats truth; /* has no histogram */
	uint64_t true_buckets[NR_BUCKETS];
};

static int reader_setup(void **state)
{
	static struct reader reader;

	reader = (struct reader){ .epoch = 1, .truth.min_ns = UINT64_MAX };
	short_buckets_fill(reader.short_buckets);
	*state = &reader;
	return 0;
}

static int reader_teardown(void **state)
{
	struct reader *reader = *state;

	bookmark_free(&reader->seen);
	stats_free(&reader->sum);
	return 0;
}

#define reader_test(test) cmocka_unit_test_setup_teardown(test, reader_setup, reader_teardown)

static void count_exit(struct reader *reader, uint64_t ns)
{
	if (ns >= SHORT_NS || !tally_add_if_usual(&reader->tally, ns, reader->epoch * EPOCH_STAMPS,
						  reader->short_buckets))
		tally_add(&reader->tally, ns, reader->epoch);
	reader->truth.samples++;
	reader->truth.total_ns += ns;
	reader->truth.squares += (unsigned __int128)ns * ns;
	reader->truth.min_ns = MIN(reader->truth.min_ns, ns);
	reader->truth.max_ns = MAX(reader->truth.max_ns, ns);
	reader->true_buckets[bucket_of(ns)]++;
}

/* The second half of a sweep. The first is to advance the epoch. */
static const struct stats *read_copy(struct reader *reader, const struct tally *copy)
{
	assert_int_equal(bookmark_catch_up(&reader->seen, copy, reader->epoch - 1, &reader->news),
			 0);
	assert_int_equal(stats_add(&reader->sum, &reader->news.stats), 0);
	return &reader->news.stats;
}

static const struct stats *sweep(struct reader *reader)
{
	reader->epoch++;
	return read_copy(reader, &reader->tally);
}

static void assert_interval(const struct stats *news, uint64_t samples, uint64_t min_ns,
			    uint64_t max_ns)
{
	assert_int_equal(news->samples, samples);
	assert_int_equal(news->min_ns, min_ns);
	assert_int_equal(news->max_ns, max_ns);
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
	assert_interval(sweep(reader), 2, 1000, 1020);
	/* In the same bucket, so that the histogram cannot tell. */
	count_exit(reader, 1010);
	count_exit(reader, 1005);
	assert_interval(sweep(reader), 2, 1005, 1010);
}

static void usual_squares_that_wrap_lose_nothing(void **state)
{
	struct reader *reader = *state;

	reader->seen.usual_squares = reader->tally.usual_squares = UINT64_MAX - 5;
	count_exit(reader, 1000);
	count_exit(reader, 1000);
	assert_int_equal(reader->tally.usual_squares, 1000000 - 6);
	assert_true(sweep(reader)->squares == 2000000);
}

static void interval_without_exits_is_empty(void **state)
{
	struct reader *reader = *state;

	count_exit(reader, 1000);
	sweep(reader);
	assert_interval(sweep(reader), 0, 0, 0);
	assert_int_equal(reader->news.stats.total_ns, 0);
	assert_int_equal(reader->news.stats.histogram.nr_bins, 0);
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
		assert_interval(sweep(reader), count, min_ns, max_ns);
		assert_int_equal(reader->news.stats.total_ns, total_ns);
	}
	assert_reads_add_up(reader);
	assert_interval(&reader->sum, reader->truth.samples, reader->truth.min_ns,
			reader->truth.max_ns);
}

static void bucket_that_wraps_at_32_bits_loses_no_exit(void **state)
{
	struct reader *reader = *state;
	__u32 *bucket = &reader->tally.buckets[bucket_of(1000)];

	*bucket = UINT32_MAX - 1;
	count_exit(reader, 1000);
	assert_interval(sweep(reader), UINT32_MAX, 1000, 1000);

	/* It now reads 0, like a bucket that was never used. */
	count_exit(reader, 1000);
	assert_interval(sweep(reader), 1, 1000, 1000);

	*bucket += 3000000000;
	assert_int_equal(sweep(reader)->samples, 3000000000);
	*bucket += 3000000000;
	assert_int_equal(sweep(reader)->samples, 3000000000);
	assert_int_equal(reader->sum.samples, 0x100000000 + 6000000000);
}

static void exit_between_the_new_epoch_and_the_read_counts_once(void **state)
{
	struct reader *reader = *state;

	count_exit(reader, 1000);
	reader->epoch++;
	count_exit(reader, 5000000);
	assert_interval(read_copy(reader, &reader->tally), 2, 1000, 5000000);
	assert_interval(sweep(reader), 0, 0, 0);
	assert_reads_add_up(reader);
}

static void late_exit_moves_the_next_extremes_by_less_than_a_bucket(void **state)
{
	struct reader *reader = *state;

	reader->epoch++;
	count_exit(reader, 10);
	count_exit(reader, 5000000);
	read_copy(reader, &reader->tally);

	count_exit(reader, 1000);
	count_exit(reader, 2000);
	assert_int_equal(sweep(reader)->samples, 2);
	assert_in_range(reader->news.stats.min_ns, 960, 1000);
	assert_in_range(reader->news.stats.max_ns, 2000, 2047);
	assert_interval(&reader->sum, 4, 10, 5000000);
}

static void lone_exit_is_its_own_extremes_after_a_late_one(void **state)
{
	struct reader *reader = *state;

	reader->epoch++;
	count_exit(reader, 10);
	count_exit(reader, 5000000);
	read_copy(reader, &reader->tally);

	count_exit(reader, 1000);
	assert_interval(sweep(reader), 1, 1000, 1000);
}

/* Takes each aligned word from before or after an update, as a racing copy may. */
static struct tally tear(const struct tally *before, const struct tally *after)
{
	struct tally torn = *before;

	for (size_t offset = 0; offset < sizeof(torn); offset += sizeof(uint64_t))
		if (random_next() & 1)
			memcpy((char *)&torn + offset, (const char *)after + offset,
			       sizeof(uint64_t));
	return torn;
}

static void torn_copies_give_no_impossible_line_and_still_add_up(void **state)
{
	struct reader *reader = *state;

	random_seed(9);
	for (int interval = 0; interval < 10000; interval++) {
		const uint64_t high_ns = random_latency_ns(100, NSEC_PER_HOUR);
		struct tally copy;

		for (uint64_t left = random_between(0, 3); left; left--)
			count_exit(reader, random_latency_ns(1, high_ns));
		reader->epoch++;
		if (random_next() & 1)
			count_exit(reader, random_latency_ns(1, high_ns));

		copy = reader->tally;
		count_exit(reader, random_latency_ns(1, NSEC_PER_HOUR));
		copy = tear(&copy, &reader->tally);
		assert_possible(read_copy(reader, &copy));
		assert_possible(&reader->sum);
	}
	assert_possible(sweep(reader));
	assert_reads_add_up(reader);
}

static void total_that_wraps_at_64_bits_loses_no_time(void **state)
{
	struct reader *reader = *state;

	reader->tally.total_ns = UINT64_MAX - 10;
	sweep(reader);
	count_exit(reader, 1000);
	assert_int_equal(sweep(reader)->total_ns, 1000);
}

static void every_bucket_can_be_news_at_once(void **state)
{
	struct reader *reader = *state;

	for (uint32_t bucket = 0; bucket < NR_BUCKETS; bucket++)
		count_exit(reader, bucket_low_ns(bucket));
	assert_int_equal(sweep(reader)->histogram.nr_bins, NR_BUCKETS);
	assert_reads_add_up(reader);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		reader_test(each_interval_has_its_own_extremes),
		reader_test(usual_squares_that_wrap_lose_nothing),
		reader_test(interval_without_exits_is_empty),
		reader_test(any_intervals_are_exact_and_add_up_to_the_total),
		reader_test(bucket_that_wraps_at_32_bits_loses_no_exit),
		reader_test(exit_between_the_new_epoch_and_the_read_counts_once),
		reader_test(late_exit_moves_the_next_extremes_by_less_than_a_bucket),
		reader_test(lone_exit_is_its_own_extremes_after_a_late_one),
		reader_test(torn_copies_give_no_impossible_line_and_still_add_up),
		reader_test(total_that_wraps_at_64_bits_loses_no_time),
		reader_test(every_bucket_can_be_news_at_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
