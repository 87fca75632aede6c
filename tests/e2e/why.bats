#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# "why" on a live host, in each attach mode. causes.bats has each cause.

load support

setup_file() {
	boot script
}

@test "it ranks the VMs, names a quota of either cgroup version, and its file gives the same verdict" {
	in_lab_with <<-'END'
		. /cgroups.sh
		mount_cgroups v1
		mkdir -p $cgroups/cpu/machine
		start_in cpu/machine/web taskset 2 guest -name web spin
		echo 30000 >$cgroups/cpu/machine/cpu.cfs_quota_us
		guest -name idle --loops 0 --nap 100000 nap >/dev/null &
		sleep 1
		for mode in $MODES; do
			kvmstat-bpf why --attach $mode --for 2 -o $mode --format json >$mode.out 2>$mode.err
			kvmstat-bpf why $mode --format json >$mode.again
			kvmstat-bpf why $mode >$mode.text
			kvmstat-bpf report $mode >$mode.report
		done
	END
	assert_in_modes '.[0] | [(.vms | map(.vm)), (.findings | map([.vm, .cause]))]' \
		'[["web","idle"],[["web","cpu_quota"]]]'
	for mode in $MODES; do
		cmp "$mode.out" "$mode.again"
		assert_equal "$(awk 'length > 80' "$mode.text")" ''
		assert_contains "$mode.text" '/machine has cpu.cfs_quota_us 30000 of 100000'
		assert_contains "$mode.report" 'Total Samples'
	done
	assert_query classic.out '.[0] | [.findings[0].likely, (.unchecked[0] | test("time budget"))]' '[true,true]'
	[[ $ATTACH == classic ]] || assert_query raw.out '.[0] | [.findings[0].likely, .unchecked]' '[false,[]]'
}

@test "with no options it takes the best mode that works, and says nothing of the others" {
	in_lab <<-'END'
		guest -name web --loops 0 pio >/dev/null &
		capture why kvmstat-bpf why --for 1
	END
	assert_equal "$(<why.status)" 0
	assert_equal "$(grep -v ': warning: ' why.err | sed 's/(.*, /(/')" \
		"Tracing the exits of all VMs ($ATTACH tracepoints). Ctrl-C ends."
	assert_contains why.out '(emulated_device)'
}

@test "a doorbell is named, and is blamed on no device" {
	only_on amd intel
	in_lab_with <<-'END'
		guest -name web --loops 0 doorbell >/dev/null &
		for mode in $MODES; do
			kvmstat-bpf why --attach $mode --for 1 --format json >$mode.out 2>$mode.err
		done
		kill $!
		kvmstat-bpf --event mmio --whole-exit --names --format json -- \
			sh -c 'guest --loops 10 doorbell mmio scatter >/dev/null' >names.out
	END
	assert_in_modes '.[0] | [.findings, .vms[0].vm]' '[[],"web"]'
	[[ $ATTACH == classic ]] ||
		assert_query names.out 'rows | map(select(.description) | [.name, .description, .samples])' \
			'[["0xd0001000:W","doorbell",10]]'
}

@test "the report points to it on a terminal, and only there, and only for a VM that exits much" {
	only_on amd intel # "script" is the build machine's.
	in_lab <<-'END'
		mkdir -p /dev/pts
		mount -t devpts devpts /dev/pts
		on_terminal() { script -qc "$*" /dev/null </dev/null; }
		guest -name idle --loops 0 --nap 100000 nap >/dev/null &
		on_terminal kvmstat-bpf --for 1 >idle.out
		guest -name web --loops 0 pio >/dev/null &
		echo $! >web.pid
		on_terminal kvmstat-bpf --for 1 >busy.out
		kvmstat-bpf --for 1 >piped.out
	END
	[[ $(tail -n 1 busy.out) == "Exits take "*"% of a VM's time. For the cause, run: kvmstat-bpf why -p $(<web.pid)"* ]]
	assert_contains busy.out 'Analyze events for all VMs'
	assert_contains idle.out 'Total Samples'
	run ! grep why idle.out piped.out
}
