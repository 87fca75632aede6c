// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/base/text.h"

#include <locale.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#include "src/base/macros.h"

static bool is_printable(uint32_t point)
{
	static const struct {
		uint32_t first, last;
	} unprintable[] = {
		{ 0x00, 0x1f },		  /* C0 controls */
		{ 0x7f, 0x9f },		  /* DEL and C1 controls */
		{ 0x2028, 0x202e },	  /* line separators and direction overrides */
		{ 0x2066, 0x2069 },	  /* direction isolates */
		{ 0xd800, 0xdfff },	  /* surrogates */
		{ 0x110000, UINT32_MAX }, /* beyond Unicode */
	};

	for (size_t i = 0; i < ARRAY_SIZE(unprintable); i++)
		if (point >= unprintable[i].first && point <= unprintable[i].last)
			return false;
	return true;
}

/* The size of the printable character at @text, or 0. mbrtowc() would need a UTF-8 locale. */
static size_t printable_length(const uint8_t *text)
{
	static const uint32_t shortest[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	size_t length = 0;
	uint32_t point;

	while (text[0] & (0x80 >> length))
		length++;
	if (!length)
		return is_printable(text[0]);
	if (length == 1 || length > 4)
		return 0;

	point = text[0] & (0x7f >> length);
	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		point = point << 6 | (text[i] & 0x3f);
	}
	return point >= shortest[length] && is_printable(point) ? length : 0;
}

void printable_copy(char *to, size_t size, const char *from)
{
	const size_t escape_length = strlen("\\xNN");
	size_t used = 0;

	while (*from) {
		const size_t length = printable_length((const uint8_t *)from);

		if (used + (length ?: escape_length) >= size)
			break;
		if (length)
			memcpy(to + used, from, length);
		else
			snprintf(to + used, size - used, "\\x%02x", (uint8_t)*from);
		used += length ?: escape_length;
		from += length ?: 1;
	}
	to[used] = '\0';
}

static bool is_continuation(char byte)
{
	return (byte & 0xc0) == 0x80;
}

/* Uses C.UTF-8, as the user's locale may be any. If that is missing, a character takes one cell. */
int text_width(const char *text)
{
	static locale_t utf8;
	const char *end = text + strlen(text);
	locale_t usual;
	int width = 0;

	for (; *text && !(*text & 0x80); text++)
		width++;
	if (!*text)
		return width;
	utf8 = utf8 ?: newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	usual = uselocale(utf8);
	for (; *text; text++) {
		wchar_t character;

		if (is_continuation(*text))
			continue;
		if (mbtowc(&character, text, (size_t)(end - text)) > 0 && wcwidth(character) >= 0)
			width += wcwidth(character);
		else
			width++;
	}
	uselocale(usual);
	return width;
}

/* The end of a name is kept, as it often has what tells it from others: a number, or a reason. */
void text_shorten(char *text, int width)
{
	char *tail = text;
	char *head_end;

	if (text_width(text) <= width)
		return;
	while (text_width(tail) > (width - 2) / 2 || is_continuation(*tail))
		tail++;
	head_end = tail;
	do {
		head_end--;
		if (!is_continuation(*head_end))
			*head_end = '\0';
	} while (head_end > text && (*head_end || tail - head_end < 2 ||
				     text_width(text) + 2 + text_width(tail) > width));
	memmove(head_end + 2, tail, strlen(tail) + 1);
	head_end[0] = head_end[1] = '.';
}

void text_print_right(FILE *stream, int width, const char *text)
{
	fprintf(stream, "%*s", width + (int)strlen(text) - text_width(text), text);
}
