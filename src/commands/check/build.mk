# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# KVM's headers describe only the build's own architecture.
SOURCES_check := $(firstword $(wildcard src/commands/check/guests/$(ARCH).c) \
	src/commands/check/guests/none.c)
