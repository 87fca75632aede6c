/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Answers /metrics and /healthz from the caller's poll loop, and never blocks. Whatever clients do,
 * they cost at most one rendering a second, two renderings in memory, and a buffer each.
 */
#pragma once

#include <netinet/in.h>

#include "src/base/clock.h"
#include "src/commands/serve/exporter.h"

union address {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
};

/* Takes "IPV4:PORT" and "[IPV6]:PORT", and fails with -EUSAGE. It looks up no names. */
int address_parse(const char *text, union address *address);

/* Returns a listening socket, or a negative errno. @text is for the message. */
int listener_open(const union address *address, const char *text);

/* How long a rendering is handed out. */
#define PAGE_LIFE_NS NSEC_PER_SEC
/* From connecting to the last byte of the answer. */
#define CLIENT_LIFE_NS (30 * NSEC_PER_SEC)

/* One more pushes out the oldest. */
enum { MAX_CLIENTS = 64 };

struct http;

/* Takes over @listener and borrows @exporter. The caller frees @result even if it fails. */
int http_new(int listener, struct exporter *exporter, struct http **result);
void http_free(struct http *http);

/* Call http_poll() when the descriptor is readable, and when the clock reaches the due time. */
int http_fd(const struct http *http);
uint64_t http_due_ns(const struct http *http);

/* Fails only if the exporter does. */
int http_poll(struct http *http, uint64_t now_ns);
