#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# Single exits, against what the guest says that it did and how long that took.
# shellcheck disable=SC2016,SC2154 # jq and the lab expand these. support.bash sets those.

load support

setup_file() {
	local native=()

	[[ $programs != "$BUILD" ]] || native=(setpriv "$BUILD/sabotage.so=sabotage.so")
	boot "$programs/crowded/kvmstat-bpf=usr/bin/crowded-kvmstat-bpf" "${native[@]}"
}

# Like in_lab, with "traced NAME OPTIONS GUEST_ARG...": the trace goes to NAME.out, as JSON.
trace_in_lab() {
	in_lab < <(
		cat <<-'END'
			traced() {
				local name=$1 options=$2

				shift 2
				outrank kvmstat-bpf trace --format json $options -- \
					sh -c "exec ${pin:-} guest $* >$name.json" >$name.out 2>$name.err
			}
		END
		echo "CPUID=$CPUID PIO=$PIO HLT=$HLT"
		cat
	)
}

needs_parts() {
	[[ $ATTACH == raw ]] || skip "the classic mode has no parts"
}

# assert_exits NAME FILTER EXPECTED: the filter gets the array of exits.
assert_exits() {
	assert_query "$1.out" "map(select(.type == \"exit\")) | $2" "$3"
}

# assert_part NAME PART GUEST_FILTER: its sum is within 10% of the guest's, and the parts add up.
assert_part() {
	local ours theirs

	ours=$(query "$1.out" "map(.$2) | add")
	theirs=$(query "$1.json" ".[0] | $3")
	echo "# $1: $2 is $ours, and the guest has $theirs" >&3
	((theirs > 0 && ours * 10 >= theirs * 9 && ours * 10 <= theirs * 11))
	assert_exits "$1" 'all(.latency_ns == .kvm_ns + .vmm_ns + .runqueue_ns + .asleep_ns +
		.polling_ns + .halted_ns)' true
}

@test "a delay in the VMM is shown, with its time and its VM, and quicker exits are not" {
	trace_in_lab <<-'END'
		date +%s >began
		traced vmm "--slower-than 50ms --reason $CPUID,$PIO" -name web-1 --loops 8 \
			--delay 100000 --delay-every 2 cpuid pio
		date +%s >ended
	END
	assert_exits vmm 'map(select(.name == env.PIO and .latency_ns >= 1e8) | [.event, .pid, .vm, .vcpu]) |
		[length, unique]' "$(query vmm.json '[4, [["vmexit", .[0].pid, "web-1", 0]]]')"
	assert_exits vmm 'all(.latency_ns >= 5e7)' true
	assert_exits vmm "map(.time) | . == sort and all(sub(\"[.][0-9]{6}Z\"; \"Z\") | fromdate |
		. >= $(<began) and . <= $(<ended))" true
	if [[ $ATTACH == raw ]]; then
		# With one CPU, the tool preempts the VMM, whose own clock runs on.
		assert_part vmm 'vmm_ns + .runqueue_ns' .vmm_ns
		assert_exits vmm '(map(.vmm_ns) | add) > 3 * (map(.runqueue_ns) | add)' true
	fi
}

@test "a hog on the vCPU's core is run-queue time" {
	needs_parts
	trace_in_lab <<-'END'
		pin='taskset 1'
		$pin sh -c 'while :; do :; done' &
		traced hog '--slower-than 500us --rate 10000' --loops 100 --delay 10000 pio
	END
	assert_part hog runqueue_ns .run_delay_ns
	assert_exits hog 'map(.cpu) | unique' '[0]'
}

@test "a late page is time asleep, in handle_userfault" {
	local innermost=__schedule

	needs_parts
	# There, a stack has none of the scheduler's functions.
	[[ $MACHINE != arm64 ]] || innermost=handle_userfault
	# The guest leaves out its pager's own waking, which the emulator makes a tenth of 10 ms.
	trace_in_lab <<-'END'
		traced late '--slower-than 10ms --stacks' --loops 30 --late 10000 fault-write
		traced later '--slower-than 10ms' --loops 8 --late 100000 fault-write
	END
	assert_part later asleep_ns .late_ns
	assert_exits late 'map(select(any(.stack[]?; .function == "handle_userfault")) | .stack |
		[.[0].function, any(.function == "kvm_vcpu_ioctl")]) | [length, unique]' \
		"[30,[[\"$innermost\",true]]]"
}

@test "so it is when KVM waits for the page in a halt of its own" {
	only_on amd intel
	needs_parts
	trace_in_lab <<<'traced late "--slower-than 9ms --stacks" --irqchip --halt-poll 0 --loops 8 --late 100000 fault-write'

	assert_part late asleep_ns .late_ns
	assert_exits late '[(map(.halted_ns) | add),
		(map(select(any(.stack[]?; .function == "kvm_vcpu_block" and .module == "kvm"))) | length)]' '[0,8]'
}

@test "halts are polling or halted, as KVM counts them" {
	only_on amd intel arm64
	needs_parts
	trace_in_lab <<-'END'
		echo 100000000 >/sys/module/kvm/parameters/halt_poll_ns_grow_start
		traced polled "--slower-than 0 --reason $HLT" --loops 20 --nap 20000 --halt-poll 100000000 nap
		traced halted "--slower-than 0 --reason $HLT" --loops 20 --nap 50000 --halt-poll 0 nap
	END
	assert_part polled polling_ns .halt_poll_ns
	assert_part halted halted_ns .halt_wait_ns
	assert_exits halted 'map(.polling_ns + .asleep_ns) | add' 0
}

@test "the instruction pointer is that of the instruction that exited" {
	local expected

	only_on amd intel arm64
	trace_in_lab <<<'traced ip "--slower-than 0 --reason $CPUID,$PIO" --loops 5 cpuid pio'

	# The guest's code starts at 0x1000. On arm64, the CPU itself has stepped over an hvc.
	case $MACHINE in
	arm64) expected='["0x1008",null]' ;;
	amd) expected='["0x1004","0x100010"]' ;;   # port 0x10, one byte
	intel) expected='["0x1004","0x100040"]' ;; # port 0x10, as an immediate
	esac
	assert_exits ip 'map(select(.name == env.PIO) | [.guest_ip, .qualification]) |
		[length, unique[]]' "[5,$expected]"
	[[ $MACHINE == arm64 ]] ||
		assert_exits ip 'map(select(.name == env.CPUID).guest_ip) | [length, unique[]]' '[5,"0x1002"]'
}

@test "what is shown and what is left out add up to what the guest did" {
	trace_in_lab <<<'traced flood "--slower-than 0 --rate 20 --reason $CPUID" --vcpus 2 --loops 5000 cpuid pio'

	assert_query flood.out '.[-1] | [.type, .shown + .left_out, .dropped]' '["end",10000,0]'
	assert_query flood.out '[(map(select(.type == "exit")) | length),
		(map(select(.type == "left_out").left_out) | add)] == (.[-1] | [.shown, .left_out])' true
	assert_exits flood "group_by(.vcpu) | map(length | . >= 20 and
		. <= 20 * $(query flood.json 'map(.elapsed_ns) | max / 1e9 | ceil'))" '[true,true]'
}

@test "a noisy VM or reason that is not selected neither uses up the limit nor counts as left out" {
	trace_in_lab <<-'END'
		guest -name noisy --loops 0 pio >/dev/null &
		start_tool quiet trace --format json --slower-than 0 --rate 10 --vm quiet --reason $PIO
		outrank $tool
		guest -name quiet --loops 10 --linger cpuid cpuid cpuid pio >/dev/null &
		await is_stopped $!
		stop_tool
	END
	assert_exits quiet 'map([.vm, .name == env.PIO]) | [length, unique[]]' '[10,["quiet",true]]'
	assert_query quiet.out '.[-1].left_out' 0
}

@test "--event mmio gives the key beside the exit's reason" {
	only_on amd intel arm64
	trace_in_lab <<-'END'
		traced mmio '--event mmio --slower-than 20ms --names' --loops 4 --delay 50000 mmio-read
		kvmstat-bpf trace --event mmio --slower-than 20ms -- \
			sh -c 'guest --loops 4 --delay 50000 mmio-read >/dev/null' >text
	END
	assert_exits mmio 'map([.event, .name, .code, .guest_ip, .reason != .name]) | [length, unique[]]' \
		'[4,["mmio","0x10000000:R",268435456,"0x1000",true]]'
	assert_equal "$(grep -cE '^[0-9:]{8}\.[0-9]{6} .*ms .* 0x1000 .* guest  mmio 0x10000000:R$' text)" 4
	assert_equal "$(tail -n 1 text)" 'Shown: 4, left out: 0, lost: 0.'
	if [[ $ATTACH == raw ]]; then
		assert_part mmio vmm_ns .vmm_ns
	fi
}

@test "the classic mode has no parts and no stacks, and says so" {
	trace_in_lab <<-'END'
		traced classic "--attach classic --slower-than 0 --reason $CPUID" --loops 3 cpuid
		capture stacks kvmstat-bpf trace --attach classic --stacks
	END
	assert_exits classic 'map([.kvm_ns, .halted_ns, .guest_ip != null]) | [length, unique[]]' \
		'[3,[null,null,true]]'
	assert_equal "$(grep -c 'not split into parts' classic.err)" 1
	assert_refused stacks 1 '--stacks' 'raw tracepoints'
}

@test "hidden symbols give bare addresses, and the cure" {
	only_on amd
	needs_parts
	trace_in_lab <<-'END'
		echo 2 >/proc/sys/kernel/kptr_restrict
		traced hidden '--stacks --slower-than 9ms' --loops 2 --late 10000 fault-write
		echo 1 >/proc/sys/kernel/kptr_restrict
		capture weak /usr/bin/setpriv --bounding-set -syslog kvmstat-bpf trace --stacks --for 1ms
		echo 0 >/proc/sys/kernel/kptr_restrict
	END
	assert_contains hidden.err 'set the sysctl kernel.kptr_restrict to 1'
	assert_exits hidden 'map(.stack[]? | [.address[:6], .function]) | unique' '[["0xffff",null]]'
	assert_contains weak.err 'run with CAP_SYSLOG'
}

@test "a stuck vCPU is told of before its exit ends" {
	trace_in_lab <<<'traced stuck "--slower-than 1" --loops 1 --delay 3000000 --delay-sleeps pio'

	assert_query stuck.out '[.[0], .[-2]] | map([.type, .name == env.PIO])' '[["stuck",true],["exit",true]]'
}

@test "it ends with the command's status, on a closed pipe, and on Ctrl-C in a flood" {
	trace_in_lab <<-'END'
		capture command kvmstat-bpf trace -- sh -c 'exit 7'
		guest --loops 0 cpuid >/dev/null &
		flood='trace --slower-than 0 --rate 10000000 --format json'
		{ kvmstat-bpf $flood 2>pipe.err; echo $? >pipe.status; } | head -n 1 >pipe.out
		start_tool flood $flood
		await has_lines flood.out 1000
		stop_tool
		tail -n 1 flood.out >end.out
		rm flood.out
	END
	assert_equal "$(cat command.status pipe.status | xargs)" '7 0'
	run ! grep -vE '^Tracing|parts|warning' pipe.err
	assert_query end.out '.[0] | [.type, .shown >= 1000]' '["end",true]'
}

@test "exits of vCPUs that find no slot are shown as lost" {
	trace_in_lab <<-'END'
		outrank crowded-kvmstat-bpf trace --format json --slower-than 0 --rate 10000 -- \
			sh -c 'guest --vcpus 40 --loops 20 cpuid >guest.json' >lost.out
	END
	assert_query lost.out '(map(select(.type == "dropped").dropped_by.vcpus_full) | add) as $full |
		[$full > 0, $full == .[-1].dropped]' '[true,true]'
}

@test "silent tracepoints are a failure" {
	only_on amd
	needs_parts
	in_lab <<-'END'
		guest --loops 0 spin &
		export LD_PRELOAD=/sabotage.so SABOTAGE=silent-attach
		capture silent kvmstat-bpf trace --for 1 --format json
	END
	assert_equal "$(<silent.status)" 1
	assert_query silent.out 'map([.type, .state])' '[["end","silent"]]'
	assert_contains silent.err 'tracepoints never fire'
}
