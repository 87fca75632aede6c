#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# What really slows a Linux guest under QEMU is named, and is never called idle.

load support
load incident

setup_file() {
	boot_with_qemu
}

# swap_guest WORD QEMU_ARG...: the host swaps out a guest that scans 32 MB, to a device that reads 100
# pages a second. The reports that count follow the first with WORD: at the start, the guest's
# interrupt handlers fault, and those faults are never asynchronous.
swap_guest() {
	local word=$1

	shift
	incident "$SCANS_MEMORY" <<-END
		start_guest $*
		kvmstat-bpf --for 2 --breakdown --format json >healthy.out
		start_tool report -i 1 --breakdown --format json
		tools=\$tool
		start_tool text -i 1 --breakdown
		swap_guest_out
		await grep -q $word report.out
		await has_lines report.out \$((\$(wc -l <report.out) + 5))
		tools="\$tools \$tool" stop_tools
	END
	assert_query healthy.out '[(share("guest_ns") | above(0.7)), (share("memory_ns") | below(0.05))]' '[true,true]'
	assert_query report.out '.[-4:-1] | [unaccounted, (share("memory_ns") | above(0.4)),
		(share("idle_ns") + share("asleep_ns") | below(0.05))]' '[[0],true,true]'
	grep -E '^Time budget: pid [0-9]+ \(web\), [0-9.]+% waiting for memory' text.out
}

@test "a guest that is being swapped in waits for memory, and its halts say so" {
	swap_guest note -cpu qemu64,kvm-asyncpf=on,kvm-asyncpf-int=on
	assert_query report.out '.[-4:-1] | named(env.HLT) | map(.note | test("waiting for memory")) | unique' '[true]'
	grep -E "^ +$HLT .*\([0-9]+% of it was waiting for memory, not idle\)$" text.out
}

@test "so does one that takes no asynchronous page faults" {
	swap_guest rows -cpu qemu64,kvm-asyncpf=off,kvm-asyncpf-int=off
}

@test "a migration that does not converge throttles the guest by as much as QEMU says" {
	incident "$DIRTIES_PAGES" <<-'END'
		start_guest
		kvmstat-bpf record -q -o healthy --breakdown --for 2
		migrate_guest_with_throttling
		start_tool trace trace --slower-than 50ms
		kvmstat-bpf record -o throttled --breakdown --for 4 --format json >report.out
		stop_tool
		kvmstat-bpf report throttled >text.out
		capture diff kvmstat-bpf diff healthy throttled --fail-above 1000000
	END
	percentage=$(grep -aom 1 'throttle percentage: [0-9]*' monitor.log | tr -dc 0-9)
	assert_query report.out "[unaccounted, (share(\"throttled_ns\") * 100 | near($percentage)),
		(.[0] | .throttled[0].throttled_ns / .duration_ns * 100 | near($percentage)), .[0].paused[0].for_ns]" \
		'[[0],true,true,null]'
	grep -E '^Throttled: pid [0-9]+ \(web\), by its VMM, for 3\.[0-9]+s of ' text.out
	grep -E 'web +throttled by its VMM for [0-9]+ms$' trace.out
	grep -E '^Throttled in B: for 3\.[0-9]+s of ' diff.out
	assert_contains diff.err 'throttling by the VMM rose from 0.0% of the time'
	assert_equal "$(<diff.status)" 1
}

@test "the wait for a CPU is what the guest counts as steal time" {
	# shellcheck disable=SC2016 # The guest's shell runs those.
	incident 'echo is ready; while :; do seq 100000 | md5sum >/sum; echo at `cat /proc/uptime` `head -n 1 /proc/stat`; done' <<-'END'
		start_guest
		taskset -ap 1 $qemu >/dev/null
		taskset 1 yes >/dev/null &
		await grep -q '^at ' web.console
		start_tool report --breakdown --format json
		first=$(wc -l <web.console)
		until has_lines web.console $((first + 3)); do sleep 1; done
		sleep 4
		stop_tool
		tail -n +$first web.console | grep '^at .* 0.$' >samples
	END
	stolen=$(awk 'NR == 1 { time = $2; steal = $12 } END { print ($12 - steal) / 100 / ($2 - time) }' samples)
	assert_query report.out "share(\"runqueue_ns\") | [near($stolen), above(0.3)]" '[true,true]'
}

@test "a guest whose halts the VMM handles is idle" {
	incident 'echo is ready' <<-'END'
		start_guest -machine kernel-irqchip=off
		start_tool report -i 1 --breakdown --format json
		await has_lines report.out 4
		echo 'stop' >monitor.in
		sleep 1
		kvmstat-bpf --for 1500ms --breakdown --format json >stopped.out
		stop_tool
	END
	assert_query report.out '[map(.stuck[]), (.[1:4] | (share("idle_ns") | above(0.8)),
		(share("vmm_ns") | below(0.1)))]' '[[],true,true]'
	assert_query stopped.out '[.[0].stuck, share("idle_ns") + share("paused_ns")]' '[[],1]'
}
