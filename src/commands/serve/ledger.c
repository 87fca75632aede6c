// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/serve/ledger.h"

#include <string.h>

#include "src/base/array.h"

void ledger_free(struct ledger *ledger)
{
	for (size_t kind = 0; kind < NR_EVENT_KINDS; kind++)
		book_free(&ledger->books[kind]);
	standings_free(&ledger->standings);
	*ledger = (struct ledger){};
}

static int enrol(struct standings *standings, struct vm *vm)
{
	return standings_add(standings, &(struct standing){ .vm = vm, .vcpu = ALL_VCPUS });
}

static int add_event(struct ledger *ledger, const struct snapshot *news, bool is_alone)
{
	/* POWER's "hcall" was exported as exits before other events had families of their own. */
	const bool is_old_hcall = is_alone && news->event->kind == EVENT_HYPERCALL &&
				  !strcmp(news->event->name, "hcall");
	const enum event_kind kind = is_old_hcall ? EVENT_VMEXIT : news->event->kind;
	struct book *book = &ledger->books[kind];
	int err;

	book->is_of_exits = kind == EVENT_VMEXIT;
	err = book_add(book, ledger->spec, news);
	for (size_t i = 0; i < book->nr_accounts && !err; i++)
		err = enrol(&ledger->standings, book->accounts[i].vm);
	return err;
}

/* Whatever the reasons asked for, as in a report. */
static bool is_selected(const struct ledger *ledger, const struct standing *standing)
{
	struct row whose = { .vm = standing->vm, .vcpu = standing->vcpu };

	return view_reduce_row(ledger->spec, &whose);
}

static int add_standings(struct ledger *ledger, const struct standings *news)
{
	struct standings *standings = &ledger->standings;
	int err = 0;

	for (size_t i = 0; i < standings->nr_items; i++)
		standings->items[i].stalled_ns = 0;
	/* All of these first, as each ends its VM's pause. */
	for (size_t i = 0; i < news->nr_items && !err; i++)
		if (is_selected(ledger, &news->items[i]))
			err = enrol(standings, news->items[i].vm);
	for (size_t i = 0; i < news->nr_items && !err; i++)
		if (is_selected(ledger, &news->items[i]))
			err = standings_add(standings, &news->items[i]);
	return err;
}

static int compare_standings(const void *left, const void *right)
{
	const struct standing *a = left;
	const struct standing *b = right;

	return COMPARE(vcpu_rank(a->vm, a->vcpu), vcpu_rank(b->vm, b->vcpu));
}

static int keep_living_in_order(struct standings *standings)
{
	struct standings old = *standings;
	int err = 0;

	*standings = (struct standings){};
	array_sort(old.items, old.nr_items, compare_standings);
	for (size_t i = 0; i < old.nr_items && !err; i++)
		if (!old.items[i].vm->has_ended)
			err = standings_add(standings, &old.items[i]);
	standings_free(&old);
	return err;
}

int ledger_add(struct ledger *ledger, const struct snapshot *news, size_t nr_events)
{
	int err = 0;

	for (size_t i = 0; i < nr_events && !err; i++)
		err = add_event(ledger, &news[i], nr_events == 1);
	err = err ?: add_standings(ledger, &news[0].standings);
	return err ?: keep_living_in_order(&ledger->standings);
}
