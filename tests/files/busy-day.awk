# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# Prints a recording of "vms" VMs with "reasons" reasons each, whose latencies are spread widely. It
# has "count" intervals of "step" seconds from 1 June 2026 on, and must end within that month.

function print_row(vm, reason, octave, lows, counts, samples, total, n) {
	for (octave = 10; octave < 26; octave++) {
		n = 1 + int(rand() * 2 ^ (26 - octave))
		lows = lows (lows == "" ? "" : ",") 2 ^ octave
		counts = counts (counts == "" ? "" : ",") n
		samples += n
		total += n * 2 ^ octave
	}
	printf "{\"type\":\"row\",\"event\":\"vmexit\",\"vm_id\":%d,\"vcpu\":0,\"key\":\"0x%x\",", vm, reason
	printf "\"name\":\"reason_%d\",\"code\":%d,\"samples\":%d,\"total_ns\":%.0f,", reason, reason, samples, total
	printf "\"min_ns\":1024,\"max_ns\":%d,\"squares\":0,\"lows_ns\":[%s],\"counts\":[%s]}\n", 2 ^ 25, lows, counts
}

BEGIN {
	srand(7)
	for (sequence = 1; sequence <= count; sequence++) {
		t = sequence * step
		printf "{\"type\":\"interval\",\"format\":\"kvmstat-bpf\",\"version\":1,\"run\":\"0x1\",\"sequence\":%d,", sequence
		printf "\"time\":\"2026-06-%02dT%02d:%02d:%02dZ\",", 1 + t / 86400, t / 3600 % 24, t / 60 % 60, t % 60
		printf "\"duration_ns\":%.0f,\"interval_ns\":%.0f,\"state\":\"counting\",", step * 1e9, step * 1e9
		print "\"host\":{\"arch\":\"x86\",\"backend\":\"AMD SVM\",\"hostname\":\"host-1\"}}"
		print "{\"type\":\"event\",\"event\":\"vmexit\",\"dropped_by\":{\"rows_full\":0,\"vcpus_full\":0,\"exit_unseen\":0,\"entry_unseen\":0,\"missed\":0}}"
		for (vm = 1; vm <= vms; vm++) {
			printf "{\"type\":\"vm\",\"vm_id\":%d,\"pid\":%d,\"vm\":\"vm-%d\"}\n", vm, 100 + vm, vm
			for (reason = 1; reason <= reasons; reason++)
				print_row(vm, reason)
		}
		printf "{\"type\":\"end\",\"lines\":%d}\n", 3 + vms * (1 + reasons)
	}
}
