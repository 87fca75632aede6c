# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=bash
# For tests that read files on the build machine.

export DATA=$BATS_TEST_DIRNAME/../data

kvmstat-bpf() {
	"$BUILD/sanitized/kvmstat-bpf" "$@"
}

# try NAME ARG...: keeps the tool's results in NAME.out, NAME.err and NAME.status.
try() {
	local status=0

	kvmstat-bpf "${@:2}" >"$1.out" 2>"$1.err" || status=$?
	echo $status >"$1.status"
}

# assert_same_tables FILE FILE: to the digit, whatever the width of the first column.
assert_same_tables() {
	local ours

	ours=$(sed -E 's/^ +//' "$1")
	[[ $ours == *'% )'* ]]
	assert_equal "$ours" "$(sed -E 's/^ +//' "$2")"
}

# recording HOST RUN FIRST COUNT START [STEP_S [FILTER]]: intervals with 100 exits each, numbered
# from FIRST. The first begins at START, on 1 June 2026.
recording() {
	jq -nc --arg host "$1" --arg run "$2" --argjson first "$3" --argjson count "$4" \
		--arg start "2026-06-01T$5Z" --argjson step "${6:-5}" --arg only "${7:-}" '
		range($count) |
		{type: "interval", format: "kvmstat-bpf", version: 1, run: $run, sequence: ($first + .),
		 time: (($start | fromdate) + (. + 1) * $step | todate), duration_ns: ($step * 1e9),
		 interval_ns: ($step * 1e9), state: "counting", only: {reasons: $only},
		 host: {arch: "x86", backend: "AMD SVM", hostname: $host}},
		{type: "vm", vm_id: 1, pid: 100, vm: "web"},
		{type: "event", event: "vmexit", dropped_by:
		 {rows_full: 0, vcpus_full: 0, exit_unseen: 0, entry_unseen: 0, missed: 0}},
		{type: "row", event: "vmexit", vm_id: 1, vcpu: 0, key: "0x7b", name: "io", code: 123,
		 samples: 100, total_ns: 102400, min_ns: 1024, max_ns: 1024, squares: 104857600,
		 lows_ns: [1024], counts: [100]},
		{type: "end", lines: 5}'
}

# Splits a recording into log/exits.000001 and so on, with 12 intervals in each.
rotate() {
	mkdir -p log
	split -l 60 -a 6 --numeric-suffixes=1 - log/exits.
	for part in log/exits.*; do
		zstd -q --rm "$part" && mv "$part.zst" "$part"
	done
}

# reports ARG...: the seconds and the exits of each. Its stderr goes to "errors".
reports() {
	kvmstat-bpf report --format json "$@" 2>errors |
		query /dev/stdin 'map([.duration_ns / 1e9, ([.] | total("samples"))])'
}

# on_terminal COLUMNS ARG...: what the tool prints to a terminal, without colours unless COLOUR is set.
on_terminal() {
	local command=("$BUILD/sanitized/kvmstat-bpf" "${@:2}")

	TERM=xterm NO_COLOR=$([[ ${COLOUR:-} ]] || echo 1) SHELL=bash \
		script -qec "stty columns $1 && ${command[*]@Q}" /dev/null </dev/null | tr -d '\r'
}
