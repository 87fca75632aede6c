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

/* Parses "IPV4:PORT" or "[IPV6]:PORT", or fails with -EUSAGE. It does not resolve host names. */
int address_parse(const char *text, union address *address);

/* Returns a listening socket, or a negative errno. @text is for the message. */
int listener_open(const union address *address, const char *text);

/* How long a rendering of /metrics is cached. */
#define PAGE_LIFE_NS NSEC_PER_SEC
/* A client's time limit, from connecting to the last byte of the response. */
#define CLIENT_LIFE_NS (30 * NSEC_PER_SEC)

enum {
	MAX_CLIENTS = 64,	     /* a further connection evicts one */
	MAX_REQUEST_SIZE = 16 << 10, /* of its headers, and of its body */
};

struct http;

/* Takes over @listener and borrows @exporter. The caller frees @result even if it fails. */
int http_new(int listener, struct exporter *exporter, struct http **result);
void http_free(struct http *http);

/* Call http_poll() when the descriptor is readable, and when the clock reaches the due time. */
int http_fd(const struct http *http);
uint64_t http_due_ns(const struct http *http);

/* Fails only if the exporter does. */
int http_poll(struct http *http, uint64_t now_ns);
