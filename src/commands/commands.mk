# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# What a command needs beyond its own folder and the core. The build has it only with that command.
#
#   FOLDERS_name     further folders in src
#   LIBRARIES_name   libraries, by their names for pkg-config
#   SOURCES_name     further source files

DECODING := decode decode/symbols collector/ring
READING_FILES := playback files files/perf files/recording $(DECODING)

FOLDERS_counters := counters counters/kernel
FOLDERS_diff := findings $(READING_FILES)
LIBRARIES_diff := libzstd
FOLDERS_kvm := counters/kernel $(READING_FILES)
LIBRARIES_kvm := libzstd
FOLDERS_profile := $(DECODING)
FOLDERS_record := record counters/kernel $(DECODING)
LIBRARIES_record := libzstd
FOLDERS_report := $(READING_FILES) counters findings record
LIBRARIES_report := libzstd
FOLDERS_serve := record counters/kernel $(DECODING)
LIBRARIES_serve := libevent_extra libevent_core zlib libzstd
FOLDERS_top := findings $(READING_FILES)
LIBRARIES_top := ncursesw libzstd
FOLDERS_trace := $(DECODING)
FOLDERS_why := findings record counters/kernel $(READING_FILES)
LIBRARIES_why := libzstd

# KVM's headers describe only the build's own architecture.
SOURCES_check := $(firstword $(wildcard src/commands/check/guests/$(ARCH).c) \
	src/commands/check/guests/none.c)
