// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/playback/operands.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "src/base/log.h"
#include "src/base/macros.h"
#include "src/files/recording/part_name.h"

static int compare_stems(const struct found_file *a, const struct found_file *b)
{
	return COMPARE(a->stem_length, b->stem_length) ?: memcmp(a->path, b->path, a->stem_length);
}

static int compare_parts(const void *left, const void *right)
{
	const struct found_file *a = left;
	const struct found_file *b = right;

	return compare_stems(a, b) ?: COMPARE(a->number, b->number);
}

static int add_file(struct found_files *files, const char *folder, const char *name,
		    uint64_t number)
{
	struct found_file *file = array_push(files->items, files->nr_items);

	if (!file)
		return fail_no_memory();
	*file = (struct found_file){ .number = number };
	if (asprintf(&file->path, "%s%s", folder, name) < 0) {
		files->nr_items--;
		return fail_no_memory();
	}
	file->stem_length = number ? (size_t)(strrchr(file->path, '.') - file->path) : 0;
	return 0;
}

/* @folder is empty, or ends in a slash. A NULL @stem stands for any. */
static int add_parts(struct found_files *files, const char *folder, const char *stem)
{
	const size_t first = files->nr_items;
	DIR *entries = opendir(*folder ? folder : ".");
	int err = 0;

	if (!entries)
		return errno == EACCES && !stem ?
			       fail(-EACCES,
				    "%s is closed to this user; join its group, which 'ls -ld' shows, and log in again",
				    folder) :
			       0;
	for (const struct dirent *entry; !err && (entry = readdir(entries));) {
		const uint64_t number = part_number_of(entry->d_name, stem);

		err = number ? add_file(files, folder, entry->d_name, number) : 0;
	}
	closedir(entries);
	array_sort(files->items + first, files->nr_items - first, compare_parts);
	return err;
}

/* "perf record --threads" writes a header to "data", whose reader finds "data.0" and so on. */
static bool is_perfs_folder(const char *folder)
{
	char path[PATH_MAX + sizeof("data")];

	snprintf(path, sizeof(path), "%sdata", folder);
	return !access(path, F_OK);
}

int found_files_add(struct found_files *files, const char *operand)
{
	const char *name = strrchr(operand, '/') ? strrchr(operand, '/') + 1 : operand;
	const size_t first = files->nr_items;
	char folder[PATH_MAX];
	struct stat status;
	int err = 0;

	if (!strcmp(operand, "-") || strlen(operand) + sizeof("/") > sizeof(folder))
		return add_file(files, "", operand, 0);
	if (stat(operand, &status)) {
		snprintf(folder, sizeof(folder), "%.*s", (int)(name - operand), operand);
		err = add_parts(files, folder, name);
	} else if (S_ISDIR(status.st_mode)) {
		snprintf(folder, sizeof(folder), "%s%s", operand, *name ? "/" : "");
		err = add_parts(files, folder, NULL);
		if (!err && files->nr_items == first && is_perfs_folder(folder))
			err = add_file(files, folder, "data", 0);
	}
	/* With no parts, opening the operand itself says what is wrong with it. */
	return err || files->nr_items > first ? err : add_file(files, "", operand, 0);
}

void found_files_free(struct found_files *files)
{
	for (size_t i = 0; i < files->nr_items; i++)
		free(files->items[i].path);
	free(files->items);
	*files = (struct found_files){};
}

size_t found_files_count_parts(const struct found_files *files, size_t first)
{
	size_t end = first;

	while (end < files->nr_items && files->items[end].number &&
	       !compare_stems(&files->items[first], &files->items[end]))
		end++;
	return end - first;
}
