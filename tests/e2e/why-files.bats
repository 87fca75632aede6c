#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# "why" on files, on the build machine.

load support
load files

@test "a recording of its own gives the cause, the culprit and the evidence" {
	try why why "$DATA/why.kvmstat" --format json
	assert_query why.out '.[0] | [.unchecked, (.findings | map([.vm, .cause]))]' \
		'[[],[["web-1","cpu_quota"],["db-1","cpu_contention"],["web-1","emulated_device"]]]'
	assert_query why.out '.[0].findings | [(.[0].evidence | test("cpu.max 40000 100000")), .[1].culprits[0].name]' \
		'[true,"gzip"]'
	try one why "$DATA/why.kvmstat" --format json --vm web-1 --above 50
	assert_query one.out '.[0] | [(.vms | map(.vm)), (.findings | map(.cause))]' '[["web-1"],["cpu_quota"]]'
}

@test "an older recording is judged as far as it allows, and within --from and --to" {
	try healthy why "$DATA/healthy.kvmstat"
	assert_contains healthy.out 'No finding in what could be checked.' 'Not checked' 'slow virtual disk'
	try stopped why "$DATA/auto-converge.kvmstat" --format json
	assert_query stopped.out '.[0].findings | map([.cause, (.lost_ns_per_second | near(0.94e9))])' \
		'[["paused",true]]'
	try part why "$DATA/version-1.kvmstat" --format json --from 0 --to 500ms
	assert_query part.out '.[0].duration_ns | below(7e8)' true
	assert_equal "$(cat ./*.status | xargs)" '0 0 0'
}

@test "a file of perf's is judged by all the events that it has, on every architecture" {
	for file in "$DATA"/{x86,arm64,riscv64,ppc64le}-*.data; do
		try perf why "$file"
		assert_equal "$(<perf.status) $(awk 'length > 80' perf.out)" '0 '
		assert_contains perf.out "which perf's files do not show"
	done
	try intel why "$DATA/x86-intel-6.1.data" --format json
	assert_query intel.out '.[0].findings[0] | [.cause, .likely, (.evidence | test("0x10:POUT"))]' \
		'["emulated_device",true,true]'
}

@test "wrong usage is refused, with the cure" {
	for percent in 0 101 -5 1e1 nan '' 5x ' 5'; do
		try usage why --above "$percent"
		assert_refused usage 2 "--above: '$percent' is not a percentage"
	done
	try usage why --format csv
	assert_refused usage 2 'use text or json'
	try usage why --from 5
	assert_refused usage 2 '--from and --to are for files'
	try usage why -o new "$DATA/healthy.kvmstat"
	assert_refused usage 2 'name no file'
}
