# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# The two ways to attach, and what only some machines have.

load support

setup_file() {
	boot
}

# The sorted [name, samples] of a report.
counts() {
	query "$1" 'rows | group_by(.name) | map([.[0].name, (map(.samples) | add)])'
}

@test "both attach modes count the same exits of one run" {
	[[ $ATTACH == raw ]] || skip "this kernel has only the classic mode"
	in_lab <<-'END'
		hold_guest guest --vcpus 3 --stride 2 --loops 10 cpuid cpuid pio msr hlt
		start_tool raw -p $guest --attach raw --by vcpu --format json
		raw=$tool
		start_tool classic -p $guest --attach classic --by vcpu --format json
		outrank $raw $tool
		release_guest $guest
		wait $raw
		wait $tool
	END
	assert_contains raw.err 'raw tracepoints'
	assert_contains classic.err 'classic tracepoints'
	assert_query classic.out '[samples(env.CPUID), samples(env.PIO), .[0].dropped]' '[60,30,0]'
	assert_equal "$(counts classic.out)" "$(counts raw.out)"
	if [[ $MACHINE != @(arm64|riscv64) ]]; then
		assert_equal "$(query classic.out per_vcpu)" "$(query raw.out per_vcpu)"
	fi
}

@test "the classic mode gives each vCPU its id, or else its thread's" {
	in_lab <<-'END'
		hold_guest guest --linger --vcpus 2 --stride 5 --loops 40 cpuid pio
		start_tool report -p $guest --attach classic --by vcpu --format json
		outrank $tool
		cat /proc/sys/kernel/ns_last_pid >last.pid
		kill -CONT $guest
		await has_lines guest.json 2
		stop_tool
	END
	assert_query report.out 'named(env.CPUID) | map(.samples)' '[40,40]'
	if [[ $MACHINE == @(arm64|riscv64) ]]; then
		assert_query report.out "named(env.CPUID) | all(.vcpu > $(<last.pid))" true
	else
		assert_query report.out 'named(env.CPUID) | map(.vcpu)' '[0,5]'
	fi
}

@test "a kernel without the raw mode says why, in check and when it is forced" {
	[[ $ATTACH == classic ]] || skip "this kernel has the raw mode"
	in_lab <<-'END'
		capture check kvmstat-bpf check
		capture forced kvmstat-bpf --attach raw -- touch started
	END
	assert_contains check.out 'note  not raw' 'note  classic' 'by classic tracepoints'
	assert_refused forced 1 "$(sed -n 's/^note  not raw *//p' check.out)"
	[ ! -e started ]
}

@test "check says if the kernel may leave its fast path untraced" {
	only_on amd intel
	in_lab <<<'capture check kvmstat-bpf check'

	case $MACHINE-$KERNEL in
	intel-5.10) assert_contains check.out 'note  fast path' ;;
	*) assert_equal "$(grep -e 'fast path' -e '^This host' check.out | cut -c 1-16)" 'This host can be' ;;
	esac
}

@test "a preemptible kernel that keeps no count of misses gets a warning" {
	[[ $MACHINE-$KERNEL == @(amd-6.1|amd-6.12) ]] || skip "it takes a kernel whose preemption can be switched"
	in_lab <<-'END'
		mount -t debugfs none /sys/kernel/debug || true
		for mode in full voluntary; do
			echo $mode >/sys/kernel/debug/sched/preempt
			capture $mode kvmstat-bpf --attach classic --for 1ms
			capture $mode-check kvmstat-bpf check --attach classic
		done
	END
	assert_contains full-check.out 'note  preemption'
	run ! grep preempt voluntary.err voluntary-check.out
	if [[ $KERNEL == 6.1 ]]; then
		assert_contains full.err warning 'keeps no count'
	else
		assert_contains full-check.out 'shown as lost'
		run ! grep warning full.err
	fi
}

@test "exits that the kernel hides from the classic mode are counted as dropped" {
	[[ $KERNEL == newest-rt ]] || skip "it takes a real-time kernel"
	in_lab <<-'END'
		taskset -p 1 $$
		hold_guest guest --loops 4000 --delay 300 cpuid pio
		start_map_reader
		start_tool report -p $guest --attach classic -i 100ms --format json
		release_guest $guest
		wait $tool
	END
	assert_contains report.err 'the kernel skipped our program'
	assert_query report.out '[(map(.dropped_by.missed) | add > 0), samples(env.CPUID) > 0]' '[true,true]'
	# The last exit has no entry, so it counts only if it was missed.
	assert_query report.out "$(jq .exits guest.json) - (map(.dropped, .rows[].samples) | add) |
		. == 0 or . == 1" true
}

@test "clearing KVM's counters loses no exit" {
	[[ $ATTACH == raw ]] || skip "the classic mode does not read them"
	in_lab <<-'END'
		mount -t debugfs none /sys/kernel/debug || true
		hold_guest guest --loops 100 --delay 30000 --delay-sleeps pio
		start_tool report -p $guest --format json
		while sleep 0.05; do
			for counter in /sys/kernel/debug/kvm/*exits; do echo 0 >$counter; done
		done &
		release_guest $guest
		wait $tool
	END
	# So KVM's count was indeed cleared, however many exits the host's timer added.
	assert_query guest.json ".[0].exits < $(query report.out 'total("samples")')" true
	assert_query report.out 'samples(env.PIO)' 100
}

@test "a nested guest's exits are counted once, and marked" {
	only_on amd
	in_lab <<-'END'
		hold_guest guest --loops 50 cpuid cpuid nested
		start_tool text -p $guest
		text=$tool
		start_tool report -p $guest --by vcpu --format json
		release_guest $guest
		wait $text
		wait $tool
	END
	assert_every_exit report.out guest.json
	assert_query report.out 'named("vmrun") | map([.nested, .samples])' '[[false,50]]'
	assert_query report.out 'named("cpuid") | map([.nested, .samples])' '[[false,100],[true,50]]'
	assert_contains text.out ' cpuid(nested)         50 '
}

@test "--coarse sums the traps" {
	only_on arm64
	in_lab <<-'END'
		capture report kvmstat-bpf --coarse --format json -- \
			sh -c 'guest --loops 30 cpuid pio msr >guest.json'
	END
	assert_query report.out 'rows | map(.name) - ["IRQ"]' '["TRAP"]'
	assert_query report.out '[samples("TRAP") >= 90, samples("TRAP") + samples("IRQ")]' \
		"[true,$(jq '.exits - 1' guest.json)]"
}

@test "--event hcall names each hypercall, for each of a process's VMs" {
	only_on ppc64le
	in_lab <<-'END'
		run='guest --rounds 3 --vcpus 2 --stride 8 --loops 20 hcall hcall cpuid >/dev/null'
		capture chosen kvmstat-bpf --event hcall --by vcpu --format json -- sh -c "$run"
		start_tool classic --event hcall --attach classic
		outrank $tool
		sh -c "$run"
		stop_tool
	END
	assert_query chosen.out '[.[0].event, samples("H_PUT_TERM_CHAR"), (rows | map(.samples) | add),
		(rows | map(.vcpu) | unique), .[0].dropped]' '["hcall",240,360,[0,8],0]'
	[[ $ATTACH != raw ]] ||
		assert_query chosen.out 'per_vm("H_PUT_TERM_CHAR") | map(.[1])' '[80,80,80]'
	assert_contains classic.out HCALL-EVENT 'H_PUT_TERM_CHAR        240 '
}
