# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
#   make bench-files    time and memory to read files, beside perf
#   make fuzz           libFuzzer on each reader, for FUZZ_SECONDS; or fuzz-NAME for one

FUZZ_SECONDS ?= 600
FUZZED := $(BUILD)/fuzzed
FUZZ_TARGETS := fuzz-recording fuzz-perf fuzz-symbols

.PHONY: bench-files fuzz fuzz-programs $(FUZZ_TARGETS)

check-programs: $(BUILD)/forge

$(BUILD)/forge: $(BUILD)/tests/files/forge.o
	$(call step,LINK)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(OWN_LDLIBS)

bench-files: $(TOOL) $(BUILD)/forge
	@tests/files/bench $(BUILD)

fuzz: $(FUZZ_TARGETS)

$(FUZZ_TARGETS): fuzz-%: fuzz-programs $(BUILD)/forge
	@tests/files/fuzz $(BUILD) $* $(FUZZ_SECONDS)

fuzz-programs:
	+$(Q)$(MAKE) BUILD=$(FUZZED) CC=$(CLANG) \
		CFLAGS="-O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all" \
		$(FUZZED)/fuzz-files $(FUZZED)/fuzz-symbols

$(BUILD)/fuzz-files $(BUILD)/fuzz-symbols: $(BUILD)/%: $(BUILD)/tests/files/%.o \
		$(filter-out %/main.o,$(OBJECTS))
	$(call step,LINK)
	$(Q)$(CC) $(CFLAGS) -fsanitize=fuzzer $(LDFLAGS) -o $@ $^ $(OWN_LDLIBS)
