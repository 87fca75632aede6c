# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=dash disable=SC2154
# Runs in the lab. Each candidate watches the same loop, and fails unless it saw the exits.

loops=50000

# The pause lets the work that attaching has deferred come to an end.
loop_of() {
	echo "cat /proc/uptime >attached; sleep 1; guest --loops $loops $1 >guest.json" >/tmp/loop
}

loop_of cpuid
cat /proc/uptime >started

saw_loop() {
	grep -qi "cpuid  *$loops " report
}

nothing() {
	sh /tmp/loop
}

floor() {
	with-floor clock sh /tmp/loop
}

# ours_raw ARG...
ours_raw() {
	kvmstat-bpf "$@" -a -- sh /tmp/loop >report 2>log
	grep -q 'raw tracepoints' log
}

ours() {
	ours_raw --histogram
	saw_loop
}

ours_breakdown() {
	ours_raw --breakdown
	saw_loop
}

ours_other_events() {
	ours_raw --event vmexit,mmio,ioport,msr
	saw_loop
}

ours_cpuid_event() {
	ours_raw --event vmexit,cpuid
	grep -q " 0  *$loops " report
}

# The guest's first fault is slow, which shows that it was watched.
ours_trace() {
	ours_raw trace --slower-than 5us
	grep -qi 'ept_violation\|npf' report
}

ours_profile() {
	ours_raw profile
	saw_loop
}

nothing_to_vmm() {
	loop_of pio
	nothing
}

ours_to_vmm() {
	loop_of pio
	ours_raw
	grep -q " $loops " report
}

ours_to_vmm_breakdown() {
	loop_of pio
	ours_raw --breakdown
	grep -q " $loops " report
}

ours_classic() {
	kvmstat-bpf -a --attach classic -- sh /tmp/loop >report 2>log
	saw_loop
}

ours_excluded() {
	sleep 1000 &
	kvmstat-bpf -p $! -- sh /tmp/loop >report 2>log
	grep -q 'no KVM guest to measure' report
}

classic_counter() {
	with-floor count sh /tmp/loop
}

perf_stat() {
	perf stat -a -x, -e kvm:kvm_exit -o report sh /tmp/loop
	[ "$(awk -F, '/kvm_exit/ { print $1 }' report)" -ge $loops ]
}

perf_record() {
	perf kvm stat record -a sh /tmp/loop 2>log
	perf kvm stat report >/dev/null 2>table && mv table report
	rm perf.data.*
	saw_loop
}

bpftrace_script() {
	bpftrace -c "/bin/sh /tmp/loop" /exits.bt >report 2>log
	[ "$(awk -F '|' '/^\[/ { sub(/.*[])] */, "", $1); sum += $1 } END { print sum }' report)" \
		-ge $loops ]
}

# One at a time, and each stays, so that they land in different slots.
sample_vcpus() {
	for _ in $(seq 32); do
		guest --linger --loops 10000 cpuid >>guest.json &
		await is_stopped $!
	done
}

# A host with 4,096 vCPUs, whose rows nearly fill the hash. The tool is stopped, as its reading
# would share the one CPU.
ours_on_full_host() {
	start_tool full --max-rows 16384 --by vcpu --format json
	kill -STOP "$tool"
	# shellcheck disable=SC3045 # Busybox has it.
	ulimit -n 8192
	guest --linger --vms 8 --vcpus 508 --loops 1 cpuid msr hlt >/dev/null &
	until is_stopped $!; do
		kill -0 $!
		sleep 1
	done
	sample_vcpus
	kill -CONT "$tool"
	stop_tool
	grep -q '"dropped":0,' full.out
	[ "$(grep -oi '"name":"cpuid"' full.out | wc -l)" = 4096 ]
	rm full.out
}
