# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=bash
# A test runs a script in the lab, then asserts on the files that the script left.

bats_require_minimum_version 1.5.0

: "${BUILD:=$BATS_TEST_DIRNAME/../../build}" "${MACHINE:=amd}" "${KERNEL:=6.1}"
lab=$BATS_TEST_DIRNAME/../lab/lab

# A machine such as arm64-vhe is booted by its full name. The tests treat it as they do arm64.
export MACHINE_VARIANT=${MACHINE_VARIANT:-$MACHINE}
MACHINE=${MACHINE%%-*}

# The guest's kinds of exit, as each machine names them.
case $MACHINE in
amd) BACKEND=kvm_amd CPUID=cpuid PIO=io MSR=msr HLT=hlt ;;
intel) BACKEND=kvm_intel CPUID=CPUID PIO=IO_INSTRUCTION MSR=MSR_READ HLT=HLT ;;
arm64) BACKEND=kvm CPUID=HVC64 PIO=DABT_LOW MSR=SYS64 HLT=WFx ;;
riscv64)
	BACKEND=kvm CPUID=SUPERVISOR_SYSCALL PIO=STORE_GUEST_PAGE_FAULT
	MSR=LOAD_GUEST_PAGE_FAULT HLT=WFI
	;;
ppc64le) BACKEND=kvm_hv CPUID=SYSCALL PIO=H_DATA_STORAGE MSR=H_FAC_UNAVAIL HLT=H_CEDE ;;
esac

# Bochs lets no interrupt end a guest's run while the guest has them off.
SPIN=spin
[[ $MACHINE != intel ]] || SPIN='--irqchip spin'

# The attach mode that the tool is to choose. These kernels have no BTF, or none for modules.
case $MACHINE-$KERNEL in
*-5.10 | ppc64le-6.1 | s390x-6.1 | loongarch64-*) ATTACH=classic ;;
*) ATTACH=raw ;;
esac
export BACKEND CPUID PIO MSR HLT SPIN ATTACH

# Where the programs for that machine are.
programs=$BUILD
[[ $MACHINE == @(amd|intel) ]] || programs=$BUILD/$MACHINE

# boot ITEM...: for setup_file. See tests/lab/pack for the items.
boot() {
	export LAB=$BATS_FILE_TMPDIR/lab
	[[ ! -e $programs/guest ]] || set -- "$programs/guest" "$@"
	"$lab" start "$MACHINE_VARIANT" "$KERNEL" "$programs"/{kvmstat-bpf,outrank} "$@" 2>&1 |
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

# only_on MACHINE...
only_on() {
	[[ " $* " == *" $MACHINE "* ]] || skip "it is for: $*"
}

# Runs the script on stdin, and fails if the kernel logged a warning or worse meanwhile.
in_lab() {
	"$lab" run "$BATS_TEST_TMPDIR" < <(
		echo 'dmesg -c >/dev/null'
		cat
		echo 'assert_quiet_kernel'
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

# Every exit that KVM counted for each vCPU is in that vCPU's rows, but for its last. Linux 5.10
# has only each VM's count.
# assert_every_exit REPORTS GUEST_JSON
assert_every_exit() {
	if [[ $(query "$2" 'all(.exits)') == true ]]; then
		assert_query "$1" 'per_vcpu | sort' "$(query "$2" 'map([.pid, .vcpu, .exits - 1]) | sort')"
	else
		assert_query "$1" 'per_vcpu | [(map(.[:2]) | sort), (map(.[2] + 1) | add)]' \
			"$(query "$2" '[(map([.pid, .vcpu]) | sort), kvm_exits]')"
	fi
	assert_query "$1" 'map(.dropped) | add' 0
}

# assert_refused NAME STATUS TEXT...: what "capture NAME" ran said only this, in one line.
assert_refused() {
	assert_equal "$(<"$1.status")" "$2"
	assert_equal "$(<"$1.out")" ""
	assert_equal "$(wc -l <"$1.err")" 1
	assert_contains "$1.err" "${@:3}"
}

# Every attach mode that this kernel has.
MODES=classic
[[ $ATTACH == classic ]] || MODES="raw classic"

raw_mode_only() {
	[[ $ATTACH == raw ]] || skip "it takes the raw mode, which this kernel lacks"
	MODES=raw
}

# in_lab_with NAME...: in_lab, with these variables and $MODES set in the script.
in_lab_with() {
	local name

	in_lab < <(
		for name in MODES "$@"; do
			echo "$name=${!name@Q}"
		done
		cat
	)
}

# assert_in_modes FILTER EXPECTED: of each mode's reports in MODE.out, which must have lost nothing.
assert_in_modes() {
	local mode

	for mode in $MODES; do
		assert_contains "$mode.err" "$mode tracepoints"
		assert_equal "$mode: $(query "$mode.out" "$1")" "$mode: $2"
		assert_query "$mode.out" 'map(.dropped) | add' 0
	done
}
