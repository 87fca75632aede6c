#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# vCPUs that make no exit are known all the same, and KVM's state says what they are doing.

load support

setup_file() {
	boot
}

@test "VMs that hung, halted or were paused before the tool started are shown as they are" {
	in_lab_with <<-'END'
		guest -name hung --loops 1 --delay 600000000 --delay-sleeps pio >hung.json &
		guest -name page --loops 1 --late 600000000 fault-write >page.json &
		guest -name paused --vcpus 2 --loops 0 --nap 20000 nap >paused.json &
		sleep 2
		kill -USR1 $!
		sleep 2
		start_in_modes --by vm
		start_tool text --for 1500ms
		outrank $tool
		wait $tool
		stop_tools
	END
	assert_in_modes '.[0] | [.state, (.stuck | map(select(.vm != "paused") | [.vm, .at_least]))]' \
		'["counting",[["hung",true],["page",true]]]'
	if [[ $ATTACH == raw ]]; then
		assert_query raw.out '.[0] | [(.stuck | map([.state, .may_be_paused, .for_ns > 35e8])),
			(.paused | map([.vm, .at_least, .for_ns > 3e9, .paused_ns <= .for_ns - 15e8]))]' \
			'[[["in_vmm",false,true],["asleep",false,true]],[["paused",true,true,true]]]'
		assert_query raw.out '.[0] | .paused[0].paused_ns / .duration_ns | near(1)' true
		[[ $MACHINE == riscv64 ]] || grep -E "^Stuck: .*\(hung\), VCPU 0, in $PIO for at least " text.out
		grep -E '^Paused: .*\(paused\), for at least [0-9.]+s so far$' text.out
	fi
	# /proc does not tell a pause from a hang in the VMM.
	assert_query classic.out '.[0].stuck | map([.vm, .may_be_paused, .code])' \
		'[["hung",true,null],["page",false,null],["paused",true,null],["paused",true,null]]'
}

@test "such a vCPU is the same one once it runs again" {
	in_lab_with <<-'END'
		guest -name web --vcpus 2 --loops 0 --nap 20000 nap >guest.json &
		guest=$!
		sleep 2
		kill -USR1 $guest
		sleep 0.5
		start_in_modes -i 300ms --by vcpu
		await_lines 5
		kill -USR2 $guest
		await_in_modes '"samples"'
		await_lines 3
		stop_tools
	END
	assert_in_modes '[(map(.rows[], .stuck[], .paused[] | .vm_id) | unique),
		(rows | map(.vcpu) | unique | length), .[-1].stuck, .[-1].paused]' '[[1],2,[],[]]'
}

@test "a VM that has never run is listed as paused, with no time to its name" {
	raw_mode_only
	in_lab <<-'END'
		hold_guest guest -name waiting --loops 10 cpuid
		start_tool report -i 300ms --format json --breakdown
		await has_lines report.out 2
		release_guest $guest
		stop_tool
	END
	assert_query report.out '.[1] | [.state, .vcpus, (.paused | map([.vm, .paused_ns, .at_least]))]' \
		'["waiting",[],[["waiting",0,true]]]'
	assert_query report.out '[samples(env.CPUID), .[-1].paused]' '[10,[]]'
}

@test "a vCPU that KVM has parked outside a halt is idle, whether we saw its exit or not" {
	only_on amd intel arm64
	raw_mode_only
	in_lab_with MACHINE <<-'END'
		park='--irqchip --park pio'
		[ $MACHINE != arm64 ] || park=power-off
		guest -name early $park &
		sleep 2
		start_tool report -i 1 --breakdown --format json
		guest -name late $park &
		await grep -q '"vm":"late"' report.out
		await has_lines report.out $(($(wc -l <report.out) + 3))
		stop_tool
	END
	assert_query report.out '[map(.stuck[], .paused[]), (.[-2].vcpus | map([.vm, .state]))]' \
		'[[],[["early","parked"],["late","parked"]]]'
	assert_query report.out '[.[-2]] | share("idle_ns")' 1
}

@test "a vCPU that waits for a page in a halt of KVM's making is stuck, and says for what" {
	only_on amd intel
	raw_mode_only
	in_lab <<-'END'
		guest -name page --irqchip --loops 1 --late 600000000 fault-write &
		sleep 2
		kvmstat-bpf --for 1 --breakdown >text.out
	END
	grep -E '^Stuck: .* for at least [0-9.]+s so far, waiting for memory$' text.out
	grep -E '^Time budget: pid [0-9]+ \(page\), 100.0% waiting for memory$' text.out
}

@test "many stops with guest runs between them are throttling, in every output" {
	in_lab_with ATTACH <<-'END'
		guest -name slowed --loops 0 --delay 2000 --delay-sleeps pio >guest.json &
		guest=$!
		# These come first: one that is preempted as it starts would make the classic mode lose an exit.
		start_tool text
		outrank $tool
		others=$tool
		start_tool trace trace --slower-than 150ms --format json
		outrank $tool
		others="$others $tool"
		start_in_modes -i 300ms
		tools="$tools $others"
		throttle_guest $guest 10 0.3
		kill -HUP $guest
		wait $guest
		stop_tools
	END
	stopped=$(query guest.json 'map(.paused_ns) | add')
	assert_in_modes "[(map(.paused[].paused_ns) | add | near($stopped)),
		(map(.throttled[].throttled_ns) | add | above($stopped * 0.7), below($stopped * 1.1)),
		(map(select(.throttled != []) | .paused[].for_ns) | unique)]" '[true,true,true,[null]]'
	grep -E '^Throttled: pid [0-9]+ \(slowed\), by its VMM, for [23]\.[0-9]+s of ' text.out
	run ! grep '^Paused' text.out
	assert_query trace.out '[(map(select(.type == "exit" and .throttled_ns > 25e7)) | length),
		any(.type == "throttled")]' '[8,true]'
}

@test "stops too short for a pause are throttling too, and two are not" {
	in_lab_with <<-'END'
		guest -name often --loops 0 --delay 2000 --delay-sleeps pio >often.json &
		often=$!
		guest -name twice --loops 0 --delay 2000 --delay-sleeps pio >twice.json &
		twice=$!
		start_in_modes
		throttle_guest $twice 2 0.3
		throttle_guest $often 20 0.03
		stop_tools
		kill -HUP $often $twice
		wait $often $twice
	END
	assert_in_modes "[(.[0].throttled | map(.vm)), (only(\"twice\")[0].paused | length),
		(.[0].throttled[0].throttled_ns | near($(query often.json '.[0].paused_ns')))]" \
		'[["often"],1,true]'
}

@test "a Firecracker vCPU that stays in its VMM may be paused" {
	in_lab_with <<-'END'
		ln -s /usr/bin/guest /tmp/firecracker
		start_in_modes
		/tmp/firecracker --id micro --loops 1 --delay 600000000 --delay-sleeps pio &
		sleep 3
		stop_tools
		rm /tmp/firecracker
	END
	assert_in_modes '.[0].stuck | map([.vm, .may_be_paused])' '[["micro",true]]'
}
