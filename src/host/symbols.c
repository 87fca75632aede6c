// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/host/symbols.h"

#include <string.h>

#include "src/base/array.h"
#include "src/base/file.h"
#include "src/base/log.h"
#include "src/base/printable.h"

#define KALLSYMS "/proc/kallsyms"
#define BLANKS " \t\r\n"

enum {
	MAX_NAME_SIZE = 512, /* the kernel's KSYM_NAME_LEN */
	/* The list has no sizes. What lies further from any function is in code that it lacks. */
	MAX_FUNCTION_SIZE = 256 * 1024,
};

static bool copy_name(char **to, const char *from)
{
	char copy[MAX_NAME_SIZE];

	printable_copy(copy, sizeof(copy), from);
	if (asprintf(to, "%s", copy) < 0)
		*to = NULL;
	return *to;
}

/* Returns 0 for what is no address, as the kernel does for one that it hides. */
static uint64_t address_of(const char *word)
{
	const size_t nr_digits = strspn(word, "0123456789abcdefABCDEF");

	return word[nr_digits] || nr_digits > 16 ? 0 : strtoull(word, NULL, 16);
}

/* "ffffffffc0a01230 t kvm_vcpu_block	[kvm]" */
static int add_line(struct symbols *symbols, char *line)
{
	char *rest;
	const char *address = strtok_r(line, BLANKS, &rest);
	const char *type = address ? strtok_r(NULL, BLANKS, &rest) : NULL;
	const char *name = type ? strtok_r(NULL, BLANKS, &rest) : NULL;
	const char *module = name ? strtok_r(NULL, BLANKS "[]", &rest) : NULL;
	struct symbol *symbol;

	if (!name || type[1] || !strchr("tTwW", *type) || !address_of(address))
		return 0;
	symbol = array_push(symbols->items, symbols->nr_items);
	if (!symbol)
		return fail_no_memory();
	*symbol = (struct symbol){ .address = address_of(address), .line = symbols->nr_items };
	if (!copy_name(&symbol->name, name) || (module && !copy_name(&symbol->module, module)))
		return fail_no_memory();
	return 0;
}

/* A search takes the last at an address, so the first listed goes there. */
static int compare_symbols(const void *first, const void *second)
{
	const struct symbol *a = first;
	const struct symbol *b = second;

	return COMPARE(a->address, b->address) ?: COMPARE(b->line, a->line);
}

int symbols_read(struct symbols *symbols, FILE *stream, const char *name)
{
	char *line = NULL;
	size_t size = 0;
	int err = 0;

	while (!err && getline(&line, &size, stream) > 0)
		err = add_line(symbols, line);
	if (!err && !feof(stream))
		err = fail(-EIO, "cannot read %s (%s)", name, strerror(errno));
	free(line);
	array_sort(symbols->items, symbols->nr_items, compare_symbols);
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
			" (%s), so stacks are bare addresses; boot a kernel built with CONFIG_KALLSYMS=y",
			strerror(errno));
		return 0;
	}
	err = symbols_read(symbols, stream, KALLSYMS);
	fclose(stream);
	if (!err && !symbols->nr_items)
		warning(KALLSYMS " hides its addresses, so stacks are bare addresses; %s",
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
