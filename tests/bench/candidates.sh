# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=dash disable=SC2154
# Runs in the lab. Each candidate watches the same loop, and fails unless it saw the exits.

loops=50000

# The pause lets the work that attaching has deferred come to an end.
run_loop="sleep 1; guest --loops $loops cpuid >guest.json"

nothing() {
	sh -c "$run_loop"
}

floor() {
	with-floor clock sh -c "$run_loop"
}

ours() {
	kvmstat-bpf -a --histogram -- sh -c "$run_loop" >report 2>log
	grep -q "CPUID  *$loops " report
}

ours_classic() {
	kvmstat-bpf -a --attach classic -- sh -c "$run_loop" >report 2>log
	grep -q "CPUID  *$loops " report
}

# The tool follows another process.
ours_excluded() {
	sleep 1000 &
	kvmstat-bpf -p $! -- sh -c "$run_loop" >report 2>log
	grep -q 'no KVM guest to measure' report
}

classic_counter() {
	with-floor count sh -c "$run_loop"
}

perf_stat() {
	perf stat -a -x, -e kvm:kvm_exit -o report sh -c "$run_loop"
	[ "$(awk -F, '/kvm_exit/ { print $1 }' report)" -ge $loops ]
}

perf_record() {
	perf kvm stat record -a sh -c "$run_loop" 2>log
	[ "$(awk -F '[( ]+' '/samples/ { print $(NF - 2) }' log)" -ge $((2 * loops)) ]
	rm perf.data.*
}

bpftrace_script() {
	bpftrace -c "/bin/sh /tmp/loop" /exits.bt >report 2>log
	[ "$(awk -F '|' '/^\[/ { sub(/.*[])] */, "", $1); sum += $1 } END { print sum }' report)" \
		-ge $loops ]
}

echo "$run_loop" >/tmp/loop
