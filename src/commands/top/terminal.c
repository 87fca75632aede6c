// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/top/terminal.h"

#include <curses.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "src/base/macros.h"
#include "src/base/text.h"
#include "src/commands/top/state.h"
#include "src/commands/top/text_cursor.h"
#include "src/output/terminal.h"

/* Included last, as it defines macros with names such as "lines". */
#include <term.h>

/* How long to wait for the rest of an escape sequence before its first byte counts as Esc. */
enum { ESCAPE_DELAY_MS = 100 };

static SCREEN *screen;
static bool needs_restoring = true;

/* What a fatal signal's handler needs to restore the terminal, as it cannot call curses. */
static struct {
	volatile sig_atomic_t is_needed;
	struct termios modes;
	char codes[256];
	size_t nr_codes;
} rescue;

static int fail_bad_type(const char *fault)
{
	char type[64];

	printable_copy(type, sizeof(type), getenv("TERM") ?: "");
	return fail(-ENOTTY, "the terminal type '%s' %s; set TERM to one such as xterm", type,
		    fault);
}

int terminal_check(void)
{
	bool can_move;
	int status;

	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
		return fail(
			-ENOTTY,
			"'top' needs a terminal on stdin and stdout; use 'ssh -t', or 'kvmstat-bpf -i 1' for text");
	if (setupterm(NULL, STDOUT_FILENO, &status) != OK)
		return fail_bad_type("is unknown here");
	can_move = cursor_address;
	del_curterm(cur_term);
	return can_move ? 0 : fail_bad_type("cannot move its cursor");
}

bool terminal_is_ours(void)
{
	const pid_t owner = tcgetpgrp(STDIN_FILENO);

	/* Only a controlling terminal has a foreground. */
	return owner < 0 || owner == getpgrp();
}

static void rescue_and_die(int number)
{
	if (rescue.is_needed) {
		tcsetattr(STDOUT_FILENO, TCSANOW, &rescue.modes);
		rescue.is_needed = write(STDOUT_FILENO, rescue.codes, rescue.nr_codes) < 0;
	}
	/* SA_RESETHAND has restored the default action, so this gives the usual status and core. */
	raise(number);
}

static int add_rescue_code(int code)
{
	if (rescue.nr_codes < sizeof(rescue.codes))
		rescue.codes[rescue.nr_codes++] = (char)code;
	return code;
}

static bool is_fatal(int number)
{
	static const int harmless[] = { SIGCHLD, SIGCONT, SIGTSTP, SIGTTIN,
					SIGTTOU, SIGURG,  SIGWINCH };
	struct sigaction action;

	for (size_t i = 0; i < ARRAY_SIZE(harmless); i++)
		if (number == harmless[i])
			return false;
	return !sigaction(number, NULL, &action) && action.sa_handler == SIG_DFL;
}

static void prepare_rescue(void)
{
	/* An alternate stack, as the signal may come from a stack overflow. */
	static char stack[64 << 10];
	const char *const codes[] = { exit_attribute_mode, cursor_normal, keypad_local,
				      exit_ca_mode ?: clear_screen };
	const struct sigaction action = {
		.sa_handler = rescue_and_die,
		.sa_flags = (int)(SA_RESETHAND | SA_ONSTACK),
	};

	for (size_t i = 0; i < ARRAY_SIZE(codes); i++)
		tputs(codes[i], 1, add_rescue_code);
	sigaltstack(&(stack_t){ .ss_sp = stack, .ss_size = sizeof(stack) }, NULL);
	for (int number = 1; number < NSIG; number++)
		if (is_fatal(number))
			sigaction(number, &action, NULL);
}

static int start_curses(void)
{
	/* If curses finds SIGTSTP at SIG_DFL, it ignores it while drawing, and loses a Ctrl-Z. */
	const sighandler_t on_suspend = signal(SIGTSTP, SIG_IGN);

	terminal_choose_locale();
	tcgetattr(STDOUT_FILENO, &rescue.modes);
	screen = newterm(NULL, stdout, stdin);
	signal(SIGTSTP, on_suspend);
	if (!screen)
		return fail_bad_type("cannot be set up");
	prepare_rescue();
	rescue.is_needed = true;

	cbreak();
	noecho();
	keypad(stdscr, true);
	nodelay(stdscr, true);
	set_escdelay(ESCAPE_DELAY_MS);
	typeahead(-1);
	curs_set(0);
	def_prog_mode();
	text_cursor_set_up_styles(terminal_allows_colour());
	return 0;
}

/* Another program may have changed the terminal's size, modes or contents while we were stopped. */
static void restore_screen(void)
{
	struct winsize size;

	if (!ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) && size.ws_row && size.ws_col)
		resize_term(size.ws_row, size.ws_col);
	rescue.is_needed = true;
	reset_prog_mode();
	clearok(curscr, true);
}

int terminal_take(void)
{
	const int err = screen ? 0 : start_curses();

	if (!err && (needs_restoring || !rescue.is_needed))
		restore_screen();
	needs_restoring = false;
	return err;
}

static void terminal_give_back(void)
{
	/* After a SIGSTOP we may be in the background, where SIGTTOU would stop us again. */
	const sighandler_t on_output = signal(SIGTTOU, SIG_IGN);

	if (rescue.is_needed) {
		endwin();
		/* With no alternate screen, the prompt lands on our key hints, so clear them. */
		putp(exit_ca_mode ? "" : clr_eol);
		fflush(stdout);
	}
	rescue.is_needed = false;
	signal(SIGTTOU, on_output);
}

void terminal_close(void)
{
	terminal_give_back();
	if (screen)
		delscreen(screen);
	screen = NULL;
}

void terminal_invalidate(void)
{
	needs_restoring = true;
}

void terminal_suspend(void)
{
	sigset_t suspend;

	terminal_give_back();
	sigemptyset(&suspend);
	sigaddset(&suspend, SIGTSTP);
	raise(SIGTSTP);
	sigprocmask(SIG_UNBLOCK, &suspend, NULL);
	sigprocmask(SIG_BLOCK, &suspend, NULL);
}

void terminal_show(void)
{
	refresh();
}

int terminal_read_key(void)
{
	static const struct {
		int code;
		enum key_press key;
	} keys[] = {
		{ ERR, PRESS_NONE },
		{ KEY_ENTER, PRESS_ENTER },
		{ '\r', PRESS_ENTER },
		{ KEY_BACKSPACE, PRESS_BACKSPACE },
		{ '\b', PRESS_BACKSPACE },
		{ KEY_UP, PRESS_UP },
		{ KEY_DOWN, PRESS_DOWN },
		{ KEY_LEFT, PRESS_LEFT },
		{ KEY_RIGHT, PRESS_RIGHT },
		{ KEY_PPAGE, PRESS_PAGE_UP },
		{ KEY_NPAGE, PRESS_PAGE_DOWN },
		{ KEY_HOME, PRESS_HOME },
		{ KEY_END, PRESS_END },
	};

	for (;;) {
		const int code = getch();

		for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
			if (code == keys[i].code)
				return keys[i].key;
		if (code != KEY_RESIZE)
			return code > 0 && code <= UINT8_MAX ? code : PRESS_OTHER;
	}
}
