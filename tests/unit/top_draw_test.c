// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Draws into the memory of curses and reads that back. tests/e2e/top.bats has a real terminal. */
#include "tests/unit/top_rig.h"

#include <curses.h>
#include <locale.h>

#include "src/commands/top/draw.h"

static FILE *nowhere;
static SCREEN *screen;

static int curses_setup(void **state)
{
	nowhere = fopen("/dev/null", "r+");
	if (!nowhere || !setlocale(LC_CTYPE, "C.UTF-8"))
		return -1;
	screen = newterm("xterm", nowhere, nowhere);
	return screen ? 0 : -1;
}

static int curses_teardown(void **state)
{
	endwin();
	delscreen(screen);
	return fclose(nowhere);
}

static void draw(int width, int height)
{
	resize_term(height, width);
	assert_int_equal(draw_screen(&rig.state, NSEC_PER_SEC), 0);
}

/* Without its trailing blanks. */
static const char *line_at(int y)
{
	wchar_t text[1024] = {};
	size_t length;

	mvinnwstr(y, 0, text, ARRAY_SIZE(text) - 1);
	for (length = wcslen(text); length && text[length - 1] == ' ';)
		text[--length] = '\0';
	fprintf(capture_begin(), "%ls", text);
	return capture_end();
}

static const char *written(const char *text, int width)
{
	struct pen pen = { .end = width };

	erase();
	pen_write(&pen, text);
	return line_at(0);
}

static void table_at_80_columns_has_rates_shares_and_times(void **state)
{
	count_two_vms();
	draw(80, 24);
	assert_string_equal(
		line_at(2),
		" VM                   PID ▼Exits/s Exits%   Total  Time%    Mean     p99     Max");
	assert_string_equal(
		line_at(5),
		" db                   900       40   11.4  3.60ms   78.3  90.0us  90.0us  90.0us");
}

static void narrow_window_keeps_the_column_that_gives_the_order(void **state)
{
	count_two_vms();
	press_all("ss");
	draw(32, 10);
	assert_string_equal(line_at(2), " VM              Exits/s    ▼Min");
}

static void huge_figures_widen_their_columns(void **state)
{
	count(rig.scene->db, 0, VMX_HLT, 1000000000000, 100 * NSEC_PER_SEC);
	end_interval();
	press_all("cs");
	draw(48, 10);
	assert_string_equal(line_at(4), " db               1000000000000 100000000000000s");
}

static void heading_is_the_events(void **state)
{
	rig.scene->snapshot.event = event_of("ppc64le", "hcall");
	count(rig.scene->db, 0, 0xe0, 1, 1000);
	end_interval();
	press('\n');
	draw(80, 24);
	assert_non_null(strstr(line_at(2), " HCALL-EVENT "));
	assert_non_null(strstr(line_at(4), " H_CEDE "));
}

static void tall_window_has_the_heat_map_under_the_histogram(void **state)
{
	count_two_vms();
	press_all("\n\n");
	draw(80, 40);
	assert_non_null(strstr(line_at(2), "Histogram: 350 samples"));
	assert_string_equal(line_at(23), "Heat map: exits in 1.00s  ░ 1+  ▒ 5+  ▓ 25+  █ 125+");
}

static void text_is_cut_between_characters_and_never_moves_the_cursor(void **state)
{
	assert_string_equal(written("日本語", 6), "日本語");
	assert_string_equal(written("日本語", 4), "日…");
	assert_string_equal(written("e\u0301e\u0301", 2), "e\u0301e\u0301");
	assert_string_equal(written("e\u0301e\u0301e", 2), "e\u0301…");
	assert_string_equal(written("\u0301a", 20), "\\xcc\\x81a");
	assert_string_equal(written("a\n\t\x1b\xe6\x97", 30), "a\\x0a\\x09\\x1b\\xe6\\x97");
	assert_string_equal(written("abc", 0), "");
}

static void count_at_random(struct vm **vms, size_t nr_vms)
{
	static const char *const names[] = { "", "日本語の名前がとても長い仮想マシンです", "a" };
	static uint32_t last_id;

	for (size_t i = 0; i < nr_vms; i++) {
		if (!vms[i])
			vms[i] = vm_new(++last_id, (pid_t)random_between(1, 9), names[i % 3]);
		for (uint64_t left = random_between(0, 4); left; left--)
			count(vms[i], random_between(0, 2), random_between(10, 13),
			      random_between(1, 99), random_latency_ns(1, NSEC_PER_HOUR));
		if (random_between(0, 2))
			continue;
		vms[i]->has_ended = true;
		vm_put(vms[i]);
		vms[i] = NULL;
	}
	end_interval();
}

/* The sanitizers are the judges of most of this. */
static void any_keys_in_any_window_keep_the_cursor_in_sight(void **state)
{
	static const char keys[] = "\n\n\n\x1b\x1b\x1bjjjjkgGs<icrpw?/a\x7f\xe6";
	struct vm *vms[12] = {};

	random_seed(5);
	rig.log = (struct log_book){ .lines = { "a warning" }, .nr_lines = 1, .nr_logged = 1 };
	for (int round = 0; round < 3000; round++) {
		int nr_cursors = 0;

		if (!random_between(0, 5))
			count_at_random(vms, ARRAY_SIZE(vms));
		press((uint8_t)keys[random_between(0, sizeof(keys) - 2)]);
		draw((int)random_between(1, 140), (int)random_between(1, 40));
		if (rig.state.overlay || rig.state.spec.level > LEVEL_REASONS || COLS < 24 ||
		    LINES < 8)
			continue;
		for (int y = 2; y < LINES - 1; y++)
			nr_cursors += (mvinch(y, 0) & A_CHARTEXT) == '>';
		assert_int_equal(nr_cursors, 1);
	}
	for (size_t i = 0; i < ARRAY_SIZE(vms); i++)
		vm_put(vms[i]);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		rig_test(table_at_80_columns_has_rates_shares_and_times),
		rig_test(narrow_window_keeps_the_column_that_gives_the_order),
		rig_test(huge_figures_widen_their_columns),
		rig_test(heading_is_the_events),
		rig_test(tall_window_has_the_heat_map_under_the_histogram),
		rig_test(text_is_cut_between_characters_and_never_moves_the_cursor),
		rig_test(any_keys_in_any_window_keep_the_cursor_in_sight),
	};

	return cmocka_run_group_tests(tests, curses_setup, curses_teardown);
}
