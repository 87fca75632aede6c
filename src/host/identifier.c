// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Finds UUIDs, Kubernetes pod UIDs and sandbox ids in text. Declared in vm_names.h. */
#include "src/host/vm_names.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#define UUID_SHAPE "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx"
/* A static pod's UID is a hash of its manifest. */
#define HASH_SHAPE "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx"

/* Copies @text to @id if it matches @shape, followed by a NUL or one of @endings. */
static void copy_if_shaped(struct identifier *id, const char *text, const char *shape,
			   const char *endings)
{
	struct identifier copy = {};

	for (char *next = copy.text; *shape; shape++, text++) {
		/* In a systemd slice's name "-" marks a parent, so the kubelet writes "_". */
		if (*shape == '-' ? *text != '-' && *text != '_' : !isxdigit((unsigned char)*text))
			return;
		*next++ = (char)(*shape == '-' ? '-' : tolower((unsigned char)*text));
	}
	if (strchr(endings, *text))
		*id = copy;
}

struct identifier uuid_parse(const char *text)
{
	struct identifier uuid = {};

	copy_if_shaped(&uuid, text, UUID_SHAPE, "");
	return uuid;
}

/* The cgroupfs driver makes ".../podUID/...", and the systemd driver "...-podUID.slice". */
struct identifier pod_uid_find(const char *path)
{
	struct identifier uid = {};

	for (const char *next = path; (next = strpbrk(next, "/-")); next++) {
		if (strncmp(next + 1, "pod", strlen("pod")) != 0)
			continue;
		copy_if_shaped(&uid, next + strlen("/pod"), UUID_SHAPE, "/.");
		copy_if_shaped(&uid, next + strlen("/pod"), HASH_SHAPE, "/.");
	}
	return uid;
}

struct identifier sandbox_id_find(const char *text)
{
	struct identifier id = {};

	for (size_t length; *text; text += length ?: 1) {
		length = strspn(text, "0123456789abcdef");
		if (length == sizeof(id.text) - 1) {
			memcpy(id.text, text, length);
			break;
		}
	}
	return id;
}
