// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "tests/unit/support.h"

#include "src/files/perf/queue.h"

struct order {
	struct perf_sample last;
	uint64_t count;
	uint64_t limit_ns;
};

/* "first" numbers them as they were added. */
static int check_order(void *context, const struct perf_sample *sample)
{
	struct order *order = context;

	assert_true(sample->ns <= order->limit_ns);
	assert_true(sample->ns > order->last.ns ||
		    (sample->ns == order->last.ns && sample->first > order->last.first));
	order->last = *sample;
	order->count++;
	return 0;
}

static void samples_come_out_in_order_however_little_fits_in_memory(void **state)
{
	static const size_t capacities[] = { 1, 7, 300, 100000 };

	random_seed(3);
	for (size_t i = 0; i < ARRAY_SIZE(capacities); i++) {
		struct order order = {};
		struct queue queue;
		uint64_t count = 0;

		assert_int_equal(queue_init(&queue, capacities[i]), 0);
		for (int round = 0; round < 12; round++) {
			for (uint64_t left = random_between(0, 700); left; left--) {
				*queue_room(&queue) = (struct perf_sample){
					.ns = order.limit_ns + random_between(1, 300),
					.first = ++count
				};
				assert_int_equal(queue_commit(&queue, 1), 0);
			}
			order.limit_ns = round < 11 ? order.limit_ns + 100 : UINT64_MAX;
			assert_int_equal(queue_release(&queue, order.limit_ns, check_order, &order),
					 0);
		}
		assert_int_equal(order.count, count);
		assert_int_equal(queue.fd >= 0, capacities[i] < count);
		queue_free(&queue);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(samples_come_out_in_order_however_little_fits_in_memory),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
