// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/host/kernel_names.h"

#include <string.h>

#include "src/base/macros.h"
#include "src/base/text.h"
#include "src/host/irq_names.h"
#include "src/model/reason.h"

struct named_event {
	struct event event;
	struct irq_names irqs;
	struct kernel_names kernel_names;
	struct reason_name names[];
};

/* The first field of an expression such as "(u16)REC->exit_reason & 0xffff". */
static const char *leading_field(const struct tep_print_arg *arg)
{
	while (arg && (arg->type == TEP_PRINT_OP || arg->type == TEP_PRINT_TYPE))
		arg = arg->type == TEP_PRINT_OP ? arg->op.left : arg->typecast.item;
	return arg && arg->type == TEP_PRINT_FIELD ? arg->field.name : "";
}

/* NOLINTNEXTLINE(misc-no-recursion): an expression is a tree. */
static const struct tep_print_flag_sym *find_table(const struct tep_print_arg *arg,
						   struct symbol_source *wanted)
{
	const struct tep_print_flag_sym *table = NULL;

	for (; arg && !table; arg = arg->next) {
		if (arg->type == TEP_PRINT_OP)
			table = find_table(arg->op.left, wanted) ?:
								   find_table(arg->op.right, wanted);
		else if (arg->type == TEP_PRINT_SYMBOL &&
			 !strcmp(leading_field(arg->symbol.field), wanted->field) &&
			 !wanted->nr_skipped--)
			table = arg->symbol.symbols;
	}
	return table;
}

void kernel_names_add(struct kernel_names *names, const struct tep_event *event,
		      struct symbol_source wanted)
{
	const struct tep_print_flag_sym *symbol = find_table(event->print_fmt.args, &wanted);

	for (; symbol && names->nr_items < MAX_KERNEL_NAMES; symbol = symbol->next) {
		struct kernel_name *name = &names->items[names->nr_items];
		char *end;

		/* SVM_EXIT_ERR (-1) has 64 bits in newer kernels' tables, but 32 in the record. */
		name->code = wanted.base + (uint32_t)strtoull(symbol->value, &end, 0);
		printable_copy(name->text, sizeof(name->text), symbol->str);
		/* Skip a value that is an enum's name, which the kernel left unresolved. */
		if (end != symbol->value && *name->text)
			names->nr_items++;
	}
}

static void read_names(struct kernel_names *names, const char *events,
		       const struct tracepoint *tracepoint)
{
	struct trace_format format;

	if (!trace_format_read(&format, events, tracepoint))
		kernel_names_add(names, format.event, tracepoint->symbols);
	trace_format_free(&format);
}

static void add_name_if_new(struct named_event *named, const struct kernel_name *name)
{
	if (!reason_find_code(&named->event, name->code) && !reason_find(&named->event, name->text))
		named->names[named->event.reasons.nr_names++] =
			(struct reason_name){ .name = name->text, .code = name->code };
}

static int describe_irqs(struct named_event *named)
{
	const int err = irq_names_read(&named->irqs, IRQ_FOLDER);

	named->event.styles[IRQ_LINE].ranges = (struct named_range_table){ named->irqs.lines,
									   named->irqs.nr_lines };
	return err;
}

struct event *named_event_new(const struct event *event, const char *events)
{
	const size_t capacity = event->reasons.nr_names + MAX_KERNEL_NAMES;
	struct named_event *named = malloc(sizeof(*named) + capacity * sizeof(*named->names));

	if (!named)
		return NULL;
	named->event = *event;
	named->event.reasons.names = named->names;
	named->irqs = (struct irq_names){};
	named->kernel_names.nr_items = 0;
	for (size_t i = 0; i < event->reasons.nr_names; i++)
		named->names[i] = event->reasons.names[i];

	for (enum hook hook = 0; events && hook < NR_HOOKS; hook++)
		if (event->hooks[hook].symbols.field)
			read_names(&named->kernel_names, events, &event->hooks[hook]);
	for (size_t i = 0; i < named->kernel_names.nr_items; i++)
		add_name_if_new(named, &named->kernel_names.items[i]);
	if (event_has(event->kind, IS_DECODED))
		named->event.name_cache = name_cache_new();
	if ((event->kind == EVENT_IRQ && describe_irqs(named)) ||
	    (event_has(event->kind, IS_DECODED) && !named->event.name_cache)) {
		named_event_free(&named->event);
		return NULL;
	}
	return &named->event;
}

/* @event is the first member of its struct named_event. */
void named_event_free(struct event *event)
{
	struct named_event *named = (struct named_event *)event;

	if (!named)
		return;
	irq_names_free(&named->irqs);
	name_cache_free(event->name_cache);
	free(named);
}
