// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/files/perf/cycles.h"

#include <inttypes.h>
#include <linux/perf_event.h>
#include <sys/param.h>
#include <sys/utsname.h>

#include "src/base/log.h"
#include "src/base/text.h"
#include "src/decode/decoder.h"

enum {
	MAX_MODULES = 4096,
	MAX_NAMES = 1 << 18,
	/* The device, the inode or build id, and the protection, which only MMAP2 has. */
	MMAP2_EXTRA_SIZE = 32,
};

void cycles_free(struct cycles *cycles)
{
	free(cycles->modules);
	host_symbols_free(cycles->host_symbols);
}

static bool is_sampling(const struct attribute *attribute)
{
	return attribute->type != PERF_TYPE_TRACEPOINT &&
	       !(attribute->type == PERF_TYPE_SOFTWARE &&
		 attribute->config == PERF_COUNT_SW_DUMMY) &&
	       !(~attribute->sample_type & (PERF_SAMPLE_IP | PERF_SAMPLE_TID));
}

/* A hybrid CPU has the event once for each kind of core, whose PMU is in the upper half. */
bool cycles_bind(struct perf_header *header)
{
	const struct attribute *first = NULL;

	for (size_t i = 0; i < header->nr_attributes; i++) {
		struct attribute *each = &header->attributes[i];

		first = first ?: is_sampling(each) ? each : NULL;
		each->is_cycles = first && is_sampling(each) && each->type == first->type &&
				  (uint32_t)each->config == (uint32_t)first->config;
	}
	return first;
}

bool cycles_parse(const struct attribute *attribute, struct byte_cursor record, uint16_t misc,
		  struct perf_sample *sample)
{
	struct byte_cursor rest = record;

	*sample = (struct perf_sample){ .kind = SAMPLE_CYCLES,
					.hook = misc & PERF_RECORD_MISC_CPUMODE_MASK,
					.second = attribute->period };
	cursor_take(&record, attribute->pid_offset - sizeof(uint64_t));
	sample->first = cursor_u64(&record);
	sample->pid = cursor_u32(&record);
	sample->thread = cursor_u32(&record);
	if (attribute->sample_type & PERF_SAMPLE_TIME)
		sample->ns = cursor_u64(&record);
	if (attribute->sample_type & PERF_SAMPLE_PERIOD) {
		cursor_take(&rest, attribute->rest_offset - sizeof(uint64_t));
		sample->second = cursor_u64(&rest);
	}
	return !record.has_overrun && !rest.has_overrun && sample->second <= MAX_SAMPLE_NS;
}

int cycles_take_mapping(struct cycles *cycles, struct byte_cursor record, uint16_t misc,
			bool is_mmap2)
{
	const uint16_t mode = misc & PERF_RECORD_MISC_CPUMODE_MASK;
	struct announced_module module = { .pid = cursor_u32(&record) };
	struct announced_module *added;
	char path[256] = "";
	const char *name;
	uint64_t offset;

	cursor_u32(&record);
	module.address = cursor_u64(&record);
	module.size = cursor_u64(&record);
	offset = cursor_u64(&record);
	cursor_take(&record, is_mmap2 ? MMAP2_EXTRA_SIZE : 0);
	memcpy(path, record.next, MIN(record.left, sizeof(path) - 1));
	/* In place of an offset, the kernel's has the address of the symbol that ends its name. */
	if (mode == PERF_RECORD_MISC_KERNEL && after_prefix(path, "[kernel.kallsyms]"))
		cycles->host_text = offset;
	if (mode != PERF_RECORD_MISC_GUEST_KERNEL || after_prefix(path, "[guest.kernel") ||
	    !*path || cycles->nr_modules == MAX_MODULES)
		return 0;

	/* "[virtio_blk]", or the path of "virtio_blk.ko" */
	name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path + (*path == '[');
	path[name - path + strcspn(name, ".]")] = '\0';
	printable_copy(module.name, sizeof(module.name), name);
	added = array_push(cycles->modules, cycles->nr_modules);
	if (!added)
		return fail_no_memory();
	*added = module;
	return 0;
}

/* A module's size also counts data elsewhere, so of several the one that starts last is taken. */
static const char *announced_module_at(const struct cycles *cycles,
				       const struct perf_sample *sample)
{
	const struct announced_module *found = NULL;

	for (size_t i = 0; i < cycles->nr_modules; i++) {
		const struct announced_module *each = &cycles->modules[i];

		if ((!each->pid || each->pid == sample->pid) &&
		    sample->first - each->address < each->size &&
		    (!found || each->address > found->address))
			found = each;
	}
	return found ? found->name : NULL;
}

static void name_guest_code(struct cycles *cycles, const struct perf_sample *sample, struct vm *vm,
			    struct reason *reason)
{
	const struct file_reader *reader = cycles->file_reader;
	const struct arch *arch = reader->metadata.arch;
	const bool is_marked_user = sample->hook == PERF_RECORD_MISC_GUEST_USER;
	const bool trusts_mark = reader->keeps_all_threads || arch->guest_layout.shares_addresses;
	struct code_place place = {};

	cycles->nr_mismarked += is_marked_user && sample->first >> 63 &&
				!arch->guest_layout.shares_addresses;
	if (!is_marked_user || !trusts_mark) {
		place = guest_symbols_find(reader->symbols, arch, vm, sample->first);
		place.module = place.module ?: announced_module_at(cycles, sample);
	}
	code_name(reason->name, place, sample->first,
		  !trusts_mark	 ? guess_privilege(arch, sample->first, place.kernel_has_64_bits) :
		  is_marked_user ? "user" :
				   "kernel");
}

/* This machine's own symbols will do if perf ran here, and the kernel has not moved since. */
static int seek_host_symbols(struct cycles *cycles)
{
	const struct host_facts *host = &cycles->header->host;
	const char *path = cycles->file_reader->host_kallsyms;
	struct utsname own;
	int err = 0;

	cycles->has_sought_host_symbols = true;
	if (path || (!uname(&own) && !strcmp(own.release, host->kernel) &&
		     !strcmp(own.nodename, host->hostname)))
		err = host_symbols_new(path, &cycles->host_symbols);
	if (err || (cycles->host_symbols &&
		    (!cycles->host_text ||
		     host_symbols_begin_at(cycles->host_symbols, cycles->host_text))))
		return err;
	warning("the host's addresses stay numbers, as %s; give 'kvmstat-bpf kvm report' the /proc/kallsyms of the boot that perf ran in, with --kallsyms",
		cycles->host_symbols ? "its kernel was elsewhere than these symbols say" :
				       "perf did not run on this kernel");
	host_symbols_free(cycles->host_symbols);
	cycles->host_symbols = NULL;
	return 0;
}

/* Returns NULL for a sample that is of no event in @interval. */
static struct snapshot *snapshot_for(struct interval *interval, const struct perf_sample *sample)
{
	if (sample->hook == PERF_RECORD_MISC_GUEST_KERNEL ||
	    sample->hook == PERF_RECORD_MISC_GUEST_USER)
		return interval_find(interval, EVENT_CYCLES);
	return interval_find(interval, EVENT_HOST);
}

static int name_sample(struct cycles *cycles, const struct perf_sample *sample, struct vm *vm,
		       bool is_guests, struct reason *reason)
{
	const bool is_user = sample->hook != PERF_RECORD_MISC_KERNEL;
	const bool needs_symbols = !is_guests && !is_user && !cycles->has_sought_host_symbols &&
				   !cycles->file_reader->hides_host;
	const int err = needs_symbols ? seek_host_symbols(cycles) : 0;

	if (is_guests)
		name_guest_code(cycles, sample, vm, reason);
	else
		host_code_name(reason->name, cycles->host_symbols, sample->first,
			       is_user || cycles->file_reader->hides_host);
	return err;
}

int cycles_count(struct cycles *cycles, struct interval *interval, const struct perf_sample *sample)
{
	struct file_reader *reader = cycles->file_reader;
	struct snapshot *snapshot = snapshot_for(interval, sample);
	const bool is_guests = sample->hook == PERF_RECORD_MISC_GUEST_KERNEL ||
			       sample->hook == PERF_RECORD_MISC_GUEST_USER;
	const bool is_of_vcpu = perf_tasks_note_vcpu_thread(cycles->tasks, sample->thread,
							    is_guests);
	struct row row = { .vcpu = sample->thread & INT32_MAX };
	char command[4 * COMM_SIZE + 1];
	struct reason reason = {};
	struct bin bin;
	int err;

	cycles->nr_guest_samples += is_guests;
	if (!snapshot || (!is_of_vcpu && !reader->keeps_all_threads))
		return 0;
	row.vm = perf_tasks_vm(cycles->tasks, sample->pid, &reader->last_vm_id);
	err = row.vm ? name_sample(cycles, sample, row.vm, is_guests, &reason) : fail_no_memory();
	if (err || !view_reduce_row(reader->view, &row))
		return err;
	row.reason = key_of_name(&reason);
	if (reader->keeps_all_threads) {
		/* perf knows no name for a thread while it is in the guest. */
		printable_copy(command, sizeof(command),
			       is_guests ? "" : perf_tasks_name(cycles->tasks, sample->thread));
		if (!*command)
			snprintf(command, sizeof(command), sample->thread ? ":%" PRId32 : "swapper",
				 (int32_t)sample->thread);
		reason.description = command;
		row.reason = hash_text(row.reason, command) & KEY_CODE_MASK;
	}
	if (name_cache_size(snapshot->event->name_cache) < MAX_NAMES &&
	    !name_cache_add(snapshot->event->name_cache, row.reason, &reason))
		return fail_no_memory();
	if (!name_cache_find(snapshot->event->name_cache, row.reason))
		row.reason = KEY_OTHER;
	row.stats = stats_of_one(sample->second, &bin);
	return snapshot_add_row(snapshot, &row);
}

void cycles_warn(const struct cycles *cycles, const char *file_name)
{
	const struct perf_header *header = cycles->header;
	bool counts_time = false;

	for (size_t i = 0; i < header->nr_attributes; i++)
		counts_time |= header->attributes[i].is_cycles &&
			       header->attributes[i].type == PERF_TYPE_SOFTWARE &&
			       header->attributes[i].config <= PERF_COUNT_SW_TASK_CLOCK;
	if (!cycles->nr_guest_samples)
		warning("%s has no samples from a guest; record with 'perf kvm record -a' while one runs",
			file_name);
	if (cycles->file_reader->keeps_all_threads && cycles->nr_mismarked)
		warning("%" PRIu64
			" samples at a guest kernel's addresses are marked [u], as some kernels get that wrong, and so have no symbol; 'kvmstat-bpf report %s' goes by the address",
			cycles->nr_mismarked, file_name);
	if (!cycles->file_reader->keeps_all_threads && !counts_time)
		notice("the samples of %s count no time, so each nanosecond that is shown is one of the events that perf counted",
		       file_name);
}
