// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/output/terminal.h"

#include <langinfo.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "src/base/text.h"

enum {
	DEFAULT_WIDTH = 80,
	HANGING_INDENT = 4,
	MAX_LINE_SIZE = 8192,
};

int terminal_width(void)
{
	struct winsize size = {};

	ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
	return size.ws_col ?: DEFAULT_WIDTH;
}

bool terminal_choose_locale(void)
{
	const bool is_utf8 = setlocale(LC_CTYPE, "") && !strcmp(nl_langinfo(CODESET), "UTF-8");

	/* Only the encoding: a language's case rules would change what --reason matches. */
	setlocale(LC_CTYPE, is_utf8 ? "C.UTF-8" : "C");
	return is_utf8;
}

bool terminal_allows_colour(void)
{
	const char *no_colour = getenv("NO_COLOR");

	return !no_colour || !*no_colour;
}

const char *terminal_emphasis(enum emphasis emphasis)
{
	static const char *const sequences[] = {
		[EMPHASIS_NONE] = "\033[m",
		[EMPHASIS_HEADING] = "\033[1m",
		[EMPHASIS_WARNING] = "\033[33m",
	};
	const char *type = getenv("TERM");

	return !terminal_allows_colour() || !type || !strcmp(type, "dumb") ? "" :
									     sequences[emphasis];
}

/* Names are printable, so any escape sequence in @word is one of ours, and takes no cell. */
static int visible_width(const char *word)
{
	int width = text_width(word);

	for (const char *escape = word; (escape = strchr(escape, '\033')); escape++)
		width -= (int)strcspn(escape, "m") + 1;
	return width;
}

void line_print_wrapped(FILE *stream, char *line, int width)
{
	int column = 0;

	while (*line) {
		const int nr_blanks = (int)strspn(line, " ");
		char *word = line + nr_blanks;
		char *end = strchrnul(word, ' ');
		const char next = *end;
		bool breaks;

		*end = '\0';
		breaks = column && column + nr_blanks + visible_width(word) > width;
		if (breaks && *word)
			fprintf(stream, "\n%*s%s", HANGING_INDENT, "", word);
		else if (!breaks)
			fputs(line, stream);
		column = (breaks ? HANGING_INDENT : column + nr_blanks) + visible_width(word);
		*end = next;
		line = end;
	}
	fputc('\n', stream);
}

struct unfinished_line {
	char text[MAX_LINE_SIZE];
	size_t length;
};

static ssize_t write_wrapped(void *cookie, const char *bytes, size_t size)
{
	struct unfinished_line *line = cookie;
	const int width = terminal_width();

	for (size_t i = 0; i < size; i++) {
		if (bytes[i] != '\n')
			line->text[line->length++] = bytes[i];
		if (bytes[i] != '\n' && line->length < sizeof(line->text) - 1)
			continue;
		line->text[line->length] = '\0';
		line->length = 0;
		line_print_wrapped(stdout, line->text, width);
	}
	return fflush(stdout) || ferror(stdout) ? 0 : (ssize_t)size;
}

FILE *terminal_open_wrapping(void)
{
	static struct unfinished_line line; /* there is only one standard output */
	FILE *stream = fopencookie(&line, "w", (cookie_io_functions_t){ .write = write_wrapped });

	/* As standard output is on a terminal, so that warnings come between the right lines. */
	if (stream)
		setlinebuf(stream);
	return stream;
}
