// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/host/kernel_names.h"

#include <string.h>

#include "src/base/array.h"
#include "src/base/printable.h"
#include "src/host/irq_names.h"
#include "src/host/tracefs.h"

/* Several times what any kernel has. */
enum { MAX_KERNEL_NAMES = 512 };

struct named_event {
	struct event event;
	struct irq_names irqs;
	size_t nr_texts;
	char texts[MAX_KERNEL_NAMES][REASON_NAME_SIZE];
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

static void add_name(struct named_event *named, uint32_t base,
		     const struct tep_print_flag_sym *symbol)
{
	char *text = named->texts[named->nr_texts];
	char *end;
	/* AMD's -1 has 64 bits in newer kernels, but 32 in the record. */
	const uint32_t code = base + (uint32_t)strtoull(symbol->value, &end, 0);

	/* The value may be the name of an enum that the kernel has not spelled out. */
	if (end == symbol->value || reason_find_code(&named->event, code))
		return;
	printable_copy(text, REASON_NAME_SIZE, symbol->str);
	if (!*text || reason_find(&named->event, text))
		return;
	named->nr_texts++;
	named->names[named->event.reasons.nr_names++] = (struct reason_name){ .name = text,
									      .code = code };
}

static void add_names(struct named_event *named, const char *events,
		      const struct tracepoint *tracepoint)
{
	struct symbol_source wanted = tracepoint->symbols;
	const struct tep_print_flag_sym *symbol = NULL;
	struct trace_format format;

	if (!trace_format_read(&format, events, tracepoint))
		symbol = find_table(format.event->print_fmt.args, &wanted);
	for (; symbol && named->nr_texts < MAX_KERNEL_NAMES; symbol = symbol->next)
		add_name(named, wanted.base, symbol);
	trace_format_free(&format);
}

static int describe_irqs(struct named_event *named)
{
	const int err = irq_names_read(&named->irqs, IRQ_FOLDER);

	named->event.styles[IRQ_LINE].landmarks = (struct landmark_table){ named->irqs.lines,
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
	named->nr_texts = 0;
	for (size_t i = 0; i < event->reasons.nr_names; i++)
		named->names[i] = event->reasons.names[i];

	for (enum hook hook = 0; events && hook < NR_HOOKS; hook++)
		if (event->hooks[hook].symbols.field)
			add_names(named, events, &event->hooks[hook]);
	if (event->kind == EVENT_IRQ && describe_irqs(named)) {
		named_event_free(&named->event);
		return NULL;
	}
	return &named->event;
}

/* The event is the first member. */
void named_event_free(struct event *event)
{
	struct named_event *named = (struct named_event *)event;

	if (named)
		irq_names_free(&named->irqs);
	free(named);
}
