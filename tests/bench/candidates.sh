# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=dash disable=SC2154
# Runs in the lab. A load_ function chooses the guest's loop. A candidate then watches that loop,
# and fails unless it saw the exits.

# load LOOPS EXITS_PER_LOOP KNOWN_COUNT GUEST_ARG...: one reason has KNOWN_COUNT exits in all.
load() {
	loops=$1
	echo "$2" >exits_per_loop
	known_count=$3
	shift 3
	# The pause lets the work that attaching has deferred come to an end, and our first read pass.
	echo "cat /proc/uptime >attached; sleep 3; guest --loops $loops $* >guest.json" >/tmp/loop
	cat /proc/uptime >started
}

load_cpuid() {
	load 200000 1 200000 cpuid
}

load_vmm() {
	load 50000 1 50000 pio
}

load_slow_vmm() {
	load 50000 1 50000 --delay 70 pio
}

# shuffled COUNT KIND...: prints each kind COUNT times, in an order that is the same in every run.
shuffled() {
	local count=$1

	shift
	for _ in $(seq "$count"); do printf '%s\n' "$@"; done |
		awk 'BEGIN { srand(1) } { print rand(), $0 }' | sort | cut -d ' ' -f 2 | xargs
}

# Eight kinds with a reason each, all handled in KVM. AMD has one reason for both MSR kinds, and
# Intel one for all exceptions.
kinds_in_kvm() {
	echo cpuid msr hypercall exception doorbell invd wbinvd
	if grep -q GenuineIntel /proc/cpuinfo; then echo msr-write; else echo debug; fi
}

# shellcheck disable=SC2046 # The kinds are words.
load_mixed() {
	load 400 128 6400 "$(shuffled 16 $(kinds_in_kvm))"
}

# shellcheck disable=SC2046
load_mixed_vmm() {
	load 300 128 3600 --delay 20 --delay-up-to 200 "$(shuffled 4 $(kinds_in_kvm) $(kinds_in_kvm) \
		$(kinds_in_kvm) pio pio pio pio pio pio pio pio)"
}

# Its candidates run sample_vcpus in place of the loop.
load_many_vcpus() {
	echo 1 >exits_per_loop
}

saw_loop() {
	grep -q " $known_count " report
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

# It takes no command, so it is stopped by a signal.
ours_why() {
	start_tool why why --for 1h --above 1
	sh /tmp/loop
	stop_tool
	grep -q 'raw tracepoints' why.err
	grep -qE 'guest_loop|emulated_device|slow_vmm' why.out
}

# The guest's first fault takes the only row.
ours_with_full_rows() {
	ours_raw --max-rows 1
	[ "$(sed -n 's/^Lost events: //p' report)" -ge "$loops" ]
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

nr_exits() {
	echo $((loops * $(cat exits_per_loop)))
}

perf_stat() {
	perf stat -a -x, -e kvm:kvm_exit -o report sh /tmp/loop
	[ "$(awk -F, '/kvm_exit/ { print $1 }' report)" -ge "$(nr_exits)" ]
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
		-ge "$(nr_exits)" ]
}

# One at a time, and each stays, so that they land in different slots.
sample_vcpus() {
	for _ in $(seq 32); do
		guest --linger --loops 10000 cpuid >>guest.json &
		await is_stopped $!
	done
}

# A host with 4,096 vCPUs, whose rows nearly fill the map. The tool is stopped, as its reading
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
