/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The HTTP server's connections. libevent reads and writes them; this bounds their number, their
 * time and their input, and gives the caller one descriptor to wait on, as libevent has none.
 */
#pragma once

#include <event2/bufferevent.h>

#include "src/commands/serve/http.h"

/* We keep our own deadline: libevent's timeout restarts with each byte of a slow client. */
struct client {
	struct bufferevent *buffers; /* NULL for a vacant place */
	uint64_t arrival;	     /* sequence number of the connection */
	uint64_t deadline_ns;
	uint64_t page_number; /* of the page that it is being sent, or 0 */
};

struct clients {
	struct client items[MAX_CLIENTS];
	uint64_t nr_arrivals;
	int epoll_fd; /* is readable when the listener or a connection is ready */
};

/* The caller frees @clients even if this fails. */
int clients_init(struct clients *clients, int listener);
void clients_free(struct clients *clients);

/* Returns the buffers for a new connection, or NULL if memory is out. It may evict a client. */
struct bufferevent *clients_add(struct clients *clients, struct event_base *base, uint64_t now_ns);

/* Returns NULL for buffers that clients_add() did not make. */
struct client *clients_find(struct clients *clients, const struct bufferevent *buffers);

/* Forgets the connections that have ended, and cuts off those that are past a limit. */
void clients_sweep(struct clients *clients, uint64_t now_ns);

/* The earliest deadline, or NEVER. */
uint64_t clients_due_ns(const struct clients *clients);
