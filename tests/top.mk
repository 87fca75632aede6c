# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
#   make bench-top      CPU time and memory of "top", on a host of 4,096 vCPUs

.PHONY: bench-top
bench-top: $(BUILD)/bench-top
	@$<

$(BUILD)/bench-top: $(BUILD)/tests/bench/top.o $(filter-out %/main.o,$(OBJECTS))
	$(call step,LINK)
	$(Q)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(OWN_LDLIBS)
