// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/decode/symbols/guest_kernel.h"

#include <inttypes.h>
#include <string.h>

#include "src/base/log.h"
#include "src/base/macros.h"
#include "src/base/number.h"
#include "src/base/text.h"

#define HIDDEN_CURE "copy it as the guest's root, with the sysctl kernel.kptr_restrict below 2"

void guest_kernel_free(struct guest_kernel *kernel)
{
	symbols_free(&kernel->symbols);
	free(kernel->modules);
	*kernel = (struct guest_kernel){};
}

static void find_text(struct guest_kernel *kernel)
{
	const struct symbols *symbols = &kernel->symbols;

	for (size_t place = 0; place < symbols->nr_items; place++) {
		const struct symbol *each = &symbols->items[place];

		if (!strcmp(each->name, "_stext"))
			kernel->text_start = each->address;
		else if (!strcmp(each->name, "_etext"))
			kernel->text_end = each->address;
	}
}

int guest_kernel_read_kallsyms(struct guest_kernel *kernel, FILE *stream, const char *name)
{
	const struct symbols *symbols = &kernel->symbols;
	const int err = symbols_read(&kernel->symbols, stream, name);

	if (err)
		return err;
	if (!symbols->nr_items && symbols->nr_hidden)
		return fail(-EINVAL, "every address in %s is zero; " HIDDEN_CURE, name);
	if (!symbols->nr_items)
		return fail(
			-EINVAL,
			"%s has no line such as 'ffffffff81000000 T _stext'; make it with 'cat /proc/kallsyms' in the guest, as plain text, since scp copies that file as empty",
			name);
	if (symbols->nr_malformed)
		warning("%s has %zu line(s) that are not 'ADDRESS TYPE NAME', from line %zu on; a function that was there is taken for the one before it",
			name, symbols->nr_malformed, symbols->first_malformed_line);
	find_text(kernel);
	return 0;
}

/* "virtio_pci 24576 0 - Live 0xffffffffc0123000 (O)" */
static bool parse_module(struct module *module, const char *line)
{
	char address[24];
	char size[24];
	char name[64];

	if (sscanf(line, "%63s %23s %*s %*s %*s %23s", name, size, address) != 3)
		return false;
	printable_copy(module->name, sizeof(module->name), name);
	return number_parse(size, &module->size) && number_parse_c(address, &module->address);
}

static int add_module(struct guest_kernel *kernel, const char *line, const char *name,
		      size_t number)
{
	const char *end = line + strcspn(line, "\r\n");
	struct module module;
	struct module *added;

	/* With only CR between them, all the modules would pass for one line. */
	if (!parse_module(&module, line) || end[strspn(end, "\r\n")])
		return fail(
			-EINVAL,
			"line %zu of %s is no module's; make the file with 'cat /proc/modules' in the guest, as plain text",
			number, name);
	if (!module.address)
		return fail(-EINVAL, "the addresses in %s are zero; " HIDDEN_CURE, name);
	added = array_push(kernel->modules, kernel->nr_modules);
	if (!added)
		return fail_no_memory();
	*added = module;
	return 0;
}

/* The module that starts last among those that hold @address: a size also counts data elsewhere. */
static const struct module *module_at(const struct guest_kernel *kernel, uint64_t address)
{
	const struct module *found = NULL;

	for (size_t place = 0; place < kernel->nr_modules; place++) {
		const struct module *each = &kernel->modules[place];

		if (address - each->address < each->size &&
		    (!found || each->address > found->address))
			found = each;
	}
	return found;
}

/* Each boot loads the modules elsewhere. */
static int check_same_boot(const struct guest_kernel *kernel, const char *name)
{
	const struct symbols *symbols = &kernel->symbols;
	bool has_module_symbols = false;

	for (size_t place = 0; place < symbols->nr_items; place++) {
		const struct symbol *each = &symbols->items[place];
		const struct module *module = each->module ? module_at(kernel, each->address) :
							     NULL;

		if (module && !strcmp(module->name, each->module))
			return 0;
		for (size_t i = 0; each->module && i < kernel->nr_modules; i++)
			has_module_symbols |= !strcmp(kernel->modules[i].name, each->module);
	}
	if (!has_module_symbols)
		return 0;
	return fail(
		-EINVAL,
		"%s has its modules elsewhere than the kallsyms; copy both files during one boot",
		name);
}

int guest_kernel_read_modules(struct guest_kernel *kernel, FILE *stream, const char *name)
{
	enum { MAX_LINES = 16384 };
	char line[4096];
	int err = 0;

	for (size_t number = 1; !err && fgets(line, sizeof(line), stream); number++) {
		const char *text = after_prefix(line, BYTE_ORDER_MARK) ?: line;

		if (number > MAX_LINES)
			return fail(-EFBIG,
				    "%s has over %d lines, which no kernel has; check the path",
				    name, MAX_LINES);
		if (text[strspn(text, " \t\r\n")])
			err = add_module(kernel, text, name, number);
	}
	if (!err && ferror(stream))
		return fail(-EIO, "cannot read %s (%s)", name, strerror(errno));
	return err ?: check_same_boot(kernel, name);
}

static int compare_names(const void *left, const void *right)
{
	return strcmp(((const struct symbol *)left)->name, ((const struct symbol *)right)->name);
}

static bool is_unique(const struct symbols *by_name, const struct symbol *symbol)
{
	return (symbol == by_name->items || compare_names(symbol - 1, symbol)) &&
	       (symbol + 1 == by_name->items + by_name->nr_items ||
		compare_names(symbol, symbol + 1));
}

struct match {
	uint64_t slide;
	bool has_slide;	  /* "slide" is the KASLR offset */
	size_t nr_listed; /* functions in kallsyms, not counting those of modules */
	size_t nr_shared; /* those of them that the vmlinux has too */
	const struct symbol *misplaced;
};

/* Compares kallsyms with the vmlinux. KASLR must have moved every function by the same offset. */
static struct match match_up(const struct symbols *listed, const struct symbols *image_by_name)
{
	struct match match = {};

	for (size_t place = 0; place < listed->nr_items; place++) {
		const struct symbol *each = &listed->items[place];
		const struct symbol *twin = bsearch(each, image_by_name->items,
						    image_by_name->nr_items, sizeof(*each),
						    compare_names);

		match.nr_listed += !each->module;
		match.nr_shared += !each->module && twin;
		if (each->module || !twin || !is_unique(image_by_name, twin))
			continue;
		if (!match.has_slide)
			match.slide = each->address - twin->address;
		match.has_slide = true;
		if (each->address - twin->address != match.slide)
			match.misplaced = match.misplaced ?: each;
	}
	return match;
}

static int find_slide(const struct symbols *listed, struct symbols *image, const char *path,
		      uint64_t *slide)
{
	struct match match;

	array_sort(image->items, image->nr_items, compare_names);
	match = match_up(listed, image);
	*slide = match.slide;
	if (match.misplaced)
		return fail(
			-EINVAL,
			"%s is not the kernel that the kallsyms are from: %s is elsewhere in it; give that build's vmlinux, or leave --guestvmlinux out",
			path, match.misplaced->name);
	if (!match.has_slide || match.nr_shared < match.nr_listed / 2)
		return fail(
			-EINVAL,
			"%s is not the kernel that the kallsyms are from: it has %zu of their %zu functions; give that build's vmlinux, or leave --guestvmlinux out",
			path, match.nr_shared, match.nr_listed);
	return 0;
}

int guest_kernel_add_image(struct guest_kernel *kernel, const char *path)
{
	struct symbols image = {};
	uint64_t slide = 0;
	int err = vmlinux_read(path, &image, &kernel->id);

	if (!err && kernel->symbols.nr_items)
		err = find_slide(&kernel->symbols, &image, path, &slide);
	for (size_t i = 0; i < image.nr_items && !err; i++)
		err = symbols_add(&kernel->symbols, image.items[i].address + slide,
				  image.items[i].name, NULL);
	symbols_sort(&kernel->symbols);
	find_text(kernel);
	symbols_free(&image);
	return err;
}

struct code_place guest_kernel_find(const struct guest_kernel *kernel, uint64_t address)
{
	const struct symbols *symbols = &kernel->symbols;
	const struct symbol *symbol = symbols_find(symbols, address);
	const struct module *module = module_at(kernel, address);

	/* The symbol before an address is another's if a section or a module ends in between. */
	if (symbol && (symbol_ends_code(symbol->name) ||
		       (module ? symbol->address < module->address :
				 module_at(kernel, symbol->address) != NULL)))
		symbol = NULL;
	return (struct code_place){
		.function = symbol ? symbol->name : NULL,
		.module = module ? module->name :
			  symbol ? symbol->module :
				   NULL,
		.kernel_has_64_bits = symbols->nr_items &&
				      symbols->items[symbols->nr_items - 1].address >> 63,
	};
}

bool guest_kernel_lacks_code_at(const struct guest_kernel *kernel, uint64_t address)
{
	return kernel->text_start && kernel->text_end &&
	       (address < kernel->text_start || address >= kernel->text_end) &&
	       !guest_kernel_find(kernel, address).function;
}
