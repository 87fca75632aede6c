#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# "top FILE...", in tmux on the build machine.

load support
load files

export TZ=UTC LC_ALL=C.UTF-8

tmux() {
	command tmux -S "$BATS_TEST_TMPDIR/socket" -f /dev/null "$@"
}

teardown() {
	tmux kill-server || true
	tail -v screen
}

# see PATTERN: waits for a line that matches, and leaves all the lines in "screen".
see() {
	local deadline=$((SECONDS + 60))

	until tmux capture-pane -p | grep -qE -- "$1" || ((SECONDS > deadline)); do
		sleep 0.05
	done
	tmux capture-pane -p >screen
	grep -qE -- "$1" screen
}

open_top() {
	local command=("$BUILD/sanitized/kvmstat-bpf" top "$@")

	tmux set -g status off \; new-session -d -x 80 -y 24 \
		bash -c "${command[*]@Q}; echo \"top ended with \$?\"; sleep 600"
	see '^(Recorded|Newest|top ended)'
}

# after KEYS PATTERN
after() {
	local keys

	read -ra keys <<<"$1"
	tmux send-keys "${keys[@]}"
	see "$2"
}

go_to() {
	tmux send-keys t \; send-keys -l -- "$1" \; send-keys Enter
	see "$2"
}

quit() {
	after q 'top ended with 0'
	run ! grep kvmstat-bpf: screen
}

# Gives each interval of "recording" as many exits a second as its number.
numbered() {
	jq -nc 'foreach inputs as $line (0; $line.sequence // .; (5 * .) as $count | $line |
		if .samples then .samples = $count | .counts = [$count] | .total_ns = 1024 * $count else . end)'
}

@test "a file opens at its start, and each step shows that interval's own figures" {
	recording h1 0x1 1 100 10:00:00 | numbered >log
	open_top log
	grep -E '^Recorded  last 5.00s, with halts +2026-06-01 10:00:05$' screen
	assert_contains screen '1 VM on h1'
	after '[' 'This is the oldest interval'
	after '] ] ]' '^ web +100 +4 '
	after '}' '^ web +100 +64 '
	after c '^ web +100 +10400 ' # 5 * (1 + ... + 64)
	assert_contains screen 'total of 0:05:20'
	after 'r ]' '^ web +100 +645 '
	after 'c }' '^Newest .* 10:08:20$'
	after ']' 'This is the newest interval'
	after '{ ,' '^ web +100 +39 '
	quit
}

@test "a folder opens at its newest interval, and any step or time is found across gaps and runs" {
	{
		recording h1 0x1 1 1200 01:00:00
		recording h1 0x2 1201 600 20:00:00
	} | numbered | rotate
	open_top log
	see '^ web +100 +1800 '
	after 'Down { { { { { { { { { { ]' '^>web +100 +1201 '
	after '[' '^>web +100 +1200 '
	assert_contains screen '2026-06-01 02:40:00'
	after '{ { { { { { { { { {' '^>web +100 +600 '
	go_to 01:00:32 '^>web +100 +7 '
	go_to 12:00 '^>web +100 +1201 '
	go_to 0 '^>web +100 +1 '
	after '} } } } } } } } } } } } } } } } } } } } }' '^>web +100 +1261 '
	go_to now '^Newest .* 20:50:00$'
	go_to noon 'Give a time such as'
	after Escape 'q quit'
	quit
}

@test "--from and -i choose where it starts and how far it steps" {
	recording h1 0x1 1 240 10:00:00 | numbered | rotate
	open_top log --from 10:10 -i 10
	grep -E '^Recorded  last 10.0s.* 10:10:10$' screen
	after 'c r' '^ web +100 +1215 ' # 5 * (121 + 122)
	after '[' '^ web +100 +1195 '
	quit
}

@test "it follows a folder as it grows and rolls, except while it is paused or further back" {
	add() {
		recording h1 0x1 "$2" 1 "$3" | numbered | zstd >>"log/exits.00000$1"
	}

	mkdir log
	add 1 1 10:00:00
	open_top log
	after Down '^>web +100 +1 '
	add 1 2 10:00:05
	see '^>web +100 +2 '
	add 2 3 10:00:10
	rm log/exits.000001
	see '^>web +100 +3 '
	after p 'SCREEN PAUSED'
	add 2 4 10:00:15
	sleep 1.5
	see '^>web +100 +3 '
	after p '^>web +100 +4 '
	after '[' '^Recorded'
	add 2 5 10:00:20
	sleep 1.5
	see '^>web +100 +3 '
	after '}' '^>web +100 +5 '
	after 'd Enter' 'Heat map: exits in 5.00s'
	grep -E '└\?+─{4}┬$' screen
	quit
}

@test "it follows a folder that grows while it is being opened" {
	mkdir log
	for n in {10..59}; do
		recording h1 0x1 "$n" 1 "10:$n:00" | numbered | zstd >"interval.$n"
	done
	mv interval.10 log/exits.000001
	for interval in interval.*; do
		cat "$interval"
		sleep 0.01
	done >>log/exits.000001 &
	open_top log
	wait $!
	see '^ web +100 +59 '
	assert_contains screen Newest
	quit
}

@test "the total of a whole recording is its report, and Enter leads from a reason to its keys" {
	kvmstat-bpf report "$DATA/why.kvmstat" --vm web-1 --format json >report.json
	open_top "$DATA/why.kvmstat" --names
	after '} c / w e b Enter' '^>web-1'
	see '^Why: '
	after y 'Evidence: '
	after 'Escape' '^>web-1'
	after 'Enter Enter / i o Enter' 'Enter ioport'
	grep -E "^>io +$(query report.json 'samples("io")') " screen
	after Enter 'IO Port Access'
	assert_contains screen '> all vCPUs > from io'
	grep -E "^ 0x3f8:POUT +$(query report.json 'samples("0x3f8:POUT")') .* serial" screen
	after Left '^>io '
	after b Runqueue
	after d Histogram
	quit
}

@test "what a recording lacks is named" {
	recording h1 0x1 1 3 10:00:00 >log
	open_top log
	after b 'This was recorded without --breakdown'
	after e 'There is no other event here'
	after 'Enter Down Enter' "Its keys need a recording with '--event ioport'"
	assert_contains screen Histogram
	after 'a Down Enter' "This was recorded without '--event mmio'"
	after F5 'That key does nothing'
	quit
}

@test "perf's files are browsed in steps of -i" {
	kvmstat-bpf report "$DATA/x86-amd-6.1.data" --format json --event vmexit >report.json
	open_top "$DATA/x86-amd-6.1.data" --event vmexit -i 10ms
	grep -E '^Recorded  last 10.0ms.* at 10.0ms$' screen
	go_to 1h '^Newest'
	after c "^>all VMs +$(query report.json 'total("samples")') "
	quit
}

@test "a missing file, a pipe and damage each give their message and status" {
	open_top absent
	assert_contains screen 'there is no file absent' 'top ended with 1'
	tmux kill-server
	mkfifo pipe
	open_top pipe
	assert_contains screen 'takes no pipe' 'top ended with 2'
	tmux kill-server
	recording h1 0x1 1 3 10:00:00 | numbered | sed 9d >log
	open_top log
	after ']' '^ web +100 +3 '
	assert_contains screen 'is damaged'
	after q 'top ended with 1'
	assert_equal "$(grep -c 'is damaged' screen)" 1
}
