// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The server on a loopback port of its own, with a clock that the tests move. */
#include "tests/unit/support.h"

#include <dirent.h>
#include <poll.h>
#include <signal.h>
#include <unistd.h>
#include <zlib.h>

#include "src/commands/serve/gzip.h"
#include "src/commands/serve/http.h"

#define GET(path) "GET " path " HTTP/1.1\r\nHost: test\r\n\r\n"

enum {
	PATIENCE_MS = 20000,
	SMALL_BUFFER = 4096,
};

static struct server {
	struct fixture *fixture;
	struct exporter exporter;
	struct http *http;
	union address address;
	uint64_t now_ns;
	size_t nr_idle_fds;
	char answer[1024 * 1024];
} server;

static size_t count_fds(void)
{
	DIR *folder = opendir("/proc/self/fd");
	size_t count = 0;

	assert_non_null(folder);
	while (readdir(folder))
		count++;
	closedir(folder);
	return count;
}

/* The page is far more than the sockets hold, so a client that does not read stays a reader. */
static int server_setup(void **state)
{
	socklen_t size = sizeof(server.address);
	int listener;

	assert_int_equal(fixture_setup(state), 0);
	server = (struct server){ .fixture = *state };
	exporter_init(&server.exporter, &server.fixture->spec, &server.fixture->output, MAX_BOUNDS);
	for (uint32_t vcpu = 0; vcpu < 8; vcpu++)
		add_row(server.fixture->snapshot, server.fixture->web, vcpu, VMX_CPUID, STATS(1));

	server.address.v4 = (struct sockaddr_in){ .sin_family = AF_INET,
						  .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	listener = listener_open(&server.address, "loopback");
	setsockopt(listener, SOL_SOCKET, SO_SNDBUF, &(int){ SMALL_BUFFER }, sizeof(int));
	assert_int_equal(getsockname(listener, &server.address.any, &size), 0);
	assert_int_equal(http_new(listener, &server.exporter, &server.http), 0);
	server.nr_idle_fds = count_fds();
	return registry_add(&server.exporter.registry, &server.fixture->interval);
}

static int server_teardown(void **state)
{
	http_free(server.http);
	exporter_free(&server.exporter);
	return fixture_teardown(state);
}

#define server_test(test) cmocka_unit_test_setup_teardown(test, server_setup, server_teardown)

/* Eight more exits, and then so much time. */
static void pass(uint64_t ns)
{
	assert_int_equal(registry_add(&server.exporter.registry, &server.fixture->interval), 0);
	server.now_ns += ns;
}

/* One turn of the product's loop, which is woken by nothing else. Returns whether @fd is ready. */
static bool turn(int fd)
{
	struct pollfd fds[] = { { fd, POLLIN, 0 }, { http_fd(server.http), POLLIN, 0 } };
	const bool is_due = http_due_ns(server.http) <= server.now_ns;

	assert_true(poll(fds, ARRAY_SIZE(fds), is_due ? 0 : PATIENCE_MS) > 0 || is_due);
	if (is_due || fds[1].revents)
		assert_int_equal(http_poll(server.http, server.now_ns), 0);
	return fds[0].revents;
}

static int dial_and_send(const void *bytes, size_t size)
{
	const int fd = socket(AF_INET, SOCK_STREAM, 0);

	setsockopt(fd, SOL_SOCKET, SO_RCVBUF, &(int){ SMALL_BUFFER }, sizeof(int));
	assert_int_equal(connect(fd, &server.address.any, sizeof(server.address)), 0);
	send(fd, bytes, size, MSG_DONTWAIT);
	return fd;
}

static int dial(const char *text)
{
	return dial_and_send(text, strlen(text));
}

/* A client whose answer has begun. */
static int begin_scrape(void)
{
	const int fd = dial(GET("/metrics"));

	while (!turn(fd))
		continue;
	return fd;
}

/* Reads until the server hangs up. */
static const char *finish(int fd)
{
	size_t length = 0;

	for (ssize_t size = 1; size > 0;) {
		while (!turn(fd))
			continue;
		size = read(fd, server.answer + length, sizeof(server.answer) - 1 - length);
		length += size > 0 ? (size_t)size : 0;
	}
	server.answer[length] = '\0';
	close(fd);
	return server.answer;
}

static uint64_t status_of(const char *request)
{
	return strtoull(finish(dial(request)) + strlen("HTTP/1.1"), NULL, 10);
}

/* The host's count in the answer, or 0 if that was cut short. */
static uint64_t exits_in(const char *answer)
{
	static const char series[] = "kvmstat_host_exits_total{reason=\"CPUID\"}";

	if (!strstr(answer, "\nkvmstat_resident_memory_bytes"))
		return 0;
	return strtoull(strstr(answer, series) + strlen(series), NULL, 10);
}

static uint64_t scrape(void)
{
	return exits_in(finish(begin_scrape()));
}

static void each_path_and_method_has_its_status(void **state)
{
	assert_int_equal(status_of(GET("/metrics?x=1")), 200);
	assert_non_null(strstr(server.answer, "Content-Type: text/plain; version=0.0.4"));
	assert_int_equal(status_of("HEAD /metrics HTTP/1.0\r\n\r\n"), 200);
	assert_null(strstr(server.answer, "kvmstat"));
	assert_int_equal(status_of(GET("/healthz")), 503);
	assert_non_null(strstr(server.answer, "\r\n\r\nno_kvm: "));
	assert_int_equal(status_of(GET("/")), 404);
	assert_int_equal(status_of("POST /metrics HTTP/1.0\r\nContent-Length: 1\r\n\r\nx"), 405);
	assert_int_equal(status_of("POST /metrics HTTP/1.0\r\nContent-Length: 999999999\r\n\r\n"),
			 413);
}

static void gzip_is_sent_only_if_asked_for_and_unpacks_to_the_page(void **state)
{
	static char plain[sizeof(server.answer)];
	static char unpacked[sizeof(server.answer)];
	z_stream stream = { .next_out = (Bytef *)unpacked, .avail_out = sizeof(unpacked) - 1 };

	snprintf(plain, sizeof(plain), "%s", strstr(finish(begin_scrape()), "\r\n\r\n") + 4);
	assert_null(strstr(server.answer, "Content-Encoding"));
	finish(dial("GET /metrics HTTP/1.1\r\naccept-encoding: br, GZip;q=0.5\r\n\r\n"));
	assert_non_null(strstr(server.answer, "Content-Encoding: gzip\r\n"));
	stream.next_in = (Bytef *)strstr(server.answer, "\r\n\r\n") + 4;
	stream.avail_in = (uInt)strtoul(strstr(server.answer, "Content-Length:") + 15, NULL, 10);
	assert_int_equal(inflateInit2(&stream, 16 + MAX_WBITS), Z_OK);
	assert_int_equal(inflate(&stream, Z_FINISH), Z_STREAM_END);
	inflateEnd(&stream);
	assert_string_equal(unpacked, plain);

	assert_true(gzip_is_accepted("gzip"));
	assert_true(gzip_is_accepted("identity;q=0,gzip"));
	assert_false(gzip_is_accepted("gzip; q=0.0, br"));
	assert_false(gzip_is_accepted("gzipped, x-gzip"));
	assert_false(gzip_is_accepted(NULL));
}

static void client_that_closes_its_own_side_still_gets_the_page(void **state)
{
	const int fd = dial(GET("/metrics"));

	shutdown(fd, SHUT_WR);
	assert_int_equal(exits_in(finish(fd)), 8);
}

static void page_is_shared_for_a_second(void **state)
{
	assert_int_equal(scrape(), 8);
	pass(PAGE_LIFE_NS - 1);
	assert_int_equal(scrape(), 8);
	pass(1);
	assert_int_equal(scrape(), 24);
}

static void slow_readers_hold_two_pages_at_most_and_not_for_ever(void **state)
{
	const int first = begin_scrape();
	int second;

	pass(PAGE_LIFE_NS);
	second = begin_scrape();
	pass(PAGE_LIFE_NS);
	assert_int_equal(scrape(), 16);

	pass(CLIENT_LIFE_NS - 2 * PAGE_LIFE_NS);
	assert_int_equal(scrape(), 32);
	assert_int_equal(exits_in(finish(first)), 0);
	assert_int_equal(exits_in(finish(second)), 16);
}

static void trickle_does_not_put_off_the_deadline(void **state)
{
	const int fd = dial("GET /metr");

	turn(fd);
	pass(CLIENT_LIFE_NS - 1);
	assert_int_equal(write(fd, "i", 1), 1);
	assert_int_equal(scrape(), 16);
	assert_int_equal(recv(fd, server.answer, 1, MSG_DONTWAIT), -1);
	pass(1);
	assert_string_equal(finish(fd), "");
}

static void silent_crowd_is_bounded_and_displaces_no_scrape(void **state)
{
	const int reader = begin_scrape();
	int crowd[5 * MAX_CLIENTS];

	for (size_t i = 0; i < ARRAY_SIZE(crowd); i++) {
		crowd[i] = dial("");
		/* Older kernels queue no more. */
		if (i % 100 == 99)
			assert_int_equal(scrape(), 8);
	}
	assert_int_equal(scrape(), 8);
	assert_int_equal(exits_in(finish(reader)), 8);
	assert_in_range(count_fds() - server.nr_idle_fds - ARRAY_SIZE(crowd), 1, MAX_CLIENTS);
	for (size_t i = 0; i < ARRAY_SIZE(crowd); i++)
		close(crowd[i]);
}

static void mangled_requests_and_hang_ups_leave_nothing_behind(void **state)
{
	static char request[40000];

	random_seed(2);
	for (int round = 0; round < 300; round++) {
		const size_t whole = strlen(GET("/metrics"));
		const size_t size = round % 10 ? random_between(1, whole) : sizeof(request);
		int fd;

		memset(request, 'a', sizeof(request));
		memcpy(request, GET("/metrics"), whole - (round % 20 ? 0 : 2));
		request[random_between(0, whole)] = (char)random_next();
		fd = dial_and_send(request, round % 3 ? size : whole);
		turn(fd);
		close(fd);
	}
	/* The scrape comes after them all, and the deadline takes any that the library has kept. */
	assert_int_equal(scrape(), 8);
	pass(CLIENT_LIFE_NS);
	while (http_due_ns(server.http) != NEVER)
		turn(-1);
	assert_int_equal(count_fds(), server.nr_idle_fds);
	assert_int_equal(scrape(), 16);
}

static void address_is_a_number_and_a_port(void **state)
{
	static const char *const wrong[] = {
		"",
		":80",
		"80",
		"1.2.3.4",
		"1.2.3.4:",
		"1.2.3.4:0",
		"1.2.3:80",
		"[]:80",
		"::1:80",
		"[::1]",
		"[::1:80",
		"[1.2.3.4]:80",
		"host:80",
		"0.0.0.0:65536",
		"0.0.0.0:-1",
		"0.0.0.0:8x",
		"[0000:0000:0000:0000:0000:0000:0000:0000:0000:0000]:80",
	};
	union address address;

	assert_int_equal(address_parse("127.0.0.1:9868", &address), 0);
	assert_int_equal(address.any.sa_family, AF_INET);
	assert_int_equal(ntohl(address.v4.sin_addr.s_addr), 0x7f000001);
	assert_int_equal(ntohs(address.v4.sin_port), 9868);
	assert_int_equal(address_parse("[::1]:65535", &address), 0);
	assert_int_equal(address.any.sa_family, AF_INET6);
	assert_memory_equal(&address.v6.sin6_addr, &in6addr_loopback, sizeof(in6addr_loopback));
	assert_int_equal(ntohs(address.v6.sin6_port), 65535);

	for (size_t i = 0; i < ARRAY_SIZE(wrong); i++) {
		int err;

		capture_stderr_begin();
		err = address_parse(wrong[i], &address);
		assert_non_null(strstr(capture_stderr_end(), "is not an IP address and a port"));
		assert_int_equal(err, -EUSAGE);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		server_test(each_path_and_method_has_its_status),
		server_test(gzip_is_sent_only_if_asked_for_and_unpacks_to_the_page),
		server_test(client_that_closes_its_own_side_still_gets_the_page),
		server_test(page_is_shared_for_a_second),
		server_test(slow_readers_hold_two_pages_at_most_and_not_for_ever),
		server_test(trickle_does_not_put_off_the_deadline),
		server_test(silent_crowd_is_bounded_and_displaces_no_scrape),
		server_test(mangled_requests_and_hang_ups_leave_nothing_behind),
		cmocka_unit_test(address_is_a_number_and_a_port),
	};

	signal(SIGPIPE, SIG_IGN);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
