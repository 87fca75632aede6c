// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/decode/symbols/kallsyms.h"

#include <string.h>

#include "src/base/file.h"
#include "src/base/log.h"
#include "src/base/macros.h"
#include "src/base/text.h"
#include "src/decode/symbols.h"

#define KALLSYMS "/proc/kallsyms"
#define BLANKS " \t\r\n"

enum {
	MAX_LINES = 1 << 21,
	/* kallsyms has no sizes. An address this far past a symbol is taken to be unknown code. */
	MAX_FUNCTION_SIZE = 256 * 1024,
};

static bool copy_name(char **to, const char *from)
{
	char copy[MAX_SYMBOL_SIZE];

	printable_copy(copy, sizeof(copy), from);
	if (asprintf(to, "%s", copy) < 0)
		*to = NULL;
	return *to;
}

int symbols_add(struct symbols *symbols, uint64_t address, const char *name, const char *module)
{
	struct symbol *symbol;

	/* Skip mapping symbols and local labels, which the modules of riscv64 and arm64 have. */
	if (*name == '$' || after_prefix(name, ".L"))
		return 0;
	symbol = array_push(symbols->items, symbols->nr_items);
	if (!symbol)
		return fail_no_memory();
	*symbol = (struct symbol){ .address = address };
	if (!copy_name(&symbol->name, name) || (module && !copy_name(&symbol->module, module)))
		return fail_no_memory();
	return 0;
}

/* Such as _stext or __sched_text_start, which share their address with a function. */
static bool marks_section(const char *name)
{
	return *name == '_' && strstr(name, "text");
}

/* symbols_find() returns the last symbol at an address, so the plainest alias sorts last. */
static int compare_symbols(const void *first, const void *second)
{
	const struct symbol *a = first;
	const struct symbol *b = second;

	return COMPARE(a->address, b->address)				       ?:
		       COMPARE(marks_section(b->name), marks_section(a->name)) ?:
		       COMPARE(strspn(b->name, "_"), strspn(a->name, "_"))     ?:
		       COMPARE(strlen(b->name), strlen(a->name))	       ?:
		       strcmp(b->name, a->name);
}

void symbols_sort(struct symbols *symbols)
{
	array_sort(symbols->items, symbols->nr_items, compare_symbols);
}

bool symbol_ends_code(const char *name)
{
	return !strcmp(name, "_etext") || !strcmp(name, "_einittext");
}

static bool is_address(const char *word)
{
	const size_t nr_digits = strspn(word, "0123456789abcdefABCDEF");

	return !word[nr_digits] && (nr_digits == 8 || nr_digits == 16);
}

/* "ffffffffc0a01230 t kvm_vcpu_block	[kvm]" */
static int add_line(struct symbols *symbols, char *line, size_t number)
{
	char *rest;
	const char *address = strtok_r(line, BLANKS, &rest);
	const char *type = address ? strtok_r(NULL, BLANKS, &rest) : NULL;
	const char *name = type ? strtok_r(NULL, BLANKS, &rest) : NULL;
	char *module = name ? strtok_r(NULL, BLANKS, &rest) : NULL;
	const bool has_more = module && (*module != '[' || strtok_r(NULL, BLANKS, &rest));

	if (!address)
		return 0;
	address = after_prefix(address, BYTE_ORDER_MARK) ?: address;
	if (!name || type[1] || !is_address(address) || has_more) {
		symbols->first_malformed_line = symbols->first_malformed_line ?: number;
		symbols->nr_malformed++;
		return 0;
	}
	if (!strchr("tTwW", *type) && !symbol_ends_code(name))
		return 0;
	if (!strtoull(address, NULL, 16)) {
		symbols->nr_hidden++;
		return 0;
	}
	if (module)
		module[strcspn(module, "]")] = '\0';
	return symbols_add(symbols, strtoull(address, NULL, 16), name, module ? module + 1 : NULL);
}

int symbols_read(struct symbols *symbols, FILE *stream, const char *name)
{
	char line[4 * MAX_SYMBOL_SIZE];
	size_t number = 0;
	int err = 0;

	while (!err && fgets(line, sizeof(line), stream))
		err = ++number <= MAX_LINES ?
			      add_line(symbols, line, number) :
			      fail(-EFBIG,
				   "%s has over %d lines, which no kernel has; check the path",
				   name, MAX_LINES);
	if (!err && ferror(stream))
		err = fail(-EIO, "cannot read %s (%s)", name, strerror(errno));
	symbols_sort(symbols);
	return err;
}

static const char *cure_for_zeros(void)
{
	char level[16];

	if (file_read(level, sizeof(level), "/proc/sys/kernel/kptr_restrict") > 0 && *level == '2')
		return "set the sysctl kernel.kptr_restrict to 1";
	return "run with CAP_SYSLOG";
}

int symbols_read_host(struct symbols *symbols)
{
	FILE *stream = fopen(KALLSYMS, "re");
	int err;

	if (!stream) {
		warning("cannot open " KALLSYMS
			" (%s), so the host's functions have no names; boot a kernel built with CONFIG_KALLSYMS=y",
			strerror(errno));
		return 0;
	}
	err = symbols_read(symbols, stream, KALLSYMS);
	fclose(stream);
	if (!err && !symbols->nr_items)
		warning(KALLSYMS " hides its addresses, so the host's functions have no names; %s",
			cure_for_zeros());
	return err;
}

void symbols_free(struct symbols *symbols)
{
	for (size_t i = 0; i < symbols->nr_items; i++) {
		free(symbols->items[i].name);
		free(symbols->items[i].module);
	}
	free(symbols->items);
	*symbols = (struct symbols){};
}

const struct symbol *symbols_find(const struct symbols *symbols, uint64_t address)
{
	size_t low = 0;
	size_t high = symbols->nr_items;

	while (low < high) {
		const size_t middle = low + (high - low) / 2;

		if (symbols->items[middle].address <= address)
			low = middle + 1;
		else
			high = middle;
	}
	if (!low || address - symbols->items[low - 1].address >= MAX_FUNCTION_SIZE)
		return NULL;
	return &symbols->items[low - 1];
}
