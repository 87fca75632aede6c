/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The identifiers that managers put into command lines and the paths of cgroups. */
#pragma once

struct identifier {
	char text[64 + 1]; /* empty if there is none */
};

/* @text in lower case, if all of it is a UUID. */
struct identifier uuid_parse(const char *text);

/* The UID of the innermost Kubernetes pod in a cgroup's path. */
struct identifier pod_uid_find(const char *path);

/* The first run of exactly 64 hexadecimal digits, as containerd and CRI-O make a sandbox's id. */
struct identifier sandbox_id_find(const char *text);
