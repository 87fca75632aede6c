// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/serve/book.h"

#include <sys/param.h>

#include "src/base/array.h"
#include "src/base/log.h"

static void account_free(struct account *account)
{
	vm_put(account->vm);
	entries_free(&account->entries);
	stats_free(&account->busy.stats);
	stats_free(&account->idle.stats);
}

void book_free(struct book *book)
{
	entries_free(&book->entries);
	for (size_t i = 0; i < book->nr_totals; i++)
		stats_free(&book->totals[i].times.stats);
	free(book->totals);
	for (size_t i = 0; i < book->nr_accounts; i++)
		account_free(&book->accounts[i]);
	free(book->accounts);
	index_free(&book->index);
	*book = (struct book){};
}

/*
 * A row that is read in mid-update has an exit's time without its parts, or the reverse. Only new
 * time is shared out, so a part that is left behind catches up from later exits.
 */
static int add_stats(struct entry *entry, struct times *times, const struct stats *news)
{
	unsigned __int128 *parts_ns = times->breakdown.ns;
	unsigned __int128 left_ns = news->total_ns;
	const int err = stats_add(&times->stats, news);

	if (err)
		return err;
	entry->samples += news->samples;
	entry->total_ns += news->total_ns;
	for (size_t part = 0; part < NR_STORED_PARTS; part++) {
		const unsigned __int128 ns = MIN(times->stats.parts_ns[part] - parts_ns[part],
						 left_ns);

		parts_ns[part] += ns;
		left_ns -= ns;
	}
	parts_ns[PART_KVM] += left_ns;
	return 0;
}

static struct account *find_account(const struct book *book, const struct row *row)
{
	struct index_search search = index_search(&book->index, vcpu_rank(row->vm, row->vcpu));

	for (size_t place; index_next(&search, &place);)
		if (book->accounts[place].vm == row->vm && book->accounts[place].vcpu == row->vcpu)
			return &book->accounts[place];
	return NULL;
}

static int open_account(struct book *book, const struct row *row, struct account **account)
{
	const int err = index_reserve(&book->index, book->nr_accounts + 1);

	if (err)
		return err;
	*account = array_push(book->accounts, book->nr_accounts);
	if (!*account)
		return fail_no_memory();
	**account = (struct account){ .vm = vm_get(row->vm), .vcpu = row->vcpu };
	index_add(&book->index, vcpu_rank(row->vm, row->vcpu), book->nr_accounts - 1);
	return 0;
}

static size_t account_room(const struct book *book, const struct row *row)
{
	if (book->is_of_exits)
		return MAX_ACCOUNT_REASONS;
	return row->stats.samples >= BUSY_KEY_SAMPLES ? MAX_ACCOUNT_KEYS : MAX_RARE_KEYS;
}

/* A VM gets another while it has less than a third of what is free, so no VM takes them all. */
static bool may_claim(const struct book *book, const struct vm *vm)
{
	size_t nr_free = MAX_UNNAMED_KEYS;
	size_t nr_claimed = 0;

	for (size_t i = 0; i < book->nr_totals; i++) {
		nr_free -= book->totals[i].claimant != 0;
		nr_claimed += book->totals[i].claimant == vm->id;
	}
	return 3 * nr_claimed < nr_free;
}

/* Only a key that has a series of its VM's can get one of the host's without a name. */
static struct entry *admit_to_host(struct book *book, const struct key *key, const struct vm *vm,
				   bool has_own_series)
{
	const bool is_named = key_is_named(key);
	const bool claims = !is_named && has_own_series && may_claim(book, vm);
	struct entry *entry = entries_admit(&book->entries, key, is_named || claims);
	struct host_total *total;

	if (!entry || book->nr_totals == book->entries.nr_items)
		return entry;
	total = array_push(book->totals, book->nr_totals);
	if (!total)
		return NULL;
	*total = (struct host_total){ .claimant = claims ? vm->id : 0 };
	return entry;
}

static int book_row(struct book *book, const struct key *key, const struct row *row)
{
	struct account *account = find_account(book, row);
	const int err = account ? 0 : open_account(book, row, &account);
	struct entry *shared;
	struct entry *own;

	if (err)
		return err;
	own = entries_find(&account->entries, key);
	if (!own)
		own = entries_admit(&account->entries, key,
				    account->entries.nr_own < account_room(book, row));
	shared = entries_find(&book->entries, key);
	if (own && !shared)
		shared = admit_to_host(book, key, row->vm, !own->reason.is_other);
	if (!own || !shared)
		return fail_no_memory();

	return add_stats(own, own->reason.is_idle ? &account->idle : &account->busy, &row->stats) ?:
		       add_stats(shared, &book->totals[shared - book->entries.items].times,
				 &row->stats);
}

static int compare_busiest_first(const void *left, const void *right)
{
	const struct row *a = *(const struct row *const *)left;
	const struct row *b = *(const struct row *const *)right;

	return COMPARE(b->stats.samples, a->stats.samples) ?: COMPARE(a->reason, b->reason);
}

/* Not through a view, which leaves out the time of a row that was read in mid-update. */
static int book_rows(struct book *book, const struct view_spec *spec, const struct snapshot *news)
{
	const struct row **rows = calloc(news->nr_rows + 1, sizeof(const struct row *));
	size_t nr_rows = 0;
	int err = 0;

	if (!rows)
		return fail_no_memory();
	for (size_t i = 0; i < news->nr_rows; i++)
		if (selection_has_reason(&spec->selection, news->event, news->rows[i].reason))
			rows[nr_rows++] = &news->rows[i];
	/* Reasons seldom run out of places, and have the most rows. */
	if (!book->is_of_exits)
		qsort(rows, nr_rows, sizeof(const struct row *), compare_busiest_first);

	for (size_t i = 0; i < nr_rows && !err; i++) {
		const struct key key = { news->event, rows[i]->reason, spec->is_coarse };

		err = book_row(book, &key, rows[i]);
	}
	free(rows);
	return err;
}

static int compare_accounts(const void *left, const void *right)
{
	const struct account *a = left;
	const struct account *b = right;

	return COMPARE(vcpu_rank(a->vm, a->vcpu), vcpu_rank(b->vm, b->vcpu));
}

static void close_ended_accounts(struct book *book)
{
	size_t kept = 0;

	array_sort(book->accounts, book->nr_accounts, compare_accounts);
	index_clear(&book->index);
	for (size_t i = 0; i < book->nr_accounts; i++) {
		struct account *account = &book->accounts[i];

		if (account->vm->has_ended) {
			account_free(account);
		} else {
			index_add(&book->index, vcpu_rank(account->vm, account->vcpu), kept);
			book->accounts[kept++] = *account;
		}
	}
	book->nr_accounts = kept;
}

int book_add(struct book *book, const struct view_spec *spec, const struct snapshot *news)
{
	const int err = book_rows(book, spec, news);

	book->event = news->event;
	for (enum drop_cause cause = 0; cause < NR_DROP_CAUSES; cause++)
		book->drops[cause] += news->drops[cause];
	close_ended_accounts(book);
	return err;
}
