# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
#   make setup          install what the build, the lab and the linters need (Debian)
#   make demo           watch a Linux guest boot, in the lab
#   make check          unit tests and tests on files, with no emulator
#   make test           those, and real KVM on AMD and arm64
#   make test-kernels   the lab's tests on every x86 machine and kernel
#   make test-arches    the same on the other architectures, cross-built
#   make test-stress    many short VMs, held-up readers and counters that wrap, on four CPUs
#   make test-incidents "why" on each cause that the lab can stage, and on healthy guests
#   make bench          instructions added to one exit; takes KERNEL=newest and MACHINE=amd-bochs
#   make bench-cpu      nanoseconds for the pairing, on this machine's CPU
#   make bench-host     CPU time and memory for a report, on hosts of several sizes
#   make bench-serve    CPU time for a scrape, and memory over 10,000 of them
#   make lint           formatter, linters, the folders' dependencies, and the compiler's checks
#   make format

KERNEL ?= 6.1
FOREIGN_ARCHES := $(filter-out $(ARCH),$(ARCHES))
CLANG_FORMAT ?= clang-format
CLANG_TIDY ?= clang-tidy

SANITIZED := $(BUILD)/sanitized
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all
# The tests of a command that can be left out start with its name.
UNIT_SOURCES := $(filter-out $(foreach c,$(WITHOUT),tests/unit/$c_%),$(sort $(wildcard tests/unit/*_test.c)))
UNIT_TESTS := $(UNIT_SOURCES:%.c=$(BUILD)/%)
BENCH_SKELETONS := $(BUILD)/skeletons/floor.skel.h $(BUILD)/skeletons/pair.skel.h
PRODUCT_OBJECTS := $(filter-out %/main.o,$(OBJECTS))
# Only the architectures whose KVM runs under emulation have a guest.
GUEST_SOURCE := $(wildcard tests/lab/guest/$(ARCH).c)
LAB_TOOLS := $(BUILD)/replay $(BUILD)/outrank $(BUILD)/poke $(BUILD)/kernel-names

TREE = $(shell find .ci arch bpf packaging/manual/*.c src tests vmlinux-headers -type f | sort)
C_FILES = $(filter %.c %.h,$(TREE))
BPF_SOURCES = $(filter %.bpf.c,$(TREE))
# The sources that only architecture $(1) can compile.
sources_only_of = $(wildcard tests/lab/guest/$(1).c src/commands/check/guests/$(1).c)
HOST_SOURCES = $(filter-out %.bpf.c $(foreach a,$(FOREIGN_ARCHES),$(call sources_only_of,$a)),\
	$(filter %.c,$(TREE)))
SCRIPTS = $(shell grep -lE '^#(!| shellcheck shell=)' $(TREE))

.PHONY: setup demo check test test-kernels test-arches test-stress test-incidents test-browser
.PHONY: bench bench-cpu lint format
.PHONY: unit-programs check-programs test-programs lab-programs

setup:
	@tests/setup

demo: $(TOOL)
	@tests/lab/demo $(BUILD)

check: check-programs
	@tests/run $(BUILD) check

test: test-programs cross-programs/arm64
	@tests/run $(BUILD) check quick

test-kernels: test-programs
	@tests/run $(BUILD) kernels

test-arches: check-programs
	@tests/setup all
	+$(Q)$(MAKE) $(addprefix cross-programs/,$(FOREIGN_ARCHES))
	@tests/run $(BUILD) arches

test-browser: check-programs
	@tests/setup browser
	@tests/run $(BUILD) browser

test-stress: test-programs
	@tests/run $(BUILD) stress

test-incidents: test-programs
	@tests/run $(BUILD) incidents

bench: $(TOOL) $(BUILD)/guest $(BUILD)/with-floor
	@tests/bench/run $(BUILD) $(KERNEL) $(MACHINE)

bench-cpu: $(BUILD)/pair
	@$<

# The second build has vCPUs that collide in their slots, reasons that collide in a slot, and
# serials that wrap.
lab-programs: $(TOOL) $(LAB_TOOLS) $(if $(GUEST_SOURCE),$(BUILD)/guest)
	$(Q)$(MAKE) BUILD=$(BUILD)/crowded \
		BPF_CPPFLAGS="-DHOME_BITS=1 -DRECENT_PLACE_BITS=1 -DGENERATION_BITS=4" all

test-programs: check-programs lab-programs $(BUILD)/sabotage.so $(BUILD)/dirty-pages

check-programs: $(TOOL)
	$(Q)$(MAKE) BUILD=$(SANITIZED) CFLAGS="-O1 -g $(SANITIZE)" all unit-programs

cross-programs/%:
	+$(Q)tests/lab/cross-make $* BUILD=$(BUILD)/$* lab-programs \
		$(if $(filter bpfeb,$(BPF_TARGET_$*)),unit-programs)

unit-programs: $(UNIT_TESTS)

$(BUILD)/tests/unit/%_test: $(BUILD)/tests/unit/%_test.o $(BUILD)/tests/unit/support.o \
			    $(PRODUCT_OBJECTS)
	$(call step,LINK)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(OWN_LDLIBS) -lcmocka

# These define some of the product's functions anew: see tests/unit/fake_programs.h.
$(BUILD)/tests/unit/collector_test $(BUILD)/tests/unit/session_test: private OWN_LDLIBS += -Wl,-z,muldefs

$(LAB_TOOLS): $(BUILD)/%: $(BUILD)/tests/lab/%.o $(PRODUCT_OBJECTS)
	$(call step,LINK)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(OWN_LDLIBS)

$(BUILD)/guest: $(patsubst %,$(BUILD)/tests/lab/guest/%.o,\
		main calls counters monitor pager plan vcpu vm $(ARCH))
	$(call step,LINK)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -pthread -o $@ $^

$(BUILD)/tests/bench/with-floor.o $(BUILD)/tests/bench/pair.o: $(BENCH_SKELETONS)
$(BUILD)/with-floor $(BUILD)/pair: $(BUILD)/%: $(BUILD)/tests/bench/%.o
	$(call step,LINK)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(OWN_LDLIBS)

$(BENCH_SKELETONS): $(BUILD)/skeletons/%.skel.h: $(BUILD)/tests/bench/%.bpf.o
	$(make_skeleton)

$(BUILD)/sabotage.so: tests/lab/sabotage.c
	$(call step,CC)
	$(Q)$(CC) $(OWN_CFLAGS) $(CFLAGS) -shared -fPIC -o $@ $<

# It runs in a guest that has no libraries.
$(BUILD)/dirty-pages: tests/lab/dirty-pages.c
	$(call step,CC)
	$(Q)$(CC) $(WARNINGS) $(CFLAGS) -static -o $@ $<

lint: $(SKELETONS) $(BENCH_SKELETONS)
	$(Q)$(CLANG_FORMAT) --dry-run --Werror $(C_FILES)
	$(Q)tests/lint/check-includes
	$(Q)shellcheck --external-sources $(SCRIPTS)
	$(Q)$(MAKE) BUILD=$(BUILD)/analyzed CC=gcc CFLAGS="-O2 -fanalyzer" WERROR=1 all
	$(Q)$(MAKE) $(addprefix tidy/,$(HOST_SOURCES) $(BPF_SOURCES)) \
		$(addprefix tidy-arch/,$(FOREIGN_ARCHES))

# What only another architecture's build compiles. This machine's libraries will do for that.
tidy-arch/%:
	+$(Q)$(MAKE) ARCH=$* PKG_CONFIG=$(PKG_CONFIG) \
		$(ATTACH_MODES:%=tidy/bpf/extended/%.bpf.c) \
		$(addprefix tidy/,$(call sources_only_of,$*))

tidy/%.bpf.c:
	@printf '  %-8s %s\n' TIDY $*.bpf.c
	$(Q)$(CLANG_TIDY) --quiet $*.bpf.c -- $(BPF_CFLAGS) -fno-caret-diagnostics

tidy/%.c:
	@printf '  %-8s %s\n' TIDY $*.c
	$(Q)$(CLANG_TIDY) --quiet $*.c -- $(OWN_CFLAGS) $(TRIPLET:%=--target=%) -fno-caret-diagnostics

format:
	$(Q)$(CLANG_FORMAT) -i $(C_FILES)

# What a report and a scrape cost in CPU time and memory. They create BPF maps, so they need root.
.PHONY: bench-host bench-serve
bench-host bench-serve: %: $(BUILD)/%
	@$<

$(BUILD)/bench-host $(BUILD)/bench-serve: $(BUILD)/bench-%: $(BUILD)/tests/bench/%.o \
		$(BUILD)/tests/bench/fake_host.o \
		$(filter-out $(ATTACH_MODES:%=$(BUILD)/src/collector/attach_%.o),$(PRODUCT_OBJECTS))
	$(call step,LINK)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(OWN_LDLIBS)

-include $(wildcard $(BUILD)/tests/*/*.d $(BUILD)/tests/*/*/*.d)
