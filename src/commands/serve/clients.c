// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/serve/clients.h"

#include <event2/buffer.h>
#include <event2/event.h>
#include <sys/epoll.h>
#include <sys/param.h>
#include <unistd.h>

#include "src/base/log.h"

int clients_init(struct clients *clients, int listener)
{
	*clients = (struct clients){ .epoll_fd = epoll_create1(EPOLL_CLOEXEC) };
	if (clients->epoll_fd < 0 || epoll_ctl(clients->epoll_fd, EPOLL_CTL_ADD, listener,
					       &(struct epoll_event){ .events = EPOLLIN }))
		return fail_errno("wait for HTTP clients");
	return 0;
}

/* libevent takes its callbacks off the buffers when it is done with a connection. */
static bool has_ended(const struct client *client)
{
	bufferevent_event_cb on_event;

	bufferevent_getcb(client->buffers, NULL, NULL, &on_event, NULL);
	return !on_event;
}

/* libevent closes the socket in its next pass. A zero SO_LINGER discards any unsent data. */
static void client_remove(const struct clients *clients, struct client *client)
{
	const struct linger never = { .l_onoff = true };
	const int fd = bufferevent_getfd(client->buffers);

	if (!has_ended(client)) {
		setsockopt(fd, SOL_SOCKET, SO_LINGER, &never, sizeof(never));
		bufferevent_trigger_event(client->buffers, BEV_EVENT_ERROR, 0);
	}
	epoll_ctl(clients->epoll_fd, EPOLL_CTL_DEL, fd, NULL);
	bufferevent_decref(client->buffers);
	*client = (struct client){};
}

void clients_free(struct clients *clients)
{
	for (struct client *client = clients->items; client < clients->items + MAX_CLIENTS;
	     client++)
		if (client->buffers)
			client_remove(clients, client);
	if (clients->epoll_fd >= 0)
		close(clients->epoll_fd);
}

/* The order of eviction: vacant places, clients that are not being sent a page, the oldest. */
static bool goes_before(const struct client *a, const struct client *b)
{
	if (!a->buffers || !b->buffers)
		return !a->buffers;
	return !a->page_number != !b->page_number ? !a->page_number : a->arrival < b->arrival;
}

struct bufferevent *clients_add(struct clients *clients, struct event_base *base, uint64_t now_ns)
{
	struct bufferevent *buffers = bufferevent_socket_new(base, -1, BEV_OPT_CLOSE_ON_FREE);
	struct client *place = clients->items;

	if (!buffers)
		return NULL;
	for (struct client *client = clients->items; client < clients->items + MAX_CLIENTS;
	     client++)
		if (goes_before(client, place))
			place = client;
	if (place->buffers)
		client_remove(clients, place);
	bufferevent_incref(buffers);
	/* By default, a page would be sent 16 KiB at a time. */
	bufferevent_set_max_single_write(buffers, EV_SSIZE_MAX);
	*place = (struct client){ .buffers = buffers,
				  .arrival = clients->nr_arrivals++,
				  .deadline_ns = now_ns + CLIENT_LIFE_NS };
	return buffers;
}

struct client *clients_find(struct clients *clients, const struct bufferevent *buffers)
{
	for (struct client *client = clients->items; client < clients->items + MAX_CLIENTS;
	     client++)
		if (client->buffers == buffers)
			return client;
	return NULL;
}

/* Makes epoll_fd wait for what libevent waits for. */
static bool watch(const struct clients *clients, struct bufferevent *buffers)
{
	const int enabled = bufferevent_get_enabled(buffers);
	const bool has_output = evbuffer_get_length(bufferevent_get_output(buffers));
	const int fd = bufferevent_getfd(buffers);
	struct epoll_event wanted = { .events = (enabled & EV_READ ? EPOLLIN : 0) |
						(enabled & EV_WRITE && has_output ? EPOLLOUT : 0) };

	return !epoll_ctl(clients->epoll_fd, EPOLL_CTL_MOD, fd, &wanted) ||
	       !epoll_ctl(clients->epoll_fd, EPOLL_CTL_ADD, fd, &wanted);
}

void clients_sweep(struct clients *clients, uint64_t now_ns)
{
	for (struct client *client = clients->items; client < clients->items + MAX_CLIENTS;
	     client++)
		if (client->buffers && (has_ended(client) || now_ns >= client->deadline_ns ||
					evbuffer_get_length(bufferevent_get_input(
						client->buffers)) > 2 * (size_t)MAX_REQUEST_SIZE ||
					!watch(clients, client->buffers)))
			client_remove(clients, client);
}

uint64_t clients_due_ns(const struct clients *clients)
{
	uint64_t due_ns = NEVER;

	for (size_t i = 0; i < MAX_CLIENTS; i++)
		if (clients->items[i].buffers)
			due_ns = MIN(due_ns, clients->items[i].deadline_ns);
	return due_ns;
}
