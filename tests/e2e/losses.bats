#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# Counted plus lost is what happened, or the tool has said beforehand that it cannot promise that.

load support

setup_file() {
	local items=()

	mapfile -t items < <("$BATS_TEST_DIRNAME/../lab/linux-guest-items" "$BATS_FILE_TMPDIR")
	LAB_CPUS=1 boot bpftool curl "${items[@]}"
	# shellcheck disable=SC2154 # support.bash sets it.
	"$lab" run <<-'END'
		mount -t debugfs none /sys/kernel/debug
		[ ! -e /sys/kernel/debug/sched/preempt ] || echo full >/sys/kernel/debug/sched/preempt
	END
}

LOOPS=400
VCPUS=3
export KINDS='cpuid pio msr mmio mmio-read hypercall exception'
# For each event: how many one loop of those kinds makes, and how many more a vCPU may have lost at
# its last write, which no entry follows.
TRUTH='{
	"ioport": [1, 1], "msr": [1, 0], "mmio": [2, 0], "cpuid": [1, 0], "hypercall": [1, 0],
	"exception": [1, 0], "userspace": [3, 1], "vmexit": null, "code": null
}'

# stress CONDITION: every event in each mode. A foreign reader of maps is preempted all the time.
# shellcheck disable=SC2034 # The script reads them.
stress() {
	local condition=$1 events

	events=$(jq -r 'keys | join(",")' <<<"$TRUTH")
	in_lab_with condition events KINDS LOOPS VCPUS <<-'END'
		for mode in $MODES; do
			rows= rank='outrank -a'
			[ $condition != full ] || rows='--max-rows 2'
			[ $condition != preempted ] || rank=
			[ $condition != preempted ] || start_map_reader
			hold_guest $mode --vcpus $VCPUS --loops $LOOPS $KINDS
			start_tool $mode --attach $mode -p $guest --event $events --format json $rows
			cp $mode.err $mode.before
			kill -CONT $guest
			until [ -s $mode.json ]; do sleep 0.5; done
			[ $condition != preempted ] || stop_tool $reader
			wait $tool
		done
	END
}

# assert_adds_up MODE: an MMIO read counts twice if its return to the VMM was skipped too.
assert_adds_up() {
	local exits

	exits=$(query "$1.json" kvm_exits)
	assert_query "$1.out" "$TRUTH as \$truth | of(\"userspace\")[0].dropped_by.missed as \$returns | map(
		(\$truth[.event] | if . then [.[0] * $LOOPS * $VCPUS, .[1] * $VCPUS] else [$exits - $VCPUS, $VCPUS] end) as [\$least, \$slack] |
		{event, dropped_by, \$least, sum: (([.] | total(\"samples\")) + .dropped)} |
		select(.sum < \$least or .sum > \$least + \$slack + if .event == \"mmio\" then \$returns else 0 end))" '[]'
}

@test "with full maps, every event is counted or shown as lost, with one warning for each pool" {
	stress full
	for mode in $MODES; do
		assert_adds_up "$mode"
		assert_query "$mode.out" 'map(.dropped_by.rows_full) | add > 0' true
		(($(grep -c 'are lost' "$mode.err") <= 2))
	done
}

@test "under preemption, every event is counted or shown as lost, unless the tool has warned" {
	stress preempted
	for mode in $MODES; do
		echo "# $mode: $(query "$mode.out" 'map(.dropped) | add') lost" >&3
		(($(grep -c 'skip' "$mode.err") <= 2))
		grep -q 'keeps no count' "$mode.before" || assert_adds_up "$mode"
	done
	[[ $KERNEL != newest* ]] || ! grep 'keeps no count' raw.before
}

@test "MMIO reads add up while vCPUs are preempted inside the programs" {
	raw_mode_only
	in_lab <<-'END'
		hold_guest guest --linger --vcpus 3 --loops 3000 mmio-read
		start_tool report -p $guest --event mmio --format json
		kill -CONT $guest
		until [ -s guest.json ]; do sleep 0.5; done
		bpftool -j prog show >programs
		stop_tool
	END
	echo "# $(query report.out '.[0].dropped') lost" >&3
	# A read whose return to the VMM was skipped too counts twice, and so may each vCPU's last exit.
	slack=$(jq 'map(select(.name | test("kvmstat_extende")).recursion_misses // 0) | add' programs)
	assert_query report.out "total(\"samples\") + .[0].dropped | [above(8999), below(9001 + $slack)]" '[true,true]'
	(($(grep -c 'are lost' report.err) <= 1))
}

@test "--event emulate warns if its classic tracepoint can lose events uncounted, and so does check" {
	raw_mode_only
	in_lab <<-'END'
		capture check kvmstat-bpf check
		hold_guest guest --loops 6000 mmio
		start_tool report -p $guest --event emulate -i 10ms --format json
		release_guest $guest
		wait $tool
	END
	# Our own reading is not preempted, so nothing is lost here in any case.
	assert_query report.out '[samples("mov"), (map(.dropped) | add)]' '[6000,0]'
	[[ $KERNEL == 6.1 ]] || return 0
	assert_contains report.err 'keeps no count'
	assert_contains check.out 'note  preemption' emulate
}

@test "our own reading loses nothing of a Linux guest's boot" {
	in_lab <<-'END'
		capture report kvmstat-bpf profile -o boot.kvmstat -i 20ms --format json -- \
			sh -c '. /helpers.sh; linux_guest boot 0'
		sed -i 's/"rows":.*/"rows":[]}/' report.out
	END
	assert_contains boot.console 'guest is up'
	assert_query report.out 'map(.dropped) | add' 0
}

@test "samples of --cycles that a preempted reader hides are shown as lost" {
	raw_mode_only
	in_lab <<-'END'
		guest --irqchip spin >/dev/null &
		start_map_reader
		start_tool report --event code,cycles --breakdown -i 200ms --format json
		await grep -q '"event":"cycles","state":"counting","dropped":[1-9]' report.out
		sleep 2
		stop_tool
	END
	# Each hidden exit can have been one tick's. An emulator that is short of CPU skips many ticks.
	assert_query report.out '[of("cycles"), of("code") | map(.dropped) | add] | .[0] <= .[1]' true
	assert_query report.out 'of("cycles") | (total("samples") + (map(.dropped) | add)) * 1e6 /
		(map(.vcpus[].guest_ns) | add) | above(0.2)' true
	assert_query report.out 'of("cycles") | total("samples") * 1e6 / (map(.duration_ns) | add) | below(1)' true
}

@test "a full ring is named" {
	in_lab <<-'END'
		start_tool report --event mmu --format json
		kill -STOP $tool
		# Each shadow page that is zapped as its VM ends takes 144 bytes of the ring's 4 MiB.
		guest --rounds 75 --loops 450 --fault-step 2097152 fault-write >/dev/null
		kill -CONT $tool
		stop_tool
	END
	assert_query report.out '.[0].dropped_by | [.ring_full > 0, .rows_full]' '[true,0]'
	assert_contains report.err 'the ring buffer to user space is full'
}

@test "VMs of one process that share slots in the classic mode lose no write uncounted" {
	in_lab <<-'END'
		start_tool report --attach classic --event mmio,cpuid --format json
		sleep 0.2
		guest --vms 20 --vcpus 2 --rounds 5 --loops 30 cpuid pio mmio >/dev/null
		stop_tool
	END
	# On AMD, Linux 5.10 also fires kvm_cpuid as it creates a vCPU, here 160 after the first round.
	nr_cpuids=6000
	[[ $MACHINE-$KERNEL != amd-5.10 ]] || nr_cpuids=6160
	assert_query report.out 'map(([.] | total("samples")) + .dropped)' "[6000,$nr_cpuids]"
}

@test "--reason applies before the limit on keys, in a report and in the metrics" {
	in_lab_with <<-'END'
		. /serving.sh
		start_serving serve kvmstat-bpf serve --event ioport --reason serial
		start_in_modes --event ioport --reason 0x3f8
		linger_guest guest --loops 12000 ports
		scrape page
		stop_tools
	END
	assert_in_modes by_name '{"0x3f8:POUT":10000}'
	grep -E '^kvmstat_vm_events_total.*0x3f8:POUT.* 10000$' page.prom
}

@test "a key that becomes hot gets a row, and idle keys give theirs up" {
	in_lab_with <<-'END'
		start_in_modes --event ioport -i 500ms
		. /serving.sh
		linger_guest guest --loops 12000 ports
		await_lines 8
		bpftool -j map dump name rows_returned >returned
		stop_tools
	END
	assert_in_modes '[total("samples"), (samples("0x3f8:POUT") | above(9900)), samples("other") > 0]' \
		'[12000,true,true]'
	assert_equal "$(jq '[.. | .nr_rows? // empty | add] | unique' -c returned)" '[1]'
}

@test "with more vCPUs than the rows were sized for, a small VM's busy key still gets one" {
	in_lab_with <<-'END'
		. /serving.sh
		start_in_modes --event mmio --by vm --max-rows 512
		rank='outrank -a'
		linger_guest big -name big --vcpus 88 --loops 17 scatter
		guest -name small --loops 100 mmio >/dev/null
		stop_tools
	END
	assert_in_modes '[only("big", "small") | total("samples")], (only("small") | samples("0xd0000000:W") > 80)' \
		$'[1496,100]\ntrue'
}

@test "a VM that --vm rules out takes no rows from the one that was asked for" {
	in_lab_with <<-'END'
		. /serving.sh
		start_in_modes --event mmio --vm wanted --max-rows 512
		for i in 1 2 3 4 5 6 7 8; do linger_guest other -name other --loops 300 --delay 1000 scatter pio; done
		guest -name wanted --loops 150 scatter >/dev/null
		stop_tools
	END
	assert_in_modes '[total("samples"), samples("other")]' '[150,0]'
}
