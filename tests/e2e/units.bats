# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# The unit tests, cross-built for a machine of the other byte order.

load support

setup_file() {
	# shellcheck disable=SC2154 # support.bash sets it.
	boot "$programs"/tests/unit/*_test
}

@test "every unit test passes" {
	in_lab <<-'END'
		# top_draw_test needs a UTF-8 locale in this byte order, which the lab lacks.
		rm /usr/bin/top_draw_test
		for program in /usr/bin/*_test; do
			CMOCKA_MESSAGE_OUTPUT=tap $program || echo "not ok - $program"
		done >results
	END
	assert_equal "$(grep -A 5 '^not ok' results)" ''
	assert_equal "$(grep -c '^ok' results)" \
		"$(find "$BATS_TEST_DIRNAME/../unit" -name '*_test.c' ! -name top_draw_test.c \
			-exec cat {} + | grep -c '^static void .*(void \*\*state)$')"
}
