/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#pragma once

#include <netinet/in.h>

union address {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
};

/* Takes "IPV4:PORT" and "[IPV6]:PORT", and fails with -EUSAGE. It looks up no names. */
int address_parse(const char *text, union address *address);

/* Returns a listening socket, or a negative errno. @text is for the message. */
int listener_open(const union address *address, const char *text);
