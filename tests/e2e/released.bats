#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# The flags and the reports of the last release still hold. serve-events.bats has its metrics.

load support
load files
load released

export TZ=UTC

# Prints "-p --pid VALUE" and the like for each option in the help on stdin.
options_in_help() {
	sed -nE 's/^ {2}(-.,| {3}) (--[a-z-]+)( [A-Z][^ ]*| vm\|vcpu)?( .*)?$/\1 \2\3/p' |
		awk '{ print ($1 ~ /,$/ ? substr($1, 1, 2) " " $2 : $1) ($NF ~ /^--/ ? "" : " VALUE") }'
}

# assert_reports NAME ARG...: in every format.
assert_reports() {
	local format

	for format in text json csv folded; do
		kvmstat-bpf "${@:2}" --format $format >"$1.$format"
		assert_as_released "$1.$format"
	done
}

@test "each command takes the flags that it took" {
	for command in '' check diff list profile record report serve top trace; do
		kvmstat-bpf ${command:+"$command"} --help | options_in_help | sed "s/^/${command:-live} /"
	done >flags.list
	assert_as_released flags.list
}

@test "perf's files give the reports that they gave" {
	assert_reports x86-amd report "$DATA/x86-amd-6.1.data" --event vmexit,mmio,ioport,msr --names
	assert_reports x86-intel report "$DATA/x86-intel-6.1.data" --by vcpu --percentiles --histogram
	assert_reports arm64 report "$DATA/arm64-6.1.data" --by vm
	assert_reports ppc64le report "$DATA/ppc64le-6.1.data" --event vmexit,hcall -k max
	assert_reports riscv64 report "$DATA/riscv64-6.12.data"
}

@test "so do the forged ones" {
	for arch in s390x loongarch64; do
		"$BUILD/forge" <"$DATA/$arch.script" >$arch.data
		assert_reports $arch report $arch.data
	done
}

tooltips() {
	grep -o '<title>.* samples</title>' "$1" | sort
}

@test "a recording gives the reports and the heat maps that it gave" {
	assert_reports recording report "$DATA/version-1.kvmstat" --by vm --breakdown --names
	assert_reports intervals report "$DATA/version-1.kvmstat" --event vmexit -i 500ms --no-idle
	kvmstat-bpf report "$DATA/version-1.kvmstat" --heatmap >heatmap.text
	assert_as_released heatmap.text
	kvmstat-bpf report "$DATA/version-1.kvmstat" --heatmap --svg >heatmap.svg
	# A picture is for people. Its cells say what they said, wherever they are drawn.
	diff <(tooltips "$DATA/released/heatmap.svg") <(tooltips heatmap.svg)
}

@test "diff and perf's dialect print what they printed" {
	cp "$DATA/version-1.kvmstat" before
	cp "$DATA/x86-amd-6.1.data" after
	for format in text json csv; do
		# The release left out how long a VM was paused, so a throttled VM seemed to improve.
		kvmstat-bpf diff before after --event vmexit --format $format |
			grep -v '^Paused in A: ' >diff.$format
		assert_as_released diff.$format
	done
	kvmstat-bpf -i after stat report --event ioport -k time >stat.text 2>&1
	assert_as_released stat.text
}

@test "the comparison lets a member or a last column be added, and nothing else" {
	# shellcheck disable=SC2034 # It is for released.bash.
	released=$PWD/released
	mkdir released
	unset WRITE_RELEASED
	echo '{"a":[{"b":1,"c":null}]}' >released/t.json
	printf 'a,b\n1,2\n' >released/t.csv
	printf 'a\nb\n' >released/t.list

	holds() { printf '%b' "$2" >"$1" && assert_as_released "$1"; }
	holds t.json '{"z":0,"a":[{"b":1,"c":null,"d":2}]}'
	holds t.csv 'a,b,c\n1,2,3\n'
	holds t.list 'a\nc\nb\n'
	run ! holds t.json '{"a":[{"b":2,"c":null}]}'
	run ! holds t.json '{"a":[{"b":1}]}'
	run ! holds t.json '{"a":[{"b":1,"c":null},{}]}'
	run ! holds t.csv 'a,b\n1,23\n'
	run ! holds t.csv 'a,b\n'
	run ! holds t.list 'a\n'
}
