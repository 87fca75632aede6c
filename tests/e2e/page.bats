#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# "report --html" and "--svg", as text. browser.bats opens the page.

load support
load files

export TZ=UTC

# The labels of an SVG's axis that have this text-anchor.
ticks() {
	sed -n "s/.*text-anchor='$1'>\([^<]*\)<.*/\1/p" "$2" | xargs
}

@test "the page has the host, the window, and the findings and budgets of 'why'" {
	kvmstat-bpf report - --html <"$DATA/why.kvmstat" >page
	assert_contains page '<h1>KVM exits on lab</h1>' '2026-12-31 11:58:17 to 2026-12-31 11:58:22 UTC (+0000)'
	kvmstat-bpf why "$DATA/why.kvmstat" --format json >why.json
	assert_equal "$(sed -n "s/^<div class='finding'>.*<small>\(.*\)<\/small>.*/\1/p" page | xargs)" \
		"$(jq -r '.vms[].vm as $vm | .findings[] | select(.vm == $vm).cause' why.json | xargs)"
	assert_contains page "<i class='part-quota'></i>5" "<svg class='histogram'"
	run ! grep -E 'src=|url\(|@import|href=.[^#]' page
}

@test "perf's files, and files with no exits, give a page too" {
	kvmstat-bpf report "$DATA/x86-intel-6.1.data" --html >perf
	assert_contains perf "<td class='name'>CPUID<td data-value='100'>100<" "<svg class='heatmap'"
	run ! grep 1970 perf
	kvmstat-bpf report "$DATA/version-1.kvmstat" --html --vm nobody >empty
	assert_contains empty 'only VM(s) nobody' 'No exits in this interval.'
	try absent report "$DATA/version-1.kvmstat" --html --event ioport
	assert_equal "$(<absent.status)$(<absent.out)" 1
	assert_contains absent.err 'lack the event ioport'
}

@test "a day of a host with many busy VMs gives under 5 MB, and says what it left out" {
	awk -v vms=60 -v reasons=2 -v count=120 -v step=720 -f "$DATA/../files/busy-day.awk" >day
	"$BUILD/kvmstat-bpf" report day --html >page
	(($(wc -c <page) < 5000000))
	assert_contains page 'of 60 VMs have a section' '>vm-60</a>' '1d measured'
}

@test "the SVG names its VM, host, filter and zone, and keeps those as text" {
	recording '<h&1>' 0x1 1 10 16:00:00 | jq -c 'if .vm then .vm = "<b>\uffff" else . end' >odd
	TZ=CET-1CEST kvmstat-bpf report odd --svg --no-idle >svg
	assert_equal "$(xmllint --xpath 'string((//*[name() = "text"])[2])' svg)" \
		"<b>$(printf '\xef\xbf\xbd') (pid 100) on <h&1>; reasons: all but halts; times are in CEST (+0200)"
}

@test "the SVG's axes fit the data and have round ticks, and it marks pauses" {
	recording h1 0x1 1 100 16:00:17 >steady
	kvmstat-bpf report steady --svg >steady.svg
	assert_equal "$(ticks middle steady.svg)" '16:01 16:02 16:03 16:04 16:05 16:06 16:07 16:08'
	kvmstat-bpf report "$DATA/version-1.kvmstat" --svg --event vmexit >sample.svg
	assert_equal "$(ticks end sample.svg)" '5us 10us 20us 50us 100us 200us 500us 1ms 2ms 5ms 10ms'
	kvmstat-bpf report "$DATA/version-1.kvmstat" -i 500ms --event vmexit --format json >report.json
	assert_equal "$(sed -n 's/.*paused or throttled for \([0-9.]*\)ms.*/\1/p' sample.svg | xargs printf '%.0f ')" \
		"$(jq '.paused[].paused_ns / 1e6' report.json | xargs printf '%.0f ')"
	run ! grep paused steady.svg
}
