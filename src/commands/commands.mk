# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# What a command needs beyond its own folder and the core. The build has it only with that command.
#
#   FOLDERS_name     further folders in src
#   LIBRARIES_name   libraries, by their names for pkg-config
#   SOURCES_name     further source files

READING_FILES := playback files files/perf files/recording decode/symbols

FOLDERS_diff := $(READING_FILES)
LIBRARIES_diff := libzstd
FOLDERS_profile := decode/symbols
FOLDERS_record := record decode/symbols
LIBRARIES_record := libzstd
FOLDERS_report := $(READING_FILES)
LIBRARIES_report := libzstd
FOLDERS_serve := decode/symbols
LIBRARIES_serve := libmicrohttpd
FOLDERS_top := decode/symbols
LIBRARIES_top := ncursesw
FOLDERS_trace := decode/symbols

# KVM's headers describe only the build's own architecture.
SOURCES_check := $(firstword $(wildcard src/commands/check/guests/$(ARCH).c) \
	src/commands/check/guests/none.c)
