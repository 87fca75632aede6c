# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
#   make                      build build/kvmstat-bpf; V=1 shows the commands
#   make ARCH=NAME            cross-build build/NAME/kvmstat-bpf; SYSROOT has its libraries
#   make WITHOUT="serve top"  leave out commands, and the libraries that only they need
#   make ZYDIS=               leave out the disassembler
#
# packaging/packaging.mk has install, static, dist, deb and rpm. tests/*.mk have the rest.

VERSION := 0.1.0
RELEASE_DATE := 2026-12-25

CFLAGS ?= -O2 -g
CLANG ?= clang
PKG_CONFIG ?= pkg-config
# Debian keeps it outside a user's PATH.
BPFTOOL ?= $(shell PATH="$$PATH:/usr/sbin:/sbin"; command -v bpftool || echo bpftool)

include arch/arches.mk
ARCHES := $(patsubst arch/%/keys.h,%,$(wildcard arch/*/keys.h))
cpu_of = $(firstword $(subst -, ,$(shell $(1) -dumpmachine 2>/dev/null || uname -m)))
NATIVE_CPU := $(call cpu_of,$(CC))
NATIVE_ARCH := $(strip $(foreach a,$(ARCHES),$(if $(filter $(GNU_CPU_$a),$(NATIVE_CPU)),$a)))
ARCH := $(or $(NATIVE_ARCH),$(NATIVE_CPU))
ifeq ($(filter $(ARCH),$(ARCHES)),)
$(error there is no architecture '$(ARCH)'; set ARCH to one of: $(ARCHES))
endif

ifneq ($(ARCH),$(NATIVE_ARCH))
TRIPLET := $(firstword $(GNU_CPU_$(ARCH)))-linux-gnu
CC := $(TRIPLET)-gcc
BUILD ?= build/$(ARCH)
PKG_CONFIG := PKG_CONFIG_SYSROOT_DIR=$(SYSROOT) \
	PKG_CONFIG_LIBDIR=$(SYSROOT)/usr/lib/$(TRIPLET)/pkgconfig $(PKG_CONFIG)
endif
BUILD ?= build

# Each folder in src/commands is a command.
include src/commands/commands.mk
ALL_COMMANDS := $(sort $(notdir $(patsubst %/,%,$(dir $(wildcard src/commands/*/*.c)))))
OPTIONAL_COMMANDS := $(filter-out live,$(ALL_COMMANDS))
ifneq ($(filter-out $(OPTIONAL_COMMANDS),$(WITHOUT)),)
$(error cannot leave out '$(filter-out $(OPTIONAL_COMMANDS),$(WITHOUT))'; \
	set WITHOUT to some of: $(OPTIONAL_COMMANDS))
endif
COMMANDS := $(filter-out $(WITHOUT),$(ALL_COMMANDS))
CORE_FOLDERS := base cli collector commands host model output session
FOLDERS := $(CORE_FOLDERS) $(foreach c,$(COMMANDS),commands/$c $(FOLDERS_$c))
CORE_LIBRARIES := libbpf libtraceevent jansson libcap libelf
LIBRARIES := $(CORE_LIBRARIES) $(sort $(foreach c,$(COMMANDS),$(LIBRARIES_$c)))

# Zydis names the instructions that x86 emulates. It is used if it is there; it has no .pc file.
ZYDIS ?= $(if $(filter x86,$(ARCH)),$(findstring /libZydis,$(shell $(CC) -print-file-name=libZydis.so)))

# Expanded late, so that "make setup all" sees what the first goal has installed.
library_cflags = $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(1)))
WARNINGS = -Wall -Wextra -Wno-unused-parameter -Wshadow $(if $(WERROR),-Werror)
OWN_CFLAGS = -std=gnu11 -D_GNU_SOURCE -DVERSION='"$(VERSION)"' -DARCH_NAME='"$(ARCH)"' \
	-DNAMED_COMMANDS='$(foreach c,$(filter-out live,$(COMMANDS)),COMMAND($c))' \
	-DOMITTED_COMMANDS='$(WITHOUT:%="%",)' $(if $(ZYDIS),-DHAVE_ZYDIS) \
	-I. -isystem $(BUILD)/skeletons $(WARNINGS) -Wmissing-prototypes \
	$(call library_cflags,$(LIBRARIES))
OWN_LDLIBS = $(shell $(PKG_CONFIG) --libs $(LIBRARIES)) $(if $(ZYDIS),-lZydis) -lm
# The BPF target has no system headers of its own; <linux/bpf.h> needs the host's <asm/types.h>.
BPF_CFLAGS = -target $(or $(BPF_TARGET_$(ARCH)),bpfel) -mcpu=v3 -std=gnu11 -O2 -g -I. $(WARNINGS) $(BPF_CPPFLAGS) \
	-fdebug-prefix-map=$(CURDIR)=. -idirafter /usr/include/$(shell cc -print-multiarch) \
	-DARCH_TYPES='"vmlinux-headers/$(ARCH).h"' -DARCH_READER='"arch/$(ARCH)/reader.bpf.h"' \
	-DARCH_KEYS='"arch/$(ARCH)/keys.h"' -DARCH_CANCELS_ENTRIES=$(or $(CANCELS_ENTRIES_$(ARCH)),0) \
	$(call library_cflags,libbpf)

SOURCES := $(sort $(wildcard arch/*.c arch/*/*.c src/*.c $(FOLDERS:%=src/%/*.c)) \
	$(foreach c,$(COMMANDS),$(SOURCES_$c)))
SOURCES += $(if $(filter decode,$(FOLDERS)),,src/without/decoding.c)
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)
ATTACH_MODES := raw classic
BPF_OBJECTS := $(ATTACH_MODES) counters $(ATTACH_MODES:%=extended/%)
PLAIN_SKELETONS := $(patsubst %,$(BUILD)/skeletons/%.skel.h,$(ATTACH_MODES) counters)
EXTENDED_SKELETONS := $(ATTACH_MODES:%=$(BUILD)/skeletons/%_extended.skel.h)
SKELETONS := $(PLAIN_SKELETONS) $(EXTENDED_SKELETONS)
TOOL := $(BUILD)/kvmstat-bpf

ifeq ($(V),1)
step = @mkdir -p $(@D)
else
step = @mkdir -p $(@D) && printf '  %-8s %s\n' $(1) $@
Q := @
MAKEFLAGS += --no-print-directory
endif

# $(call need,TEST,PACKAGE[,OTHER_CURE])
need = $(1) >/dev/null 2>&1 || { echo "$(2) is missing; see docs/how-to/install.md$(3)" >&2; exit 1; }
# Debian's name for the package of a library.
PACKAGE_ncursesw := libncurses-dev
PACKAGE_libevent_core := libevent-dev
PACKAGE_libevent_extra := libevent-dev
PACKAGE_zlib := zlib1g-dev
package = $(or $(PACKAGE_$(1)),lib$(1:lib%=%)-dev)
# $(call need_libraries,LIBRARIES[,OTHER_CURE])
need_libraries = $(foreach l,$(1),$(call need,$(PKG_CONFIG) --exists $l,$(call package,$l),$(2));)
leave_out = , or leave '$(1)' out with WITHOUT='$(strip $(WITHOUT) $(1))'

.DELETE_ON_ERROR:
.SECONDARY:
.PHONY: all clean build-dependencies

all: $(TOOL)

build-dependencies:
	@$(call need,$(CC) --version,$(CC))
	@$(call need,$(CLANG) --version,clang)
	@$(call need,$(BPFTOOL) version,bpftool)
	@$(call need,$(PKG_CONFIG) --version,pkg-config)
	@$(call need,$(PKG_CONFIG) --atleast-version=1.0 libbpf,libbpf-dev 1.0 or newer)
	@$(call need_libraries,$(CORE_LIBRARIES))
	@$(foreach c,$(COMMANDS),$(call need_libraries,$(LIBRARIES_$c),$(call leave_out,$c)))

# Every object depends on this record, which is rewritten only when the commands change.
COMMAND_RECORD := $(BUILD)/commands
ifneq ($(file <$(COMMAND_RECORD)),$(COMMANDS)$(ZYDIS))
.PHONY: $(COMMAND_RECORD)
endif
$(COMMAND_RECORD):
	@mkdir -p $(@D) && echo '$(COMMANDS)$(ZYDIS)' >$@

$(TOOL): $(OBJECTS)
	$(call step,LINK)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(OWN_LDLIBS) $(LDLIBS)

$(BUILD)/%.o: %.c Makefile $(COMMAND_RECORD) | build-dependencies $(SKELETONS)
	$(call step,CC)
	$(Q)$(CC) $(OWN_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MD -MP -c -o $@ $<

$(BUILD)/%.bpf.o: %.bpf.c Makefile | build-dependencies
	$(call step,BPF)
	$(Q)$(CLANG) $(BPF_CFLAGS) -MD -MP -c -o $@ $<

# Linking drops the DWARF and keeps the BTF. The skeleton is bpftool's code, not ours to lint.
define make_skeleton
	$(call step,SKELETON)
	$(Q)$(BPFTOOL) gen object $(<:.o=.linked.o) $<
	$(Q)$(BPFTOOL) gen skeleton $(<:.o=.linked.o) name $(@F:.skel.h=_bpf) >$@
	$(Q)sed -i -e '1i /* NOLINTBEGIN */' -e '$$a /* NOLINTEND */' $@
endef

$(PLAIN_SKELETONS): $(BUILD)/skeletons/%.skel.h: $(BUILD)/bpf/%.bpf.o
	$(make_skeleton)

$(EXTENDED_SKELETONS): $(BUILD)/skeletons/%_extended.skel.h: $(BUILD)/bpf/extended/%.bpf.o
	$(make_skeleton)

clean:
	rm -rf $(BUILD)

include packaging/packaging.mk
include $(sort $(wildcard tests/*.mk))

-include $(OBJECTS:.o=.d) $(BPF_OBJECTS:%=$(BUILD)/bpf/%.bpf.d)
