// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Changes the maps of the one running kvmstat-bpf, to stand in for what would take hours.
 *
 *   poke age SECONDS      each pending exit began this much earlier
 *   poke count SAMPLES    each row has had this many more exits like its shortest
 */
#include <bpf/bpf.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "bpf/slot.h"
#include "src/base/clock.h"

static int open_map(const char *name, struct bpf_map_info *info)
{
	for (uint32_t id = 0; !bpf_map_get_next_id(id, &id);) {
		const int fd = bpf_map_get_fd_by_id(id);
		uint32_t size = sizeof(*info);

		*info = (struct bpf_map_info){};
		if (!bpf_obj_get_info_by_fd(fd, info, &size) && !strcmp(info->name, name))
			return fd;
		close(fd);
	}
	errx(1, "there is no map '%s'", name);
}

static void age(uint64_t ns)
{
	struct bpf_map_info info;
	const int fd = open_map("raw_bpf.bss", &info);
	struct slot *slots = mmap(NULL, info.value_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (slots == MAP_FAILED)
		err(1, "mmap");
	/* Of all that is in this map, only a slot has an address there. */
	for (size_t i = 0; i < info.value_size / sizeof(*slots); i++)
		if ((int64_t)slots[i].owner < 0 && !slot_is_in_guest(&slots[i]))
			slots[i].exit_ns -= ns;
}

static void count(uint32_t samples)
{
	struct bpf_map_info info;
	const int fd = open_map("rows", &info);
	struct row_key keys[64];
	struct tally tallies[64];
	uint32_t nr_rows = 64;
	uint32_t cursor;

	bpf_map_lookup_batch(fd, NULL, &cursor, keys, tallies, &nr_rows, NULL);
	for (uint32_t i = 0; i < nr_rows; i++) {
		const uint64_t ns = tallies[i].current.min_ns;

		tallies[i].buckets[bucket_of(ns)] += samples;
		tallies[i].total_ns += samples * ns;
		if (bpf_map_update_elem(fd, &keys[i], &tallies[i], BPF_EXIST))
			err(1, "a row");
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
