// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Fires the tracepoints that "stage" (rootfs/staging.sh) has made, with the values on stdin:
 *
 *   SYSTEM/NAME [FIELD=VALUE...]     one event
 *   sleep MILLISECONDS
 *
 * Each is really the tracepoint of a system call that nothing else makes. Its arguments are the
 * record, and all the bits that no field covers are set, so the call itself always fails.
 */
#include <endian.h>
#include <err.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "src/base/file.h"
#include "src/base/macros.h"
#include "src/host/tracefs.h"

/* Where a system call's record has its arguments. */
enum { ARGUMENTS_OFFSET = 16 };

static const struct carrier {
	const char *name;
	long number;
} carriers[] = {
	{ "tee", SYS_tee },
	{ "vmsplice", SYS_vmsplice },
	{ "fgetxattr", SYS_fgetxattr },
	{ "fsetxattr", SYS_fsetxattr },
	{ "mq_timedsend", SYS_mq_timedsend },
	{ "mq_timedreceive", SYS_mq_timedreceive },
};

static long carrier_of(const struct tracepoint *tracepoint)
{
	char name[32];

	file_read(name, sizeof(name), "%s/%s/%s/carrier", tracefs_events(), tracepoint->system,
		  tracepoint->name);
	for (size_t i = 0; i < ARRAY_SIZE(carriers); i++)
		if (!strcmp(name, carriers[i].name))
			return carriers[i].number;
	errx(2, "%s is not staged", tracepoint->name);
}

static void fill_field(uint8_t *arguments, size_t size, struct tep_event *event, char *assignment)
{
	const char *name = strsep(&assignment, "=");
	const struct tep_format_field *field = tep_find_field(event, name);
	uint64_t value;
	size_t skipped;

	if (!assignment || !field || field->offset < ARGUMENTS_OFFSET ||
	    (size_t)field->offset + (size_t)field->size > ARGUMENTS_OFFSET + size)
		errx(2, "%s has no staged field %s", event->name, name);
	value = strtoull(assignment, NULL, 0);
	skipped = BYTE_ORDER == BIG_ENDIAN ? sizeof(value) - (size_t)field->size : 0;
	memcpy(arguments + field->offset - ARGUMENTS_OFFSET, (uint8_t *)&value + skipped,
	       (size_t)field->size);
}

static void fire(char *path, char *assignments)
{
	struct tracepoint tracepoint = { .system = strsep(&path, "/") };
	long arguments[] = { -1, -1, -1, -1 };
	struct trace_format format;
	char *assignment;

	tracepoint.name = path ?: "";
	if (trace_format_read(&format, tracefs_events(), &tracepoint))
		errx(2, "there is no tracepoint %s", tracepoint.name);
	while ((assignment = strsep(&assignments, " ")))
		fill_field((uint8_t *)arguments, sizeof(arguments), format.event, assignment);
	syscall(carrier_of(&tracepoint), arguments[0], arguments[1], arguments[2], arguments[3],
		-1L);
	trace_format_free(&format);
}

int main(void)
{
	char line[256];

	while (fgets(line, sizeof(line), stdin)) {
		char *rest = line;
		char *first;

		line[strcspn(line, "\n")] = '\0';
		first = strsep(&rest, " ");
		if (rest && !strcmp(first, "sleep"))
			usleep((useconds_t)strtoul(rest, NULL, 10) * 1000);
		else
			fire(first, rest);
	}
	return 0;
}
