#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# The command line, on the build machine. Nothing here gets as far as the kernel.

load support

tool=$BUILD/sanitized/kvmstat-bpf

# assert_wrong_usage TEXT ARG...
assert_wrong_usage() {
	local status=0

	"$tool" "${@:2}" >usage.out 2>usage.err || status=$?
	echo "$status" >usage.status
	assert_refused usage 2 "$1"
}

@test "an unknown flag or command is named" {
	assert_wrong_usage "there is no option --bogus; see 'kvmstat-bpf --help'" --bogus
	assert_wrong_usage 'there is no option -z' -az
	assert_wrong_usage 'did you mean --histogram?' --hist
	assert_wrong_usage "there is no command 'sleep'; put '--' before" sleep 1
	assert_wrong_usage "'list' must come before the options" --format json list
	assert_wrong_usage "'list' does not take --interval" list -i 1
	assert_wrong_usage "'check' takes no arguments" check now
}

@test "a missing or needless value is named" {
	assert_wrong_usage '-p needs a value; give it as --pid PID' -p
	assert_wrong_usage '--for needs a value' --for
	assert_wrong_usage '--histogram takes no value' --histogram=yes
	assert_wrong_usage "nothing follows '--'" -a --
}

@test "a bad value is quoted, beside a good one" {
	for pid in abc '' 0 -1 12x ' 12' 99999999999999999999; do
		assert_wrong_usage "-p: '$pid' is not a pid; give numbers such as" -p "1,$pid"
	done
	for time in 0 -1 abc 5x 1e3 . 1.2.3 10us inf 99999999d; do
		assert_wrong_usage "-i: '$time' is not a duration" -i "$time"
	done
	for vcpus in a 3-1 1- -1 1-2-3; do
		assert_wrong_usage "--vcpu: '$vcpus' is not a vCPU id or a range" --vcpu "$vcpus"
	done
	assert_wrong_usage "--for: 'soon' is not a duration" --for soon
	assert_wrong_usage "-c: '0' is not a count" -i 1 -c 0
	assert_wrong_usage "no key 'mean'; use sample, time, total, min, max or p99" -k mean
	assert_wrong_usage "cannot group by 'pid'; use vm or vcpu" --by pid
	assert_wrong_usage "no format 'xml'; use text, json, csv or folded" --format xml
	assert_wrong_usage "--max-rows: '0' is out of range" --max-rows 0
	assert_wrong_usage '--vm: the name is empty' --vm ''
	assert_wrong_usage '--reason: a name is empty' --reason hlt,
}

@test "flags that contradict each other are refused" {
	assert_wrong_usage 'give only one of them' -a -p 1
	assert_wrong_usage '-c counts intervals; add -i' -c 3
}

@test "serve refuses what it could not honour" {
	assert_wrong_usage "--listen: 'localhost:80' is not an IP address" serve --listen localhost:80
	assert_wrong_usage '--textfile: the path is empty' serve --textfile ''
	assert_wrong_usage 'give only one of them' serve --textfile a.prom --listen 127.0.0.1:80
	assert_wrong_usage '-i is how often --textfile is written' serve -i 5
	for count in 0 6 36 384 many; do
		assert_wrong_usage "cannot be '$count'; use 12, 24, 48, 96 or 192" serve --buckets $count
	done
	assert_wrong_usage "'serve' does not take --format" serve --format json
	assert_wrong_usage "--listen belongs to a command; put 'serve' before" --listen 127.0.0.1:80
}

@test "trace refuses what it could not honour" {
	for time in -1 '' 5ns soon; do
		assert_wrong_usage "--slower-than: '$time' is not a duration" trace --slower-than "$time"
	done
	for rate in 0 -1 1.5 10000001; do
		assert_wrong_usage "--rate: '$rate' is out of range" trace --rate $rate
	done
	assert_wrong_usage "'trace' has no format 'csv'; use text or json" trace --format csv
	assert_wrong_usage "'trace' does not take --interval" trace -i 1
	assert_wrong_usage "'sleep' is no option; put '--' before" trace sleep 1
	assert_wrong_usage "--stacks belongs to a command; put 'trace' before" --stacks
}

@test "--help has examples, fits 80 columns in line, and the manual has each of its options" {
	"$tool" --help >help.out
	assert_contains help.out 'Examples:' 'kvmstat-bpf -p 4711 -i 5' '  list ' '  check '
	for command in trace record report diff profile stat; do
		"$tool" $command --help >>help.out
	done
	assert_equal "$(awk 'length > 80' help.out)" ""
	assert_equal "$(grep -E '^ +(-., )?--' help.out | grep -vE '^.{25} [^ ]|^.{22,}[A-Z]$')" ""

	mapfile -t options < <(sed -nE 's/^ +(-., )?(--[a-z-]+) .*/\2/p' help.out)
	[ "${#options[@]}" -ge 19 ]
	cat "$BATS_TEST_DIRNAME"/../../docs/{,*/}*.md >manual
	assert_contains manual "${options[@]}"
}

@test "a command's help has only its own options" {
	"$tool" list --help >help.out
	assert_contains help.out 'Usage: kvmstat-bpf list' --format
	run ! grep -e --interval help.out
}

@test "--version" {
	[[ $("$tool" --version) =~ ^kvmstat-bpf\ [0-9]+\.[0-9]+\.[0-9]+$ ]]
}
