#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# As causes.bats, for a cause that needs a later kernel. Up to Linux 6.1, an AMD host has handled
# an interrupt before the exit's tracepoint fires.

load support
load incident

setup_file() {
	boot_with_qemu
}

@test "host_interrupts" {
	judge "$COMPUTES" <<-'END'
		start_guest
		taskset -ap 2 $qemu >/dev/null
		taskset -p 1 $$ >/dev/null
		# One character at a time, so that each interrupt ends before the next one comes.
		awk 'BEGIN { for (;;) { printf 1; fflush(); for (i = 0; i < 6; i++); } }' >/dev/ttyS0 &
		await sh -c 'echo 1 >/proc/irq/4/smp_affinity_list'
		# If the test fails, this shows whether the port interrupts the guest's CPU at all.
		sleep 1
		grep -e CPU -e ttyS0 /proc/interrupts >interrupts
	END
	assert_causes host_interrupts
	assert_evidence 'IRQ.4. .ttyS0.*IRQ 4 goes to CPU.s. 1[.]'
}
