#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# Rotated recordings: finding a window in their parts, cutting it out, and comparing two.

load support
load files

export TZ=UTC

# The parts that the tool opens for these arguments.
opened() {
	strace -f -e trace=openat -o calls "$BUILD/kvmstat-bpf" report "$@" >/dev/null
	grep -o 'exits\.[0-9]*' calls | sort -u
}

@test "a folder, and the name that -o was given, stand for the numbered parts" {
	recording h1 0x1 1 36 16:00:00 | rotate
	echo notes >log/README
	cp log/exits.000001 log/exits.1
	for operand in log log/ log/exits; do
		assert_equal "$(reports $operand)$(<errors)" '[[180,3600]]'
	done
	assert_equal "$(cd log && reports exits)" '[[180,3600]]'
	try absent report log/exit
	assert_contains absent.err 'there is no file log/exit'
	rm log/exits.0*
	try empty report log
	assert_contains empty.err 'log is a folder with no numbered parts'
}

@test "a window opens few of the parts that it does not need" {
	recording h1 0x1 1 1536 10:00:00 | rotate
	assert_equal "$(reports log --from 11:00:30 --for 2m)" '[[120,2400]]'
	assert_equal "$(reports log --from 1h --to 61m -i 30)" '[[30,600],[30,600]]'
	opened log --from 11:00:30 --for 2m >some
	assert_contains some exits.0000{61,62,63}
	(($(wc -l <some) <= 16))
	assert_equal "$(opened log | wc -l)" 128
	try outside report log --from '2026-06-02 00:00'
	assert_contains outside.err 'from 2026-06-01 10:00:00 to 2026-06-01 12:08:00, so widen them'
}

@test "any window of a folder is that of its files, whatever the recorder and the clock did" {
	{
		recording h1 0x1 1 100 10:00:00
		recording h1 0x1 101 50 10:05:00 # the clock was set back
		recording h1 0x1 151 55 10:30:00 # and forward
		recording h1 0x2 1 90 10:40:00   # the recorder was restarted
	} | rotate
	rm log/exits.000004
	RANDOM=1
	for _ in {1..25}; do
		window=(--from $((RANDOM % 2850))s --for $((1 + RANDOM % 600)) -i 2m)
		assert_equal "${window[*]} $(reports log "${window[@]}")" \
			"${window[*]} $(reports log/* "${window[@]}")"
	done
	assert_equal "$(reports log --from 10:06 --for 1m)" '[[120,2400]]'
}

@test "a damaged or empty part in the window is reported, and the rest is found" {
	recording h1 0x1 1 120 10:00:00 | rotate
	printf 'garbage!' | dd of=log/exits.000005 bs=1 seek=40 conv=notrunc status=none
	: >log/exits.000011
	assert_equal "$(reports log --from 10:03 --for 3m)" '[[120,2400]]'
	assert_contains errors 'exits.000005 is damaged' 'exits.000011 is empty'
}

@test "-10m and yesterday count from now" {
	recording h1 0x1 1 72 00:00:00 3600 |
		jq -c --argjson by $(($(date +%s) - $(date -d 2026-06-04 +%s))) \
			'if .time then .time |= (fromdate + $by | todate) else . end' | rotate
	assert_equal "$(reports log --from -3h)" '[[10800,300]]'
	assert_equal "$(reports log --from -2d --to -1d)" '[[86400,2400]]'
	assert_equal "$(reports log --from 'yesterday 03:00' --for 2h)" '[[7200,200]]'
	try late report log --from now
	assert_contains late.err 'no interval has its middle between'
}

@test "report -o cuts out a window that reports as the window did" {
	recording h1 0x1 1 60 10:00:00 | rotate
	try cut report log --from 10:01:30 --for 1m -o ticket
	assert_equal "$(<cut.status) $(<cut.out)$(<cut.err)" '0 Copied 12 interval(s) to ticket.'
	diff <(kvmstat-bpf report log --from 10:01:30 --for 1m -i 5 --by vcpu --histogram) \
		<(kvmstat-bpf report ticket -i 5 --by vcpu --histogram)
	try again report log -o ticket
	assert_contains again.err 'ticket exists' --force
	assert_equal "$(kvmstat-bpf report log -o - | reports -)" '[[300,6000]]'
}

@test "a copy keeps all that 'why' and --counters need, and only the VM that is chosen" {
	kvmstat-bpf report "$DATA/why.kvmstat" -o all
	for command in why 'report --counters --by vcpu' 'report --breakdown --names --by vcpu'; do
		# shellcheck disable=SC2086 # It has several words.
		diff <(kvmstat-bpf $command "$DATA/why.kvmstat") <(kvmstat-bpf $command all)
	done
	kvmstat-bpf report "$DATA/version-1.kvmstat" --vm web -o one
	assert_equal "$(zstdcat one | query /dev/stdin 'map(.vm // empty) | unique')" '["web"]'
	kvmstat-bpf report one | grep 'Analyze events for VM(s) web, all VCPUs'
}

@test "a copy that fails leaves no file" {
	try perf report "$DATA/x86-amd-6.1.data" -o copy
	assert_contains perf.err 'cuts only recordings'
	try typo report "$DATA/version-1.kvmstat" --reason cpuidd -o copy
	try html report "$DATA/version-1.kvmstat" --html -o copy
	assert_equal "$(cat {perf,typo,html}.status | xargs)" '1 2 2'
	[[ ! -e copy ]]
}

@test "diff compares two windows of one recording" {
	{
		recording h1 0x1 1 24 10:00:00
		recording h1 0x1 25 12 10:02:00 |
			jq -c 'if .samples then .samples = 300 | .counts = [300] | .total_ns *= 3 else . end'
	} | rotate
	sides='.[0] | [.a.duration_ns / 1e9, .b.duration_ns / 1e9, .rows[0].rate_change_percent]'
	try split diff log --from-b 10:02 --format json
	assert_query split.out "$sides" '[120,60,200]'
	try equal diff log --from 10:02:30 --from-b 10:00 --for 30s --format json
	assert_query equal.out "$sides" '[30,30,-66.667]'
	try text diff log --to 10:01 --from-b 10:01:30 --to-b 10:02:30
	assert_contains text.out 'A: log from 2026-06-01 10:00:00, over 60.0s' \
		'B: log from 2026-06-01 10:01:30, over 60.0s' '+100.0%'
	try vms diff log --from-b 10:02 --vm web --vm db
	assert_contains vms.err 'each window sums both VMs'
	try pipe diff <(cat log/*) --from-b 10:02
	assert_contains pipe.err 'save it to a file'
}

@test "--fail-lost passes when a quota is removed, and fails when it is set" {
	run -1 kvmstat-bpf diff "$DATA"/{quota,healthy}.kvmstat --fail-above 20
	run -0 kvmstat-bpf diff "$DATA"/{quota,healthy}.kvmstat --fail-lost 0
	# The recordings have the vCPU in the guest for 26.7% and 84.0% of the time, and never idle.
	try set diff "$DATA"/{healthy,quota}.kvmstat --fail-lost 55
	assert_contains set.err 'lose 16.0% of their time in A, and 72.0% in B' 'over the limit of 55%'
	assert_equal "$(<set.status)" 1
	run -0 kvmstat-bpf diff "$DATA"/{healthy,quota}.kvmstat --fail-lost 57
	run -1 kvmstat-bpf diff "$DATA"/{healthy,auto-converge}.kvmstat --fail-lost 57
}

@test "--fail-lost takes the time budget where both sides have one" {
	try vms diff "$DATA/why.kvmstat" --vm db-1 --vm web-1 --fail-lost 10 --event vmexit --format json
	mapfile -t lost < <(jq '.a, .b | .budget |
		100 - 100 * (.guest_ns + .idle_ns + .polling_ns + .unknown_ns) / .watched_ns' vms.out)
	assert_contains vms.err "$(printf 'lose %.1f%% of their time in A, and %.1f%% in B' "${lost[@]}")"
	assert_equal "$(<vms.status)" 1
}
