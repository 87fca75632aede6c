// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/serve/ledger.h"

#include <string.h>

#include "src/base/array.h"
#include "src/base/log.h"

/* The first places in the totals. */
enum { OTHER_BUSY, OTHER_IDLE, FIRST_REASON };

static void account_free(struct account *account)
{
	vm_put(account->vm);
	stats_free(&account->busy);
}

void ledger_free(struct ledger *ledger)
{
	for (size_t i = 0; i < ledger->nr_totals; i++)
		stats_free(&ledger->totals[i].stats);
	free(ledger->totals);
	for (size_t i = 0; i < ledger->nr_accounts; i++)
		account_free(&ledger->accounts[i]);
	free(ledger->accounts);
	index_free(&ledger->index);
	*ledger = (struct ledger){};
}

static int add_total(struct ledger *ledger, uint32_t raw, struct reason reason)
{
	struct host_total *total = array_push(ledger->totals, ledger->nr_totals);

	if (!total)
		return fail_no_memory();
	*total = (struct host_total){ .raw = raw, .reason = reason };
	return 0;
}

static bool read_alike(const struct reason *a, const struct reason *b)
{
	return a->is_idle == b->is_idle && a->is_nested == b->is_nested &&
	       a->is_failed_entry == b->is_failed_entry && !strcmp(a->name, b->name);
}

/* A halt stays idle, even under a coarse name that it shares with other exits. */
static struct reason name_reason(const struct ledger *ledger, const struct event *event,
				 uint32_t raw)
{
	struct reason reason =
		reason_decode(event, ledger->spec->is_coarse ? reason_coarse(event, raw) : raw);

	reason.is_idle = reason_decode(event, raw).is_idle;
	return reason;
}

static int place_reason(struct ledger *ledger, const struct event *event, uint32_t raw,
			size_t *place)
{
	struct reason reason;

	for (*place = FIRST_REASON; *place < ledger->nr_totals; ++*place)
		if (ledger->totals[*place].raw == raw)
			return 0;

	/* Codes that read alike share a total, as no series may be there twice. */
	reason = name_reason(ledger, event, raw);
	for (*place = FIRST_REASON; *place < ledger->nr_totals; ++*place)
		if (read_alike(&ledger->totals[*place].reason, &reason))
			return 0;

	if (!reason_find_code(event, reason.code)) {
		if (ledger->nr_unnamed == MAX_UNNAMED_REASONS) {
			*place = OTHER_BUSY;
			return 0;
		}
		ledger->nr_unnamed++;
	}
	return add_total(ledger, raw, reason);
}

static uint64_t key_of(const struct vm *vm, uint32_t vcpu)
{
	return (uint64_t)vm->id << 32 | vcpu;
}

static struct account *find_account(const struct ledger *ledger, const struct row *row)
{
	struct index_search search = index_search(&ledger->index, key_of(row->vm, row->vcpu));

	for (size_t place; index_next(&search, &place);)
		if (ledger->accounts[place].vm == row->vm &&
		    ledger->accounts[place].vcpu == row->vcpu)
			return &ledger->accounts[place];
	return NULL;
}

static int open_account(struct ledger *ledger, const struct row *row, struct account **account)
{
	const int err = index_reserve(&ledger->index, ledger->nr_accounts + 1);

	if (err)
		return err;
	*account = array_push(ledger->accounts, ledger->nr_accounts);
	if (!*account)
		return fail_no_memory();
	**account = (struct account){ .vm = vm_get(row->vm), .vcpu = row->vcpu };
	index_add(&ledger->index, key_of(row->vm, row->vcpu), ledger->nr_accounts - 1);
	return 0;
}

static struct entry *find_entry(struct account *account, size_t reason)
{
	for (size_t i = 0; i < account->nr_entries; i++)
		if (account->entries[i].reason == reason)
			return &account->entries[i];
	return NULL;
}

static int book_to_account(struct account *account, size_t reason, bool is_idle,
			   const struct stats *stats)
{
	struct entry *entry = find_entry(account, reason);

	if (!entry && account->nr_entries >= MAX_ACCOUNT_REASONS) {
		reason = is_idle ? OTHER_IDLE : OTHER_BUSY;
		entry = find_entry(account, reason);
	}
	if (!entry) {
		entry = &account->entries[account->nr_entries++];
		*entry = (struct entry){ .reason = reason };
	}
	entry->samples += stats->samples;
	entry->total_ns += stats->total_ns;
	return is_idle ? 0 : stats_add(&account->busy, stats);
}

static int book(struct ledger *ledger, const struct event *event, const struct row *row)
{
	struct account *account = find_account(ledger, row);
	size_t place;
	int err = place_reason(ledger, event, row->reason, &place);

	err = err ?: stats_add(&ledger->totals[place].stats, &row->stats);
	if (!err && !account)
		err = open_account(ledger, row, &account);
	if (err)
		return err;
	return book_to_account(account, place, ledger->totals[place].reason.is_idle, &row->stats);
}

static int compare_accounts(const void *left, const void *right)
{
	const struct account *a = left;
	const struct account *b = right;

	return COMPARE(key_of(a->vm, a->vcpu), key_of(b->vm, b->vcpu));
}

static void close_ended_accounts(struct ledger *ledger)
{
	size_t kept = 0;

	array_sort(ledger->accounts, ledger->nr_accounts, compare_accounts);
	index_clear(&ledger->index);
	for (size_t i = 0; i < ledger->nr_accounts; i++) {
		struct account *account = &ledger->accounts[i];

		if (account->vm->has_ended) {
			account_free(account);
		} else {
			index_add(&ledger->index, key_of(account->vm, account->vcpu), kept);
			ledger->accounts[kept++] = *account;
		}
	}
	ledger->nr_accounts = kept;
}

int ledger_add(struct ledger *ledger, const struct snapshot *news)
{
	int err = 0;

	while (!err && ledger->nr_totals < FIRST_REASON)
		err = add_total(ledger, 0,
				(struct reason){ .name = OTHER_REASON,
						 .is_idle = ledger->nr_totals == OTHER_IDLE });

	/* Not through a view, which leaves out the time of a row that was read in mid-update. */
	for (size_t i = 0; i < news->nr_rows && !err; i++)
		if (selection_has_reason(&ledger->spec->selection, news->event,
					 news->rows[i].reason))
			err = book(ledger, news->event, &news->rows[i]);
	for (enum drop_cause cause = 0; cause < NR_DROP_CAUSES; cause++)
		ledger->drops[cause] += news->drops[cause];
	close_ended_accounts(ledger);
	return err;
}
