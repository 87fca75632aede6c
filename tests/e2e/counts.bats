#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# The numbers are exact. Runs on every machine and kernel; nothing else is attached to KVM.

load support

setup_file() {
	# shellcheck disable=SC2154 # support.bash sets it.
	boot "$programs/crowded/kvmstat-bpf=usr/bin/crowded-kvmstat-bpf"
}

@test "-p PID -i 1 --histogram prints the guest's own counts" {
	in_lab <<-'END'
		hold_guest guest --loops 1500 --delay 1000 cpuid cpuid pio msr
		start_tool report -p $guest -i 1 --histogram
		release_guest $guest
		wait $tool
	END
	assert_query guest.json 'map(.loops)' '[1500]'
	assert_contains report.err "$ATTACH tracepoints"
	assert_contains report.out "Analyze events for pid(s) $(<guest.pid), all VCPUs:"
	[ "$(grep -c 'exits/s over' report.out)" -ge 2 ]

	for expected in "$CPUID 3000" "$PIO 1500" "$MSR 1500"; do
		# The table, the chart's heading and the chart's bars.
		assert_equal "$(awk -v name="${expected% *}" '
			$1 == name { table += $2 }
			/ samples?, p50 / { is_ours = $1 == name ":"; if (is_ours) heading += $2 }
			is_ours && /\|$/ { bars += $4 }
			END { print name, table; print name, heading; print name, bars }' report.out)" \
			"$(printf '%s\n' "$expected" "$expected" "$expected")"
	done
	assert_equal "$(awk '
		/^Total Samples/ { split($0, parts, /[:,]/); sum += parts[2] }
		$1 == "RETURN_TO_HOST" { sum -= $2 }
		END { print sum }' report.out)" "$(query guest.json '.[0].exits - 1')"
}

@test "halts have their name, and --no-idle leaves them out" {
	in_lab <<-'END'
		hold_guest guest --loops 10 cpuid hlt
		start_tool all -p $guest --format json
		all=$tool
		start_tool busy -p $guest --no-idle --format json
		release_guest $guest
		wait $all
		wait $tool
	END
	assert_query busy.out '[samples(env.CPUID), samples(env.HLT)]' '[10,0]'
	if [[ $MACHINE == arm64 ]]; then
		# A WFI traps only if it has to wait, and its timer may have expired already.
		assert_query all.out 'samples(env.HLT) | . >= 1 and . <= 10' true
	else
		assert_query all.out 'samples(env.HLT)' 10
	fi
}

@test "each of many vCPUs with sparse ids has every exit" {
	in_lab <<-'END'
		hold_guest guest --vcpus 24 --stride 21 --loops 100 cpuid pio msr
		start_tool report -p $guest --by vcpu --format json
		release_guest $guest
		wait $tool
	END
	assert_every_exit report.out guest.json
	assert_query report.out 'named(env.CPUID) | map(.vcpu) == [range(24) * 21]' true
	assert_query report.out 'named(env.CPUID) + named(env.PIO) | map(.samples) | unique' '[100]'
}

@test "two VMs in one process, with equal vCPU ids, stay apart, or in the classic mode add up" {
	local cpus=3

	# In the classic mode, vCPUs with equal ids that start at the same instant can show a false
	# "exit_unseen", as docs/reference/kernels.md says. On one CPU they start in turn.
	# shellcheck disable=SC2034 # in_lab_with reads it.
	[[ $ATTACH == raw ]] || cpus=1
	in_lab_with cpus <<-'END'
		rank="taskset $cpus" hold_guest guest --vms 2 --vcpus 2 --loops 200 -name twins cpuid pio
		start_tool report -p $guest --by vcpu --format json
		release_guest $guest
		wait $tool
	END
	if [[ $ATTACH == classic ]]; then
		assert_query report.out '[per_vm(env.CPUID), .[0].dropped]' '[[["twins",800]],0]'
		return
	fi
	assert_every_exit report.out guest.json
	assert_query report.out 'per_vm(env.CPUID)' '[["twins",400],["twins",400]]'
}

@test "a VM inherits nothing from one that had its address" {
	[[ $ATTACH == raw ]] || skip "to the classic mode, the VMs of one process are one"
	in_lab <<-'END'
		hold_guest guest --rounds 12 --loops 50 cpuid pio
		start_tool report -p $guest --by vcpu --format json
		release_guest $guest
		wait $tool
	END
	assert_every_exit report.out guest.json
	assert_query report.out 'named(env.PIO) | [length, (map(.samples) | unique)]' '[12,[50]]'
}

@test "an exit follows its vCPU to another thread" {
	in_lab <<-'END'
		hold_guest guest --vcpus 2 --hop 5 --loops 30 pio
		start_tool report -p $guest --by vcpu --format json
		release_guest $guest
		wait $tool
	END
	assert_every_exit report.out guest.json
	assert_query report.out 'named(env.PIO) | map(.samples)' '[30,30]'
}

@test "injected delays land in their buckets" {
	in_lab <<-'END'
		hold_guest guest --loops 200 --delay 150000 --delay-every 40 cpuid pio
		start_tool report -p $guest --histogram --format json
		release_guest $guest
		wait $tool
	END
	# 150 ms is at the top of the bucket from 134 ms. A busy machine can only add to it.
	assert_query report.out 'named(env.PIO)[0].histogram |
		map(select(.low_ns >= 134217728) | .samples) | add' 5
	assert_query report.out 'named(env.PIO)[0].histogram |
		any(.low_ns == 134217728 or .low_ns == 150994944)' true
	assert_query report.out 'named(env.PIO)[0] | [.samples, .p90_ns < 1e7, .p99_ns > 14e7,
		.max_ns >= 15e7, .total_ns >= 75e7]' '[200,true,true,true,true]'
	assert_query report.out 'named(env.CPUID)[0].p99_ns < 1e8' true
	assert_query report.out "rows | map(.total_ns) | add < $(jq .elapsed_ns guest.json)" true
}

@test "intervals add up to the total exactly, and none is impossible" {
	in_lab <<-'END'
		hold_guest guest --vcpus 2 --loops 1500 --delay 200 cpuid pio
		start_tool total -p $guest -i 50ms --cumulative --by vcpu --format json
		total=$tool
		start_tool intervals -p $guest -i 20ms --by vcpu --histogram --format json
		release_guest $guest
		wait $total
		wait $tool
		tail -n 1 total.out >last
	END
	assert_query intervals.out 'map(select(.rows != [])) | length > 3' true
	assert_every_exit intervals.out guest.json
	assert_every_exit last guest.json
	assert_query intervals.out 'rows | all(is_possible)' true
	assert_query intervals.out 'rows | all(.samples == (.histogram | map(.samples) | add))' true
	assert_query total.out 'map([.] | samples(env.CPUID)) | . == sort' true
}

@test "starting and stopping beside a running guest drops nothing" {
	in_lab <<-'END'
		guest --vcpus 2 --loops 100000000 --delay 100 cpuid pio &
		capture report kvmstat-bpf -i 100ms -c 3 --format json
	END
	assert_query report.out '[(map(.dropped) | add), samples(env.CPUID) > 0]' '[0,true]'
}

@test "vCPUs whose slots collide, and reasons that collide in a slot, lose nothing" {
	in_lab <<-'END'
		capture report crowded-kvmstat-bpf --by vcpu --format json -- \
			sh -c 'for i in 1 2; do guest --vcpus 16 --loops 40 cpuid pio msr; done >guest.json'
	END
	assert_every_exit report.out guest.json
	assert_query report.out '[samples(env.CPUID), samples(env.PIO) >= 1280]' '[1280,true]'
}

@test "exits of vCPUs that find no slot are counted as dropped" {
	in_lab <<-'END'
		start_tool roomy --format json
		capture report crowded-kvmstat-bpf --by vcpu --format json -- \
			sh -c 'guest --vcpus 40 --loops 20 cpuid >guest.json'
		stop_tool
	END
	assert_contains report.err 'too many vCPUs'
	# Unlike a measured vCPU, one without a slot has its last exit counted, as dropped.
	assert_query report.out \
		'.[0].dropped_by.vcpus_full + (rows | map(.samples) | add) + (per_vcpu | length)' \
		"$(query guest.json "kvm_exits + $(query roomy.out uncounted_samples)")"
}

@test "exits that find no row are counted as dropped, and shown" {
	in_lab <<-'END'
		hold_guest guest --loops 100 cpuid pio msr
		start_tool roomy -p $guest --format json
		roomy=$tool
		start_tool text -p $guest --max-rows 2
		text=$tool
		start_tool json -p $guest --max-rows 2 --format json
		release_guest $guest
		wait $roomy
		wait $text
		wait $tool
	END
	assert_contains json.err 'all 2 rows are in use; raise --max-rows'
	assert_query json.out '.[0].dropped_by.rows_full + (rows | map(.samples) | add)' \
		"$(query guest.json ".[0].exits - 1 + $(query roomy.out uncounted_samples)")"
	assert_contains text.out "Lost events: $(query json.out '.[0].dropped')"
}

@test "a freed row brings nothing to the vCPU that gets it next" {
	in_lab <<-'END'
		start_tool report --max-rows 8 --by vcpu --format json -i 200ms
		outrank $tool
		for loops in 11 12 13 14 15 16; do
			guest --loops $loops cpuid pio >>guest.json
			await has_lines report.out $(($(wc -l <report.out) + 2))
		done
		stop_tool
	END
	assert_every_exit report.out guest.json
	assert_query report.out 'named(env.CPUID) | group_by(.pid) | map(map(.samples) | add) | sort' \
		'[11,12,13,14,15,16]'
}

@test "a vCPU that found the rows full gets one as soon as another VM has ended" {
	in_lab <<-'END'
		start_tool report --max-rows 3 --by vm --format json -i 200ms
		guest -name early --linger --loops 5 cpuid pio msr >/dev/null &
		early=$!
		await is_stopped $early
		guest -name late --loops 0 --delay 20000 --delay-sleeps pio >/dev/null &
		await grep -q '"rows_full":[1-9]' report.out
		cp report.out before.out
		release_guest $early
		await grep -q '"vm":"late"[^}]*"samples"' report.out
		kill -HUP $!
		stop_tool
	END
	assert_query before.out 'rows | map(.vm) | unique' '["early"]'
}

@test "check --cost counts the exits of its own guest, and of no other" {
	[[ $MACHINE == @(amd|intel|arm64) ]] || skip "it has no guest here"
	in_lab <<-'END'
		guest --loops 0 --delay 20000 --delay-sleeps cpuid pio >/dev/null &
		capture check outrank kvmstat-bpf check --cost
		kvmstat-bpf list --format json >list.out
	END
	sed -n 's/^ok  *cost */# /p' check.out >&3
	assert_equal "$(<check.status)" 0
	grep -qE '^ok +counting +all [1-9][0-9]*000 \w+ exits of the test guest were counted' check.out
	grep -qE '^ok +cost +adds -?[0-9]+ ns to an exit that takes [1-9][0-9]* ns alone \(.* in 5 rounds\)' check.out
	assert_query list.out length 1
}

@test "check --cost says where it has no guest" {
	only_on riscv64 ppc64le
	in_lab <<<'capture check kvmstat-bpf check --cost'
	assert_refused check 2 'only for x86 and arm64'
}

@test "check names the back end and sees the tracepoints fire" {
	in_lab <<-'END'
		guest --loops 1000000 --delay 20000 pio &
		capture check kvmstat-bpf check
	END
	assert_equal "$(<check.status)" 0
	assert_contains check.out "($BACKEND)" 'ok    tracepoints  fire' "by $ATTACH tracepoints"
}
