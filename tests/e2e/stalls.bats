#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# A vCPU that cannot go on is stuck, a VM that may not is paused, and an idle one is neither.

load support

setup_file() {
	boot
}

# pause_guests SECONDS OPTION...: the monitors of a busy guest and a halting one pause them.
pause_guests() {
	# shellcheck disable=SC2034 # The script reads them.
	local seconds=$1 options=${*:2}

	in_lab_with seconds options <<-'END'
		start_in_modes -i 500ms --by vm $options
		outrank -a guest -name busy --vcpus 3 --loops 0 --delay 20000 --delay-sleeps pio >busy.json &
		guests=$!
		outrank -a guest -name halting --loops 0 --nap 200000 nap pio >halting.json &
		guests="$guests $!"
		await_in_modes '"vm":"halting"'
		kill -USR1 $guests
		sleep $seconds
		kill -USR2 $guests
		sleep 1
		await_lines 2
		kill -HUP $guests
		wait $guests
		stop_tools
	END
	assert_in_modes 'map(.stuck[])' '[]'
	assert_in_modes 'rows | map(.max_ns) | max | below(1e9)' true
	for vm in busy halting; do
		assert_in_modes "of(.[0].event) | only(\"$vm\") | map(.paused[]) | [
			(map(.paused_ns) | add | near($(query $vm.json 'map(.paused_ns) | min'))),
			(map(.for_ns) | max | above($seconds * 1e9 - 1e9))]" '[true,true]'
		assert_in_modes "of(.[0].event) | only(\"$vm\") | total(\"total_ns\") |
			below($(query $vm.json 'map(.elapsed_ns - .paused_ns) | add') * 1.05)" true
	done
	assert_in_modes '.[-1].paused' '[]'
}

@test "a VM that its monitor pauses for 5 s is paused, and no reason has that time" {
	pause_guests 5
}

@test "nor has a row of another event" {
	case $MACHINE in
	amd | intel) pause_guests 2 --event ioport,userspace ;;
	*) pause_guests 2 --event userspace,vmexit ;;
	esac
	assert_in_modes 'of("userspace") | only("busy") | samples("KVM_EXIT_INTR")' 3
}

@test "nor has any part of the breakdown" {
	raw_mode_only
	pause_guests 2 --breakdown
	assert_in_modes 'rows | map(.total_ns - (parts | add)) | unique' '[0]'
	assert_in_modes 'only("halting") | total("vmm_ns") | below(3e8)' true
	assert_in_modes 'only("halting") | total("halted_ns") / total("total_ns") | above(0.8)' true
}

@test "a guest that stays halted after its pause is paused no longer" {
	only_on amd intel
	in_lab_with <<-'END'
		start_in_modes -i 200ms
		guest --irqchip cpuid hlt >guest.json &
		await_in_modes '"samples"'
		kill -USR1 $!
		await_in_modes '"paused":\[{'
		kill -USR2 $!
		await_lines 4
		stop_tools
	END
	assert_in_modes '[map(.stuck[]), .[-1].paused]' '[[],[]]'
}

@test "a device handler that blocks for 5 s and a page as late are stuck, until they are done" {
	in_lab_with <<-'END'
		start_in_modes -i 500ms --by vm
		guest -name device --loops 1 --delay 5000000 --delay-sleeps --nap 1500000 pio nap >device.json &
		guests=$!
		guest -name page --loops 1 --late 5000000 --delay 400000 --delay-sleeps \
			fault-write pio pio pio >page.json &
		guests="$guests $!"
		# With an APIC, x86's KVM waits for the page in a halt of its own making.
		guest -name async --loops 1 --late 5000000 --nap 1500000 fault-write nap >async.json
		wait $guests
		stop_tools
	END
	assert_in_modes 'map(.paused[])' '[]'
	for vm in device page async; do
		assert_in_modes "only(\"$vm\") | (rows | max_by(.max_ns)) as \$row |
			(map(.rows | any(. == \$row)) | index(true)) as \$last | (.[:\$last] | map(.stuck[])) as \$stuck |
			[(\$stuck | map([.pid, .name, .code]) | unique == [[$(jq .pid $vm.json), \$row.name, \$row.code]]),
			 (\$stuck | map(.for_ns) | . == sort, (.[0] | above(1e9), below(2e9)), (.[-1] | above(4e9))),
			 (\$row.max_ns | near(5e9)), .[\$last].stuck]" '[true,true,true,true,true,true,[]]'
	done
	assert_in_modes 'only("device") | map(.stuck[])[0].name' "\"$PIO\""
}

@test "a long halt, a kick in one, a vCPU that is off and a VM that is gone are neither" {
	in_lab_with MACHINE <<-'END'
		start_in_modes -i 300ms --by vm
		guest -name halted --loops 1 --nap 2000000 cpuid nap >halted.json &
		guests=$!
		guest -name kicked --loops 1 --nap 2000000 cpuid nap >kicked.json &
		guests="$guests $!"
		await grep -q '"vm":"kicked"' classic.out
		kill -USR1 $!
		kill -USR2 $!
		guest -name gone --outlive --loops 10 pio >gone.json &
		[ $MACHINE != arm64 ] || guest -name off cpuid power-off &
		wait $guests
		stop_tools
	END
	assert_query kicked.json '.[0].returns.eintr' 1
	assert_in_modes 'map(.stuck[], .paused[])' '[]'
	assert_in_modes 'only("halted") | named(env.HLT) | map(.max_ns) | max | near(2e9)' true
	assert_in_modes 'only("gone") | samples(env.PIO) >= 10' true
	[[ $MACHINE != arm64 ]] || assert_in_modes 'only("off") | samples(env.CPUID)' 1
}

@test "a process that a signal has stopped is paused, in the guest or in a device" {
	in_lab_with <<-'END'
		start_in_modes -i 300ms --by vm
		guest -name halting --loops 0 --nap 200000 nap >halting.json &
		guests=$!
		guest -name emulating --loops 0 --delay 100000 --delay-sleeps pio >emulating.json &
		guests="$guests $!"
		await_in_modes '"vm":"emulating"'
		await_in_modes '"vm":"halting"'
		kill -STOP $guests
		sleep 2
		await_lines 1
		kill -CONT $guests
		await_lines 3
		stop_tools
	END
	assert_in_modes '[map(.stuck[]), .[-1].paused]' '[[],[]]'
	assert_in_modes '[only("halting", "emulating") | map(.paused[].for_ns) | max | above(15e8)]' \
		'[true,true]'
	assert_in_modes 'only("halting") | rows | map(.max_ns) | max | below(1e9)' true
}

@test "a process that is killed while stopped is never stuck" {
	in_lab_with <<-'END'
		start_in_modes -i 20ms
		guest --vcpus 4 --loops 0 --delay 100000 --delay-sleeps pio >guest.json &
		await_in_modes '"samples"'
		kill -STOP $!
		sleep 1.5
		kill -KILL $!
		wait $! || true
		await_lines 3
		stop_tools
	END
	assert_in_modes '[map(.stuck[]), (map(.paused[]) | length > 0), .[-1].paused]' '[[],true,[]]'
}

@test "the text and the CSV name those that pass the filters" {
	[[ $ATTACH == raw || $MACHINE != @(arm64|riscv64) ]] || skip "the vCPUs have no ids here"
	in_lab <<-'END'
		rank='outrank -a'
		hold_guest blocked -name blocked --vcpus 2 --delay 600000000 --delay-sleeps pio
		blocked=$guest
		hold_guest paused -name paused --loops 0 --delay 20000 --delay-sleeps pio
		start_tool text
		tools=$tool
		start_tool csv --vm blocked --vcpu 1 --format csv
		tools="$tools $tool"
		start_tool json -p $guest --format json
		tools="$tools $tool"
		kill -CONT $blocked $guest
		sleep 1
		kill -USR1 $guest
		sleep 1
		stop_tools
	END
	# Both guests were also stopped while the tools started, which is a pause if that took long.
	grep -hE '^(Stuck|Paused).* so far' text.out csv.err |
		sed -E 's/for [0-9.]+ ?m?s so far.*/for T so far/' >lines
	stuck="Stuck: pid $(<blocked.pid) (blocked), VCPU"
	assert_equal "$(<lines)" "$(printf '%s for T so far\n' "$stuck "{0,1}", in $PIO" \
		"Paused: pid $(<paused.pid) (paused)," "$stuck 1, in $PIO")"
	assert_contains text.err "$ATTACH tracepoints"
	assert_query json.out '.[0] | [.stuck, (.paused | map(.vm))]' '[[],["paused"]]'
}
