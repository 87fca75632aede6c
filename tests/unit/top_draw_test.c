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
	assert_int_equal(draw_screen(&rig.state), 0);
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
	struct text_cursor cursor = { .end = width };

	erase();
	text_cursor_write(&cursor, text);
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
	count(rig.fixture->db, 0, VMX_HLT, 1000000000000, 100 * NSEC_PER_SEC);
	end_interval();
	press_all("cs");
	draw(48, 10);
	assert_string_equal(line_at(4), " db               1000000000000 100000000000000s");
}

static void heading_is_the_events(void **state)
{
	rig.measured.events[EXITS] = event_of("ppc64le", "hcall");
	rig_restart();
	count(rig.fixture->db, 0, 0xe0, 1, 1000);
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

static void other_events_are_named_and_never_called_exits(void **state)
{
	rig_add_ports();
	count_event(KEYED, rig.fixture->web, 0, WRITE(0x3f8), 7, 1000);
	count_two_vms();
	draw(80, 24);
	assert_non_null(strstr(line_at(0), " vmexit (1 of 2)  last 1.00s, with halts "));
	press('e');
	for (int depth = 0; depth < 4; depth++, press('\n')) {
		draw(132, 40);
		assert_non_null(strstr(line_at(0), " ioport (2 of 2)  last 1.00s  "));
		for (int y = 0; y < LINES; y++)
			assert_null(strcasestr(line_at(y), "exit"));
	}
	assert_string_equal(line_at(1), "all VMs > all keys");
}

static void names_get_a_column_where_there_are_any(void **state)
{
	rig.options.output.shows_names = true;
	rig_add_ports();
	count_event(KEYED, rig.fixture->web, 0, WRITE(0x3f8), 7, 1000);
	count_event(KEYED, rig.fixture->web, 0, WRITE(0x10), 3, 1000);
	count_two_vms();
	press('\n');
	draw(80, 24);
	assert_null(strstr(line_at(2), "Name"));
	press('e');
	draw(80, 24);
	assert_string_equal(
		line_at(2),
		" IO Port Access   ▼Count/s Count%   Total  Time%    Mean     p99     Max  Name");
	assert_string_equal(
		line_at(4),
		" 0x3f8:W                 7   70.0  7.00us   70.0  1.00us  1.00us  1.00us  serial");
	press_all("/SERI\n\n");
	draw(80, 24);
	assert_string_equal(line_at(1), "all VMs > 0x3f8:W (serial)");
}

/* Of 1,000 us, KVM is left with 250. vCPU 1 never exits. */
static void count_parts(struct vm *vm)
{
	static const uint64_t parts_ns[NR_STORED_PARTS] = { [PART_VMM] = 400000,
							    [PART_RUNQUEUE] = 200000,
							    [PART_ASLEEP] = 80000,
							    [PART_POLLING] = 50000,
							    [PART_HALTED] = 20000 };

	count(vm, 0, VMX_IO, 10, 100000);
	for (size_t part = 0; part < NR_STORED_PARTS; part++)
		rig.interval.snapshots->rows->stats.parts_ns[part] = parts_ns[part];
	add_status((struct vcpu_status){ vm, 0, .watched_ns = 1000, .guest_ns = 200 });
	add_status((struct vcpu_status){ vm, 1, .watched_ns = 1000, .guest_ns = 1000 });
}

static void breakdown_has_shares_at_each_level_and_b_swaps_them(void **state)
{
	rig.options.output.shows_breakdown = rig.measured.metadata.has_breakdown = true;
	rig_restart();
	count_parts(rig.fixture->web);
	end_interval();
	draw(80, 24);
	assert_string_equal(
		line_at(2),
		" VM           ▼Exits/s    Mean Guest%   KVM   VMM Runqueue Asleep Polling Halted");
	assert_string_equal(
		line_at(4),
		" web-1              10   100us   60.0  25.0  40.0     20.0    8.0     5.0    2.0");
	press_all("j\n");
	draw(80, 24);
	assert_string_equal(
		line_at(4),
		" vCPU 0             10   100us   20.0  25.0  40.0     20.0    8.0     5.0    2.0");
	assert_string_equal(
		line_at(5),
		" vCPU 1              0       -  100.0     -     -        -      -       -      -");
	press('\n');
	draw(80, 24);
	assert_string_equal(
		line_at(4),
		" IO_INSTRUCTION            10   100us  25.0  40.0     20.0    8.0     5.0    2.0");
	press('b');
	draw(200, 24);
	assert_null(strstr(line_at(2), "KVM"));
}

static void guest_share_of_the_total_spans_its_intervals_until_a_reset(void **state)
{
	const struct vcpu_status idle = { rig.fixture->web, 0, .watched_ns = 6000 };

	count_parts(rig.fixture->web);
	end_interval();
	add_status(idle);
	end_interval();
	press('c');
	assert_int_equal(rig.state.table.entries[1].budget.ns[BUDGET_GUEST], 1200);
	assert_int_equal(rig.state.table.entries[1].budget.watched_ns, 8000);
	press('r');
	assert_int_equal(rig.state.table.entries[1].budget.watched_ns, 0);
}

static void all_parts_fit_80_columns_with_a_long_name_a_stall_and_any_order(void **state)
{
	struct vm *vm = vm_new(9, 9, "a-name-that-would-fill-half-of-the-window");

	rig.options.output.shows_breakdown = rig.measured.metadata.has_breakdown = true;
	rig_restart();
	count_parts(vm);
	pause_vm(vm, 1);
	end_interval();
	for (int order = 0; order < 7; order++, press('s')) {
		draw(80, 24);
		assert_non_null(
			strstr(line_at(2),
			       " Guest%   KVM   VMM Runqueue Asleep Polling Halted  State"));
	}
	vm_put(vm);
}

static void stalls_are_told_in_words_on_every_level_until_they_end(void **state)
{
	pause_vm(rig.fixture->web, 60);
	stick(rig.fixture->db, 3, 5);
	end_interval();
	for (int depth = 0; depth < 4; depth++, press('\n')) {
		draw(80, 24);
		assert_string_equal(line_at(21),
				    "Stuck: db (900) vCPU 3 in IO_INSTRUCTION for 5.00s");
		assert_string_equal(line_at(22), "Paused: web-1 (4711) for 60.0s");
	}
	end_interval();
	draw(80, 24);
	for (int y = 0; y < LINES; y++)
		assert_true(!strstr(line_at(y), "Stuck") && !strstr(line_at(y), "Paused"));
}

static void many_stalls_are_counted_and_the_cursor_brings_up_its_own(void **state)
{
	for (uint32_t vcpu = 0; vcpu < 10; vcpu++)
		stick(rig.fixture->db, vcpu, 1 + vcpu);
	end_interval();
	draw(60, 24);
	assert_string_equal(line_at(19), "Stuck: db (900) vCPU 9 in IO_INSTRUCTION for 10.0s");
	assert_string_equal(line_at(22),
			    "Stuck: db (900) vCPU 6 in IO_INSTRUCTION for 7.00s   +6 more");
	press_all("j\nj");
	draw(60, 24);
	assert_string_equal(line_at(19), "Stuck: db (900) vCPU 0 in IO_INSTRUCTION for 1.00s");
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
			count_event(random_between(EXITS, KEYED), vms[i], random_between(0, 2),
				    random_between(10, 13), random_between(1, 99),
				    random_latency_ns(1, NSEC_PER_HOUR));
		if (!random_between(0, 5))
			stick(vms[i], random_between(0, 3), 2);
		if (!random_between(0, 5))
			pause_vm(vms[i], 2);
		if (random_between(0, 2))
			continue;
		vms[i]->has_ended = true;
		vm_put(vms[i]);
		vms[i] = NULL;
	}
	end_interval();
}

static void refuse_request(void)
{
	if (rig.state.request.kind)
		assert_int_equal(state_end_measuring_request(&rig.state, NULL), 0);
}

static uint64_t screen_hash(void)
{
	uint64_t hash = HASH_START;

	draw(100, 24);
	for (int y = 0; y < LINES; y++)
		hash = hash_text(hash, line_at(y));
	return hash;
}

static void every_key_changes_the_screen_or_says_why_not(void **state)
{
	static const char wandering[] = "\n\n\n\x1b\x1b\x1b\x1bjjde?a/";
	struct vm *vms[4] = {};

	random_seed(6);
	rig_add_ports();
	for (int round = 0; round < 6000; round++) {
		const int key = round % 2 ? wandering[random_between(0, sizeof(wandering) - 2)] :
				round % 6 ? (int)random_between(' ', '~') :
					    (int)random_between(PRESS_UP, PRESS_OTHER);
		uint64_t before;

		if (round > 500 && !random_between(0, 20))
			count_at_random(vms, ARRAY_SIZE(vms));
		*rig.state.notice = '\0';
		before = screen_hash();
		press(key);
		/* A blank at the end of a filter moves only the cursor. */
		if (key != 'q' && !(rig.state.prompt && key == ' ') && screen_hash() == before)
			assert_int_equal(key, PRESS_NONE);
		refuse_request();
	}
	for (size_t i = 0; i < ARRAY_SIZE(vms); i++)
		vm_put(vms[i]);
}

/* The sanitizers are the judges of most of this. */
static void any_keys_in_any_window_keep_the_cursor_in_sight(void **state)
{
	static const char keys[] = "\n\n\n\x1b\x1b\x1bjjjjkgGs<icrpeEbdtw?/a\x7f\xe6";
	struct vm *vms[12] = {};

	random_seed(5);
	rig.options.output.shows_breakdown = rig.measured.metadata.has_breakdown = true;
	rig.options.output.shows_names = true;
	rig_add_ports();
	rig.log = (struct log_buffer){ .lines = { "a warning" }, .nr_lines = 1, .nr_logged = 1 };
	for (int round = 0; round < 3000; round++) {
		int nr_cursors = 0;

		if (!random_between(0, 5))
			count_at_random(vms, ARRAY_SIZE(vms));
		press((uint8_t)keys[random_between(0, sizeof(keys) - 2)]);
		refuse_request();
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

static void the_findings_of_the_vm_under_the_cursor_are_a_line_and_a_page(void **state)
{
	count(rig.fixture->web, 0, VMX_CPUID, 400000, 1000);
	count(rig.fixture->db, 0, VMX_CPUID, 100, 1000);
	end_interval();
	press('j');
	draw(80, 24);
	assert_string_equal(
		line_at(22),
		"Why: Loses 40% of its time to an instruction that exits again and again      (y)");
	press('y');
	draw(80, 24);
	assert_string_equal(line_at(6),
			    "   Evidence: 400000 exits a second are for CPUID, at 1.00us each.");
	press_all("yj");
	draw(80, 24);
	assert_string_equal(line_at(22), "");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		rig_test(the_findings_of_the_vm_under_the_cursor_are_a_line_and_a_page),
		rig_test(every_key_changes_the_screen_or_says_why_not),
		rig_test(table_at_80_columns_has_rates_shares_and_times),
		rig_test(narrow_window_keeps_the_column_that_gives_the_order),
		rig_test(huge_figures_widen_their_columns),
		rig_test(heading_is_the_events),
		rig_test(tall_window_has_the_heat_map_under_the_histogram),
		rig_test(other_events_are_named_and_never_called_exits),
		rig_test(names_get_a_column_where_there_are_any),
		rig_test(breakdown_has_shares_at_each_level_and_b_swaps_them),
		rig_test(guest_share_of_the_total_spans_its_intervals_until_a_reset),
		rig_test(all_parts_fit_80_columns_with_a_long_name_a_stall_and_any_order),
		rig_test(stalls_are_told_in_words_on_every_level_until_they_end),
		rig_test(many_stalls_are_counted_and_the_cursor_brings_up_its_own),
		rig_test(text_is_cut_between_characters_and_never_moves_the_cursor),
		rig_test(any_keys_in_any_window_keep_the_cursor_in_sight),
	};

	return cmocka_run_group_tests(tests, curses_setup, curses_teardown);
}
