// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Changes the maps of the one running kvmstat-bpf, to stand in for what would take hours.
 *
 *   poke age SECONDS      each pending exit began this much earlier
 *   poke count SAMPLES    each row has had this many more exits of 1 us
 */
#include <bpf/bpf.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bpf/shared/slot.h"
#include "src/base/clock.h"

/* Maps the array of this name, and sets @size to that of all its values. */
static void *map_array(const char *name, size_t *size)
{
	for (uint32_t id = 0; !bpf_map_get_next_id(id, &id);) {
		const int fd = bpf_map_get_fd_by_id(id);
		struct bpf_map_info info = {};
		uint32_t info_size = sizeof(info);
		void *values;

		if (bpf_obj_get_info_by_fd(fd, &info, &info_size) || strcmp(info.name, name) != 0) {
			close(fd);
			continue;
		}
		*size = (size_t)info.max_entries * info.value_size;
		values = mmap(NULL, *size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
		if (values == MAP_FAILED)
			err(1, "mmap");
		return values;
	}
	errx(1, "there is no map '%s'", name);
}

static void age(uint64_t ns)
{
	size_t size;
	struct slot *slots = map_array("raw_bpf.bss", &size);

	for (size_t i = 0; i < size / sizeof(*slots); i++)
		if (!slot_is_in_guest(&slots[i]))
			slots[i].exit_ns -= ns;
}

static void count(uint32_t samples)
{
	static struct bucket_table table;
	size_t size;
	struct row_counters *rows = map_array("counters", &size);

	bucket_table_fill(&table);
	for (struct row_counters *row = rows; row < rows + size / sizeof(*rows); row++) {
		if (!row->id.serial)
			continue;
		row->buckets[bucket_of(NSEC_PER_USEC)] += samples - 1;
		row->total_ns += (samples - 1) * NSEC_PER_USEC;
		row_counters_add(row, NSEC_PER_USEC, &table);
	}
}

int main(int argc, char **argv)
{
	const uint64_t number = argc == 3 ? strtoull(argv[2], NULL, 10) : 0;

	if (number && !strcmp(argv[1], "age"))
		age(number * NSEC_PER_SEC);
	else if (number && !strcmp(argv[1], "count"))
		count((uint32_t)number);
	else
		errx(2, "usage: poke age SECONDS | poke count SAMPLES");
	return 0;
}
