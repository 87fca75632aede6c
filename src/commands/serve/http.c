// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/serve/http.h"

#include <event2/event.h>
#include <event2/http.h>
#include <event2/listener.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "src/base/log.h"
#include "src/base/number.h"
#include "src/commands/serve/clients.h"
#include "src/commands/serve/exposition.h"
#include "src/commands/serve/gzip.h"

#define PLAIN_TYPE "text/plain; charset=utf-8"

struct http {
	struct event_base *base;
	struct evhttp *server;
	struct evconnlistener *listener; /* the server's */
	struct clients clients;
	struct exporter *exporter;
	/* The latest rendering of /metrics. An answer keeps a reference to its bytes. */
	struct evbuffer *page;
	struct evbuffer *packed_page; /* empty until a client asks for gzip */
	uint64_t page_number;
	uint64_t page_expires_ns;
	uint64_t now_ns;
	int error;
};

static struct bufferevent *buffers_of(struct evhttp_request *request)
{
	return evhttp_connection_get_bufferevent(evhttp_request_get_connection(request));
}

/* "Connection: close" allows one request per connection, so one deadline serves for both. */
static void answer(struct evhttp_request *request, int status, const char *type)
{
	struct evkeyvalq *headers = evhttp_request_get_output_headers(request);
	struct evbuffer *body = evhttp_request_get_output_buffer(request);
	struct bufferevent *buffers = buffers_of(request);

	evhttp_add_header(headers, "Content-Type", type);
	evhttp_add_header(headers, "Content-Length", number_format(evbuffer_get_length(body)).text);
	evhttp_add_header(headers, "Connection", "close");
	evhttp_add_header(headers, "Allow", "GET, HEAD");
	/* libevent 2.1 would send the body even so. */
	if (evhttp_request_get_command(request) == EVHTTP_REQ_HEAD)
		evbuffer_drain(body, evbuffer_get_length(body));
	evhttp_send_reply(request, status, NULL, NULL);
	/* It would take a client that has closed only its own side, as some do, for one that has
	 * left. */
	bufferevent_disable(buffers, EV_READ);
}

static void answer_line(struct evhttp_request *request, int status, const char *word,
			const char *text)
{
	evbuffer_add_printf(evhttp_request_get_output_buffer(request), "%s: %s\n", word, text);
	answer(request, status, PLAIN_TYPE);
}

static void drop_page(struct http *http)
{
	if (http->page)
		evbuffer_free(http->page);
	if (http->packed_page)
		evbuffer_free(http->packed_page);
	http->page = http->packed_page = NULL;
}

static void free_text(const void *bytes, size_t size, void *text)
{
	free(text);
}

static int render_page(struct http *http)
{
	char *text;
	size_t size;
	int err;

	drop_page(http);
	err = exporter_render(http->exporter, &text, &size);
	http->page = evbuffer_new();
	http->packed_page = evbuffer_new();
	if (err || !http->page || !http->packed_page ||
	    evbuffer_add_reference(http->page, text, size, free_text, text)) {
		free(text);
		return err ?: fail_no_memory();
	}
	http->page_number++;
	http->page_expires_ns = http->now_ns + PAGE_LIFE_NS;
	return 0;
}

/* While a client is still being sent the previous page, a new page could be the third in memory. */
static bool may_render(const struct http *http)
{
	for (size_t i = 0; i < MAX_CLIENTS; i++) {
		const uint64_t page_number = http->clients.items[i].page_number;

		if (page_number && page_number != http->page_number)
			return false;
	}
	return http->now_ns >= http->page_expires_ns;
}

static int answer_metrics(struct http *http, struct evhttp_request *request)
{
	struct client *client = clients_find(&http->clients, buffers_of(request));
	struct evkeyvalq *headers = evhttp_request_get_output_headers(request);
	const bool packs = gzip_is_accepted(
		evhttp_find_header(evhttp_request_get_input_headers(request), "Accept-Encoding"));
	int err = may_render(http) ? render_page(http) : 0;

	if (!err && packs && !evbuffer_get_length(http->packed_page))
		err = gzip_pack(http->packed_page, http->page);
	if (err)
		return err;
	if (!client || evbuffer_add_buffer_reference(evhttp_request_get_output_buffer(request),
						     packs ? http->packed_page : http->page))
		return fail_no_memory();
	client->page_number = http->page_number;
	evhttp_add_header(headers, "Vary", "Accept-Encoding");
	if (packs)
		evhttp_add_header(headers, "Content-Encoding", "gzip");
	answer(request, HTTP_OK, EXPOSITION_TYPE);
	return 0;
}

static int answer_health(struct http *http, struct evhttp_request *request)
{
	const struct health *health;
	const int err = exporter_health(http->exporter, &health);

	if (!err)
		answer_line(request, health->is_well ? HTTP_OK : HTTP_SERVUNAVAIL, health->state,
			    health->text);
	return err;
}

static int route(struct http *http, struct evhttp_request *request)
{
	const char *path = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request)) ?: "";

	if (!(evhttp_request_get_command(request) & (EVHTTP_REQ_GET | EVHTTP_REQ_HEAD)))
		answer_line(request, HTTP_BADMETHOD, "not allowed", "use GET");
	else if (!strcmp(path, "/metrics"))
		return answer_metrics(http, request);
	else if (!strcmp(path, "/healthz"))
		return answer_health(http, request);
	else
		answer_line(request, HTTP_NOTFOUND, "not found", "try /metrics or /healthz");
	return 0;
}

static void on_request(struct evhttp_request *request, void *context)
{
	struct http *http = context;

	http->error = http->error ?: route(http, request);
	if (http->error)
		evhttp_send_error(request, HTTP_INTERNAL, NULL);
}

/* One connection in each pass, as an evicted client's socket stays open until the pass ends. */
static struct bufferevent *on_connection(struct event_base *base, void *context)
{
	struct http *http = context;

	evconnlistener_disable(http->listener);
	return clients_add(&http->clients, base, http->now_ns);
}

int http_new(int listener, struct exporter *exporter, struct http **result)
{
	struct http *http = calloc(1, sizeof(*http));
	struct evhttp_bound_socket *bound = NULL;
	int err = http ? clients_init(&http->clients, listener) : fail_no_memory();

	*result = http;
	if (!err) {
		http->exporter = exporter;
		http->base = event_base_new();
		http->server = http->base ? evhttp_new(http->base) : NULL;
		bound = http->server ? evhttp_accept_socket_with_handle(http->server, listener) :
				       NULL;
	}
	if (!bound) {
		err = err ?: fail_errno("start the HTTP server");
		close(listener);
		return err;
	}
	http->listener = evhttp_bound_socket_get_listener(bound);
	evhttp_set_allowed_methods(http->server, UINT16_MAX);
	evhttp_set_max_headers_size(http->server, MAX_REQUEST_SIZE);
	evhttp_set_max_body_size(http->server, MAX_REQUEST_SIZE);
	evhttp_set_bevcb(http->server, on_connection, http);
	evhttp_set_gencb(http->server, on_request, http);
	return 0;
}

void http_free(struct http *http)
{
	if (!http)
		return;
	clients_free(&http->clients);
	if (http->server)
		evhttp_free(http->server);
	drop_page(http);
	if (http->base)
		event_base_free(http->base);
	free(http);
}

int http_fd(const struct http *http)
{
	return http->clients.epoll_fd;
}

uint64_t http_due_ns(const struct http *http)
{
	/* Such as closing the socket of a client that was removed. */
	if (event_base_get_num_events(http->base, EVENT_BASE_COUNT_ACTIVE))
		return http->now_ns;
	return clients_due_ns(&http->clients);
}

int http_poll(struct http *http, uint64_t now_ns)
{
	http->now_ns = now_ns;
	clients_sweep(&http->clients, now_ns);
	evconnlistener_enable(http->listener);
	/* With EVLOOP_ONCE, a flood of requests cannot keep us from the caller's other work. */
	event_base_loop(http->base, EVLOOP_NONBLOCK | EVLOOP_ONCE);
	clients_sweep(&http->clients, now_ns);
	return http->error;
}
