// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "src/commands/serve/http.h"

#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

#include "src/base/log.h"
#include "src/commands/serve/exposition.h"

#define PLAIN_TYPE "text/plain; charset=utf-8"

enum {
	/* A client that we cut off keeps its slot until libmicrohttpd notices. */
	MAX_CONNECTIONS = 2 * MAX_CLIENTS,
	CLIENT_BUFFER_SIZE = 16 * 1024,
};

/* We keep our own deadline: libmicrohttpd's timeout restarts with each byte of a slow client. */
struct client {
	bool is_connected;
	bool is_cut_off;
	int fd;
	uint64_t arrival; /* sequence number of the connection */
	uint64_t deadline_ns;
	uint64_t page_number; /* of the page that it is being sent, or 0 */
};

struct http {
	struct MHD_Daemon *daemon;
	struct exporter *exporter;
	struct MHD_Response *page; /* the latest rendering of /metrics, shared by clients */
	uint64_t page_number;
	uint64_t page_expires_ns;
	uint64_t now_ns;
	uint64_t nr_arrivals;
	bool has_client_left;
	int error;
	struct client clients[MAX_CONNECTIONS];
};

static bool is_served(const struct client *client)
{
	return client->is_connected && !client->is_cut_off;
}

/* libmicrohttpd then sees the connection end. A zero SO_LINGER discards any unsent data. */
static void cut_off(struct client *client)
{
	const struct linger never = { .l_onoff = true };

	setsockopt(client->fd, SOL_SOCKET, SO_LINGER, &never, sizeof(never));
	shutdown(client->fd, SHUT_RDWR);
	client->is_cut_off = true;
}

/* The order of eviction: clients that are not being sent a page go first, then the oldest. */
static bool goes_before(const struct client *a, const struct client *b)
{
	return !a->page_number != !b->page_number ? !a->page_number : a->arrival < b->arrival;
}

static struct client *client_add(struct http *http, int fd)
{
	struct client *first_to_go = NULL;
	struct client *vacant = NULL;
	size_t nr_served = 0;

	for (struct client *client = http->clients; client < http->clients + MAX_CONNECTIONS;
	     client++) {
		if (!client->is_connected)
			vacant = client;
		if (!is_served(client))
			continue;
		nr_served++;
		if (!first_to_go || goes_before(client, first_to_go))
			first_to_go = client;
	}
	if (nr_served >= MAX_CLIENTS)
		cut_off(first_to_go);
	if (vacant)
		*vacant = (struct client){ .is_connected = true,
					   .fd = fd,
					   .arrival = http->nr_arrivals++,
					   .deadline_ns = http->now_ns + CLIENT_LIFE_NS };
	return vacant;
}

static void on_connection(void *context, struct MHD_Connection *connection, void **own,
			  enum MHD_ConnectionNotificationCode code)
{
	struct http *http = context;
	struct client *client = *own;

	if (code == MHD_CONNECTION_NOTIFY_STARTED) {
		*own = client_add(http, MHD_get_connection_info(connection,
								MHD_CONNECTION_INFO_CONNECTION_FD)
						->connect_fd);
	} else if (client) {
		*client = (struct client){};
		http->has_client_left = true;
	}
}

/* "Connection: close" allows one request per connection, so one deadline serves for both. */
static struct MHD_Response *response_new(char *body, size_t size, const char *type,
					 enum MHD_ResponseMemoryMode mode)
{
	struct MHD_Response *response = MHD_create_response_from_buffer(size, body, mode);

	if (response) {
		MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, type);
		MHD_add_response_header(response, MHD_HTTP_HEADER_CONNECTION, "close");
		MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, "GET, HEAD");
	}
	return response;
}

static enum MHD_Result answer_line(struct MHD_Connection *connection, unsigned int status,
				   const char *word, const char *text)
{
	char line[256];
	struct MHD_Response *response;
	enum MHD_Result result;

	snprintf(line, sizeof(line), "%s: %s\n", word, text);
	response = response_new(line, strlen(line), PLAIN_TYPE, MHD_RESPMEM_MUST_COPY);
	if (!response)
		return MHD_NO;
	result = MHD_queue_response(connection, status, response);
	MHD_destroy_response(response);
	return result;
}

static void drop_page(struct http *http)
{
	if (http->page)
		MHD_destroy_response(http->page);
	http->page = NULL;
}

static int render_page(struct http *http)
{
	char *text;
	size_t size;
	int err;

	drop_page(http);
	err = exporter_render(http->exporter, &text, &size);
	if (!err)
		http->page = response_new(text, size, EXPOSITION_TYPE, MHD_RESPMEM_MUST_FREE);
	if (!http->page) {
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
	for (const struct client *client = http->clients; client < http->clients + MAX_CONNECTIONS;
	     client++)
		if (is_served(client) && client->page_number &&
		    client->page_number != http->page_number)
			return false;
	return http->now_ns >= http->page_expires_ns;
}

static enum MHD_Result answer_metrics(struct http *http, struct MHD_Connection *connection)
{
	struct client *client = MHD_get_connection_info(connection,
							MHD_CONNECTION_INFO_SOCKET_CONTEXT)
					->socket_context;

	if (may_render(http))
		http->error = render_page(http);
	if (http->error || !client)
		return MHD_NO;
	client->page_number = http->page_number;
	return MHD_queue_response(connection, MHD_HTTP_OK, http->page);
}

static enum MHD_Result answer_health(struct http *http, struct MHD_Connection *connection)
{
	const struct health *health;

	http->error = exporter_health(http->exporter, &health);
	if (http->error)
		return MHD_NO;
	return answer_line(connection, health->is_well ? MHD_HTTP_OK : MHD_HTTP_SERVICE_UNAVAILABLE,
			   health->state, health->text);
}

/* NOLINTBEGIN(readability-non-const-parameter): the library chooses the signature. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
				  const char *path, const char *method, const char *version,
				  const char *upload, size_t *upload_size, void **own)
{
	struct http *http = context;

	if (http->error)
		return MHD_NO;
	if (strcmp(method, MHD_HTTP_METHOD_GET) != 0 && strcmp(method, MHD_HTTP_METHOD_HEAD) != 0)
		return answer_line(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "not allowed",
				   "use GET");
	if (!strcmp(path, "/metrics"))
		return answer_metrics(http, connection);
	if (!strcmp(path, "/healthz"))
		return answer_health(http, connection);
	return answer_line(connection, MHD_HTTP_NOT_FOUND, "not found", "try /metrics or /healthz");
}
/* NOLINTEND(readability-non-const-parameter) */

int http_new(int listener, struct exporter *exporter, struct http **result)
{
	struct http *http = calloc(1, sizeof(*http));

	*result = http;
	if (!http) {
		close(listener);
		return fail_no_memory();
	}
	http->exporter = exporter;
	/* clang-format off */
	http->daemon = MHD_start_daemon(MHD_USE_EPOLL, 0, NULL, NULL, on_request, http,
		MHD_OPTION_LISTEN_SOCKET, listener,
		MHD_OPTION_CONNECTION_LIMIT, (unsigned int)MAX_CONNECTIONS,
		MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)CLIENT_BUFFER_SIZE,
		MHD_OPTION_NOTIFY_CONNECTION, on_connection, http,
		MHD_OPTION_END);
	/* clang-format on */
	return http->daemon ? 0 : fail_errno("start the HTTP server");
}

void http_free(struct http *http)
{
	if (!http)
		return;
	if (http->daemon)
		MHD_stop_daemon(http->daemon);
	drop_page(http);
	free(http);
}

int http_fd(const struct http *http)
{
	return MHD_get_daemon_info(http->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
}

uint64_t http_due_ns(const struct http *http)
{
	MHD_UNSIGNED_LONG_LONG timeout_ms;
	uint64_t due_ns = NEVER;

	/* After its connection limit, libmicrohttpd accepts again only in the run after a close. */
	if (http->has_client_left)
		return http->now_ns;
	if (MHD_get_timeout(http->daemon, &timeout_ms) == MHD_YES)
		due_ns = http->now_ns + timeout_ms * NSEC_PER_MSEC;
	for (const struct client *client = http->clients; client < http->clients + MAX_CONNECTIONS;
	     client++)
		if (is_served(client))
			due_ns = MIN(due_ns, client->deadline_ns);
	return due_ns;
}

int http_poll(struct http *http, uint64_t now_ns)
{
	http->now_ns = now_ns;
	http->has_client_left = false;
	for (struct client *client = http->clients; client < http->clients + MAX_CONNECTIONS;
	     client++)
		if (is_served(client) && now_ns >= client->deadline_ns)
			cut_off(client);
	MHD_run(http->daemon);
	return http->error;
}
