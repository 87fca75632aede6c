# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=bash
# A test runs a script in the lab, then asserts on the files that the script left.

bats_require_minimum_version 1.5.0

: "${BUILD:=$BATS_TEST_DIRNAME/../../build}" "${MACHINE:=amd}" "${KERNEL:=6.1}"
lab=$BATS_TEST_DIRNAME/../lab/lab

# The guest's kinds of exit, as each machine names them.
case $MACHINE in
amd) BACKEND=kvm_amd CPUID=cpuid PIO=io MSR=msr HLT=hlt ;;
intel) BACKEND=kvm_intel CPUID=CPUID PIO=IO_INSTRUCTION MSR=MSR_READ HLT=HLT ;;
arm64) BACKEND=kvm CPUID=HVC64 PIO=DABT_LOW MSR=SYS64 HLT=WFx ;;
riscv64)
	BACKEND=kvm CPUID=SUPERVISOR_SYSCALL PIO=STORE_GUEST_PAGE_FAULT
	MSR=LOAD_GUEST_PAGE_FAULT HLT=WFI
	;;
esac
export BACKEND CPUID PIO MSR HLT

# Where the programs for that machine are.
programs=$BUILD
[[ $MACHINE == @(amd|intel) ]] || programs=$BUILD/$MACHINE

# boot ITEM...: for setup_file. See tests/lab/pack for the items.
boot() {
	export LAB=$BATS_FILE_TMPDIR/lab
	"$lab" start "$MACHINE" "$KERNEL" "$programs/kvmstat-bpf" "$programs/guest" "$@" 2>&1 |
		sed -u 's/^/# /' >&3
	return "${PIPESTATUS[0]}"
}

teardown_file() {
	[[ -z ${LAB:-} ]] || "$lab" stop
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# Bats shows this only for a test that failed.
teardown() {
	find . -maxdepth 1 -type f -size -64k -exec tail -v -n 25 {} + | cut -c 1-600
}

# Runs the script on stdin, and fails if the kernel complained meanwhile.
in_lab() {
	"$lab" run "$BATS_TEST_TMPDIR" < <(
		echo 'dmesg -c >/dev/null'
		cat
		echo "! dmesg | grep -E 'WARNING:|BUG:|Call Trace'"
	)
}

assert_equal() {
	if [[ $1 != "$2" ]]; then
		printf 'got:\n%s\nexpected:\n%s\n' "$1" "$2"
		return 1
	fi
}

# assert_contains FILE TEXT...
assert_contains() {
	local text

	for text in "${@:2}"; do
		grep -qF -- "$text" "$1" || {
			echo "$1 lacks: $text"
			return 1
		}
	done
}

# query FILE FILTER: jq over the array of a file's JSON lines, with the functions of reports.jq.
query() {
	jq -L "$BATS_TEST_DIRNAME" -cs "include \"reports\"; $2" "$1"
}

# assert_query FILE FILTER EXPECTED
assert_query() {
	assert_equal "$(query "$1" "$2")" "$3"
}

# Every exit that KVM counted for each vCPU is in that vCPU's rows, but for its last.
# assert_every_exit REPORTS GUEST_JSON
assert_every_exit() {
	assert_query "$1" 'per_vcpu | sort' "$(query "$2" 'map([.pid, .vcpu, .exits - 1]) | sort')"
	assert_query "$1" 'map(.dropped) | add' 0
}

# assert_refused NAME STATUS TEXT...: what "capture NAME" ran said only this, in one line.
assert_refused() {
	assert_equal "$(<"$1.status")" "$2"
	assert_equal "$(<"$1.out")" ""
	assert_equal "$(wc -l <"$1.err")" 1
	assert_contains "$1.err" "${@:3}"
}
