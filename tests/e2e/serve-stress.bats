#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# The exporter, under VMs and clients that come by the thousand.

load support
load serving

setup_file() {
	export LAB_PATIENCE_S=900
	boot curl
}

@test "1,000 VMs of 200 ms between two scrapes, all with one name" {
	serve_in_lab <<-'END'
		run_vms() {
			for i in $(seq 125); do
				guest -name same --loops 4 --delay 50000 cpuid pio >>guest-$1.json
			done
		}

		start_serving serve outrank kvmstat-bpf serve
		linger_guest guest-lasting -name same --loops 9 cpuid
		scrape before
		usual_pid_max=$(cat /proc/sys/kernel/pid_max)
		echo 500 >/proc/sys/kernel/pid_max
		for worker in $(seq 8); do
			run_vms $worker &
			workers="$workers $!"
		done
		wait $workers
		echo $usual_pid_max >/proc/sys/kernel/pid_max
		linger_guest guest-last -name same --loops 7 cpuid
		scrape after
		stop_tool
		cat guest-*.json >guest.json
		rm guest-*.json
	END
	assert_query guest.json '[length, (map(.pid) | unique | length < 500),
		(map(select(.elapsed_ns >= 2e8)) | length >= 1000)]' '[1002,true,true]'
	assert_well_formed before.prom after.prom
	assert_metrics after.prom '[(of("host_exits_total"), of("dropped_exits_total")) | total]' \
		"$(query guest.json '[(map(.exits - 1) | add), 0]')"
	first=$(metrics before.prom 'of("vm_info")[0].vm_id')
	assert_metrics after.prom "of(\"vm_exits_total\") | map(select(.reason == env.CPUID) | [.vm_id == $first, .value])" \
		'[[true,9],[false,7]]'
	assert_metrics after.prom 'map(.vm_id // empty) | unique | length' 2
	assert_equal "$(series_with after.prom "vm_id=$first")" "$(series_with before.prom "vm_id=$first")"
}

@test "silent and malformed clients keep out neither exits nor scrapes, and are cut off" {
	serve_in_lab <<-'END'
		sockets() { ls -l /proc/$tool/fd | grep -c socket; }
		has_sockets() { [ "$(sockets)" = "$1" ]; }

		start_serving serve outrank kvmstat-bpf serve
		for i in $(seq 100); do
			sleep 600 | nc 127.0.0.1 9868 >/dev/null 2>&1 &
		done
		await has_sockets 65
		for i in $(seq 20); do
			head -c 20000 /dev/urandom | nc 127.0.0.1 9868 >/dev/null 2>&1 || true
		done
		guest --loops 500 cpuid >guest.json
		scrape crowded
		await has_sockets 1
		stop_tool
	END
	assert_host_has_every_exit crowded.prom guest.json
}
