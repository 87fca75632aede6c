// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Parses the address of --listen, and opens the listening socket. */
#include "src/commands/serve/http.h"

#include <arpa/inet.h>
#include <string.h>
#include <unistd.h>

#include "src/base/log.h"
#include "src/base/number.h"

static bool parse_host(const char *text, size_t length, uint16_t port, union address *address)
{
	char host[INET6_ADDRSTRLEN + 2];

	if (length < 2 || length >= sizeof(host))
		return false;
	*(char *)mempcpy(host, text, length) = '\0';
	if (host[0] != '[' || host[length - 1] != ']') {
		address->v4 = (struct sockaddr_in){ .sin_family = AF_INET, .sin_port = port };
		return inet_pton(AF_INET, host, &address->v4.sin_addr) == 1;
	}
	host[length - 1] = '\0';
	address->v6 = (struct sockaddr_in6){ .sin6_family = AF_INET6, .sin6_port = port };
	return inet_pton(AF_INET6, host + 1, &address->v6.sin6_addr) == 1;
}

int address_parse(const char *text, union address *address)
{
	const char *colon = strrchr(text, ':');
	uint64_t port;

	if (colon && number_parse(colon + 1, &port) && port && port <= UINT16_MAX &&
	    parse_host(text, (size_t)(colon - text), htons((uint16_t)port), address))
		return 0;
	return fail_usage(
		"--listen: '%s' is not an IP address and a port; give one such as 127.0.0.1:9868, or [::]:9868 for all",
		text);
}

static const char *cure_for(int error)
{
	if (error == EADDRINUSE)
		return "stop what listens there, or give another port with --listen";
	if (error == EACCES)
		return "give a port from 1024 with --listen, or grant CAP_NET_BIND_SERVICE";
	return "give an address that 'ip address' shows with --listen";
}

int listener_open(const union address *address, const char *text)
{
	const int fd = socket(address->any.sa_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC,
			      0);
	const int on = 1;
	const int off = 0;
	int error;

	if (fd >= 0) {
		setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
		if (address->any.sa_family == AF_INET6)
			setsockopt(fd, IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof(off));
		if (!bind(fd, &address->any, sizeof(*address)) && !listen(fd, SOMAXCONN))
			return fd;
	}
	error = errno;
	if (fd >= 0)
		close(fd);
	return fail(-error, "cannot listen on %s (%s); %s", text, strerror(error), cure_for(error));
}
