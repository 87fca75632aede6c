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
