// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "tests/unit/support.h"

#include "src/base/index.h"

/* A bit for each place that is a candidate. */
static uint64_t places_of(const struct index *index, uint64_t key)
{
	struct index_search search = index_search(index, key);
	uint64_t places = 0;

	while (index_next(&search))
		places |= UINT64_C(1) << search.place;
	return places;
}

static void zeroed_index_finds_nothing(void **state)
{
	struct index index = {};

	index_clear(&index);
	assert_int_equal(places_of(&index, 7), 0);
	index_free(&index);
}

static void repeated_key_gives_each_of_its_places_while_the_index_grows(void **state)
{
	struct index index = {};
	uint64_t expected[5] = {};

	for (size_t place = 0; place < 64; place++) {
		assert_int_equal(index_reserve(&index, place + 1), 0);
		index_add(&index, place % 5, place);
		expected[place % 5] |= UINT64_C(1) << place;
		for (size_t key = 0; key < 5; key++)
			assert_int_equal(places_of(&index, key), expected[key]);
	}
	index_free(&index);
}

static void cleared_index_is_empty_and_keeps_its_room(void **state)
{
	struct index index = {};

	assert_int_equal(index_reserve(&index, 1), 0);
	index_add(&index, 7, 0);
	index_clear(&index);
	assert_int_equal(places_of(&index, 7), 0);
	index_add(&index, 7, 3);
	assert_int_equal(places_of(&index, 7), 1 << 3);
	index_free(&index);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(zeroed_index_finds_nothing),
		cmocka_unit_test(repeated_key_gives_each_of_its_places_while_the_index_grows),
		cmocka_unit_test(cleared_index_is_empty_and_keeps_its_room),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
