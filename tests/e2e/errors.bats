#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# Each thing that can be wrong with a host gets one line, with its cause and its cure.

load support

setup_file() {
	boot unshare setpriv "$BUILD/sabotage.so=sabotage.so"
}

# Runs the report and "check" through the command in $1, which spoils something for them.
try_both() {
	in_lab <<-END
		spoiled() { $1 "\$@"; }
		capture report spoiled kvmstat-bpf -- touch started
		capture check spoiled kvmstat-bpf check
	END
}

assert_both_say() {
	assert_refused report 1 "$@"
	[ ! -e started ]
	assert_equal "$(<check.status)" 1
	assert_contains check.out FAIL 'This host cannot be measured'
	cat check.out check.err >check.all
	assert_contains check.all "$@"
}

# A prefix that runs a command after $1, in a mount namespace of its own.
after_mounting() {
	echo "/usr/bin/unshare --mount sh -c '$1 && exec \"\$@\"' -"
}

@test "no privilege" {
	try_both '/usr/bin/setpriv --reuid 1000 --regid 1000 --clear-groups'
	assert_both_say 'no privilege' sudo CAP_BPF
}

# Runs a guest under the report, and then "check", through the command in $1.
assert_falls_back() {
	in_lab <<-END
		spoiled() { $1 "\$@"; }
		outranked() { outrank $1 "\$@"; }
		capture report outranked kvmstat-bpf --format json -- \
			sh -c 'guest --loops 12 cpuid >/dev/null'
		capture check spoiled kvmstat-bpf check
		capture forced spoiled kvmstat-bpf --attach raw -- touch started
	END
	assert_contains report.err 'classic tracepoints'
	assert_query report.out 'samples(env.CPUID)' 12
	assert_contains check.out 'note  not raw' "${@:2}" 'by classic tracepoints'
	assert_refused forced 1 "${@:2}"
	[ ! -e started ]
}

only_two_capabilities='/usr/bin/setpriv --bounding-set -all,+bpf,+perfmon'

@test "CAP_BPF and CAP_PERFMON only, under Debian's perf_event_paranoid" {
	in_lab <<<'echo 3 >/proc/sys/kernel/perf_event_paranoid'
	try_both "$only_two_capabilities"
	assert_both_say 'takes CAP_SYS_ADMIN' 'sysctl kernel.perf_event_paranoid=2'
}

@test "CAP_BPF and CAP_PERFMON are enough for the classic mode otherwise" {
	in_lab <<<'echo 2 >/proc/sys/kernel/perf_event_paranoid'
	assert_falls_back "$only_two_capabilities" 'takes CAP_SYS_ADMIN'
}

@test "CAP_BPF and CAP_PERFMON only, and tracefs is root's" {
	try_both '/usr/bin/setpriv --reuid 1000 --regid 1000 --clear-groups --inh-caps +bpf,+perfmon --ambient-caps +bpf,+perfmon'
	assert_both_say 'takes CAP_SYS_ADMIN' CAP_DAC_READ_SEARCH
}

@test "the three capabilities are enough, without root" {
	in_lab <<-'END'
		chmod 666 /dev/kvm
		capture report /usr/bin/setpriv --reuid 1000 --regid 1000 --clear-groups \
			--inh-caps +bpf,+perfmon,+sys_admin --ambient-caps +bpf,+perfmon,+sys_admin \
			kvmstat-bpf --format json -- sh -c 'guest --loops 12 cpuid >/dev/null'
	END
	assert_query report.out 'samples(env.CPUID)' 12
}

@test "root of a user namespace" {
	try_both '/usr/bin/unshare --map-root-user'
	assert_both_say 'user namespace' "host's root"
}

@test "a security policy forbids bpf()" {
	try_both 'LD_PRELOAD=/sabotage.so SABOTAGE=refuse-bpf'
	assert_both_say 'refuses bpf()' seccomp
}

@test "no KVM module" {
	in_lab <<<'await rmmod kvm_amd; await rmmod kvm'
	try_both ''
	in_lab <<<load_kvm
	assert_both_say 'KVM is not loaded' 'modprobe kvm_amd'
}

@test "no BTF" {
	assert_falls_back "$(after_mounting 'mount -t tmpfs none /sys/kernel/btf')" \
		'has no BTF' CONFIG_DEBUG_INFO_BTF=y
}

@test "no BTF for modules" {
	assert_falls_back \
		"$(after_mounting 'mount -t tmpfs none /sys/kernel/btf && touch /sys/kernel/btf/vmlinux')" \
		'kvm_amd has no BTF' CONFIG_DEBUG_INFO_BTF_MODULES=y
}

@test "BTF that libbpf cannot parse is called unreadable" {
	assert_falls_back "$(after_mounting 'mount --bind /helpers.sh /sys/kernel/btf/vmlinux')" \
		unreadable 'upgrade libbpf'
}

@test "neither BTF nor tracefs" {
	try_both "$(after_mounting 'mount -t tmpfs none /sys/kernel/btf && umount /sys/kernel/tracing')"
	assert_both_say 'has no BTF' 'mount -t tracefs'
}

@test "another pid namespace's /proc" {
	try_both '/usr/bin/unshare --pid --fork'
	assert_both_say 'another pid namespace' 'mount -t proc'
}

@test "attaching fails: nothing is printed, and the command is not started" {
	try_both 'LD_PRELOAD=/sabotage.so SABOTAGE=refuse-attach'
	assert_both_say 'cannot attach'
}

@test "a pid that does not exist, and a thread's id" {
	in_lab <<-'END'
		capture absent kvmstat-bpf -p 31999
		guest --loops 100000000 --delay 1000 pio &
		echo $! >guest.pid
		await grep -q '^Threads:.[2-9]' /proc/$!/status
		ls /proc/$!/task | grep -vx -m 1 $! >thread.pid
		capture thread kvmstat-bpf -p "$(cat thread.pid)"
	END
	assert_refused absent 1 'there is no process 31999' 'kvmstat-bpf list'
	assert_refused thread 1 \
		"$(<thread.pid) is a thread of process $(<guest.pid); use -p $(<guest.pid)"
}

@test "a reason of the other vendor" {
	in_lab <<<'capture report kvmstat-bpf --reason MSR_WRITE'
	assert_refused report 2 "AMD SVM has no exit 'MSR_WRITE'; try msr"
}

@test "a command that cannot run" {
	in_lab <<<'capture absent kvmstat-bpf -- no-such-program; capture folder kvmstat-bpf -- /tmp'

	assert_equal "$(<absent.status) $(<folder.status)" '127 126'
	assert_contains absent.err "cannot run 'no-such-program' (No such file or directory)"
	assert_equal "$(cat absent.out folder.out)" ""
}

@test "vCPUs run but the tracepoints never fire" {
	in_lab <<-'END'
		guest --loops 100000000 spin &
		export LD_PRELOAD=/sabotage.so SABOTAGE=silent-attach
		capture text kvmstat-bpf -p $! -i 1 -c 2
		capture json kvmstat-bpf --for 1 --format json
		capture check kvmstat-bpf check
	END
	assert_equal "$(cat text.status json.status check.status | xargs)" '1 1 1'
	assert_contains text.out "vCPUs are running, but KVM's tracepoints do not fire"
	run ! grep -E 'No exits|0 exits|Total Samples' text.out
	assert_equal "$(grep -c 'tracepoints never fire.*paravirtual' text.err)" 1
	assert_query json.out 'map(.state)' '["silent"]'
	assert_contains check.out 'FAIL  tracepoints'
}

@test "exits of which the kernel traces only one end are counted as dropped" {
	in_lab <<-'END'
		export LD_PRELOAD=/sabotage.so
		for program in first second; do
			SABOTAGE=silent-$program capture $program kvmstat-bpf --format json -- \
				sh -c "guest --loops 50 cpuid >$program.json"
		done
	END
	assert_query first.out '.[0] | [.dropped_by.exit_unseen, .dropped, .rows]' \
		"$(query first.json '.[0] | [.exits - 1, .exits - 1, []]')"
	assert_query second.out '.[0] | [.dropped_by.entry_unseen, .dropped, .rows]' \
		"$(query second.json '.[0] | [.exits - 1, .exits - 1, []]')"
	assert_contains first.err 'does not trace some exits'
	assert_contains second.err 'does not trace some entries'
}

@test "check --cost fails if exits go uncounted, or if it may not make a VM" {
	in_lab <<-'END'
		capture silent env LD_PRELOAD=/sabotage.so SABOTAGE=silent-attach kvmstat-bpf check --cost
		mv /dev/kvm /dev/kvm.away
		mkdir /dev/kvm
		capture closed kvmstat-bpf check --cost
		rmdir /dev/kvm
		mv /dev/kvm.away /dev/kvm
	END
	assert_equal "$(<silent.status) $(<closed.status)" '1 1'
	assert_contains silent.out "FAIL  counting     0 of the test guest's"
	assert_contains closed.err 'cannot open /dev/kvm for the test guest' 'leave out --cost'
	run ! grep adds silent.out closed.out
}

# Lockdown cannot be lifted, so these come last.

@test "lockdown at integrity works" {
	in_lab <<-'END'
		echo integrity >/sys/kernel/security/lockdown
		capture report kvmstat-bpf --format json -- sh -c 'guest --loops 12 cpuid >/dev/null'
	END
	assert_query report.out 'samples(env.CPUID)' 12
}

@test "lockdown at confidentiality is named, with no verifier log" {
	in_lab <<<'echo confidentiality >/sys/kernel/security/lockdown'
	try_both ''
	assert_both_say 'confidentiality mode' lockdown=integrity
}

@test "lockdown is named even where securityfs is not mounted" {
	try_both "$(after_mounting 'umount /sys/kernel/security')"
	assert_both_say 'confidentiality mode'
}
