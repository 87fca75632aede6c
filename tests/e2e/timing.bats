#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# When reports come, and how a run ends.

load support

setup_file() {
	boot bpftool "$BUILD/sanitized/kvmstat-bpf=usr/bin/sanitized-kvmstat-bpf"
}

@test "-c prints that many reports, and only the Tracing line goes to stderr" {
	in_lab <<<'capture report kvmstat-bpf -i 200ms -c 4 --format json'

	assert_equal "$(<report.status)" 0
	assert_query report.out length 4
	assert_equal "$(cut -d ' ' -f 1 report.err)" Tracing
}

@test "--for prints one report, or ends the intervals with no empty extra" {
	in_lab <<-'END'
		capture once kvmstat-bpf --for 300ms --format json
		capture periodic kvmstat-bpf --for 2 -i 1 --format json
	END
	assert_query once.out '[length, .[0].duration_ns >= 3e8]' '[1,true]'
	assert_query periodic.out '[length, (map(.duration_ns) | add >= 2e9)]' '[2,true]'
}

@test "an interval with no exits says so" {
	in_lab <<-'END'
		hold_guest guest --linger --loops 10 cpuid
		start_tool report -p $guest -i 100ms
		kill -CONT $guest
		await grep -q 'No exits in this interval' report.out
		stop_tool
	END
	assert_contains report.out '  0 exits/s over' 'Total Samples:0,'
}

@test "SIGINT and SIGTERM print what was counted since the last report, and exit 0" {
	in_lab <<-'END'
		for signal in INT TERM; do
			start_tool $signal -i 1h --format json
			guest --loops 25 cpuid >/dev/null
			kill -$signal $tool
			wait $tool
		done
	END
	assert_query INT.out '[length, samples(env.CPUID)]' '[1,25]'
	assert_query TERM.out '[length, samples(env.CPUID)]' '[1,25]'
}

@test "a signal reaches the command too" {
	in_lab <<-'END'
		start_tool report --format json -- guest --loops 100000000 --delay 1000 pio
		kill -TERM $tool
		wait $tool
		pidof guest >left || true
	END
	assert_query report.out length 1
	assert_equal "$(<left)" ""
}

@test "when measuring ends first, a command that sets the duration is stopped, and a VM is not" {
	in_lab <<-'END'
		capture timer kvmstat-bpf -a --for 100ms -- sleep 1000
		capture vm kvmstat-bpf --for 100ms -- sh -c 'guest --loops 10 --delay 200000 pio >guest.json'
	END
	assert_equal "$(<timer.status) $(<vm.status)" '0 0'
	assert_contains vm.err 'waiting for the command'
	assert_query guest.json 'map(.loops)' '[10]'
}

@test "a reader that was stopped loses nothing" {
	in_lab <<-'END'
		start_tool report -i 50ms --by vcpu --format json
		kill -STOP $tool
		for i in 1 2 3; do
			guest --vcpus 2 --loops 100 cpuid pio >>guest.json
		done
		kill -CONT $tool
		stop_tool
	END
	assert_every_exit report.out guest.json
}

@test "each interval is flushed, and a closed pipe ends the tool quietly" {
	in_lab <<-'END'
		{ kvmstat-bpf -i 200ms --format json 2>periodic.err; echo $? >periodic.status; } |
			head -n 1 >first
		{ kvmstat-bpf 2>once.err; echo $? >once.status; } | true
	END
	assert_query first 'map(.event)' '["vmexit"]'
	assert_equal "$(<periodic.status) $(<once.status)" '0 0'
	assert_equal "$(cut -d ' ' -f 1 periodic.err once.err | xargs)" 'Tracing Tracing'
}

@test "output that cannot be written is an error" {
	in_lab <<<'kvmstat-bpf --for 10ms >/dev/full 2>report.err || echo $? >report.status'

	assert_equal "$(<report.status)" 1
	assert_contains report.err 'cannot write the output: No space left on device'
}

@test "it keeps only CAP_BPF, and leaves nothing in the kernel when killed" {
	in_lab <<-'END'
		has_programs() { bpftool prog show | grep -q kvmstat_; }
		has_none() { ! has_programs && ! bpftool map show | grep -q 'name rows'; }

		start_tool report -i 50ms
		await has_lines report.out 1
		awk '/^Cap(Prm|Eff)/ { print $2 }' /proc/$tool/status >capabilities
		has_programs
		kill -KILL $tool
		await has_none
	END
	assert_equal "$(xargs <capabilities)" '0000008000000000 0000008000000000'
}

@test "CSV and the sanitizers agree with the guest" {
	in_lab <<-'END'
		capture report sanitized-kvmstat-bpf -i 50ms --by vcpu --histogram --format csv -- \
			sh -c 'guest --rounds 3 --vcpus 2 --loops 200 cpuid pio >guest.json; guest cpuid >/dev/null'
	END
	assert_equal "$(<report.status)" 0
	assert_equal "$(awk -F , '
		NR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; columns = NF }
		NF != columns { print "ragged" }
		$column["name"] == "\"cpuid\"" { sum += $column["samples"] }
		END { print sum }' report.out)" 2200
}
