#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# Each delay shows in its own part of --breakdown, within 10% of what the guest measured.

load support

# One CPU, so that a hog shares the vCPU's, and no CPU waits for its turn in the emulator.
setup_file() {
	LAB_CPUS=1 boot
}

# measure OPTION...: runs the script on stdin. Its guests have names, and print to guest.json.
# shellcheck disable=SC2034 # The script reads them.
measure() {
	local options=$* workload

	raw_mode_only
	workload=$(cat)
	in_lab_with options workload <<-'END'
		run() {
			guest -name "$@" >$1.json
		}

		start_tool report --breakdown --by vcpu --format json $options
		eval "$workload"
		stop_tool
	END
	assert_contains report.err 'raw tracepoints'
	assert_query report.out 'map(.dropped) | add' 0
	assert_query report.out 'rows | map(.total_ns - (parts | add)) | unique' '[0]'
}

# measured VM FILTER: the guest's own figure.
measured() {
	query "$1.json" "map($2) | add"
}

# assert_part VM ROWS PART FIELD [EXCUSED]: those rows have the guest's FIELD in PART. The other
# parts have little beyond what the guest measured in EXCUSED, its wait for a CPU by default. KVM's
# has the emulator's slowness.
assert_part() {
	local expected excused preempted=0

	expected=$(measured "$1" ".$4")
	excused=$(measured "$1" "${5:-.run_delay_ns}")
	# The VMM times its delay by the clock, so that includes any wait for a CPU meanwhile.
	[[ $3 != vmm_ns ]] || preempted=$(measured "$1" .run_delay_ns)
	assert_query report.out "only(\"$1\") | [{rows: ($2)}] | [(total(\"$3\") |
		 . + ([0, $expected - ., $preempted] | sort | .[1]) | near($expected)),
		(total(\"total_ns\") - total(\"$3\") - total(\"kvm_ns\") |
		 below($expected / 10 + $excused))]" '[true,true]'
}

@test "a delay in the VMM is the VMM's, whether it spins or sleeps" {
	measure <<-'END'
		run spins --loops 10 --delay 100000 cpuid pio
		run sleeps --loops 10 --delay 50000 --delay-sleeps cpuid pio
		run hops --loops 5 --delay 200000 --hop 2 cpuid pio
	END
	for vm in spins sleeps hops; do
		assert_part $vm 'named(env.PIO)' vmm_ns vmm_ns
		assert_query report.out "only(\"$vm\") | named(env.CPUID) | map(.vmm_ns)" '[0]'
	done
}

@test "a hog on the vCPU's CPU is a wait in the run queue, in KVM and in the VMM" {
	measure <<-'END'
		while :; do :; done &
		hog=$!
		guest -name preempted spin >preempted.json &
		sleep 2
		kill -HUP $!
		wait $!
		run emulating --loops 10 --delay 100000 pio
		kill $hog
	END
	assert_part preempted rows runqueue_ns run_delay_ns 0
	# The hog also takes the CPU between the VMM's delays, so the sum can be more than those.
	assert_query report.out "only(\"emulating\") | [
		(total(\"runqueue_ns\") | near($(measured emulating .run_delay_ns))),
		(total(\"runqueue_ns\") + total(\"vmm_ns\") |
		 above($(measured emulating .vmm_ns) * 0.9), below($(measured emulating .elapsed_ns)))]" \
		'[true,true,true]'
	assert_query report.out 'only("preempted")[0].vcpus[0] | .guest_ns / .watched_ns |
		[above(0.25), below(0.6)]' '[true,true]'
}

@test "a page that comes 10 ms late is a sleep in the host" {
	measure <<-'END'
		run late --loops 100 --late 10000 fault-write
	END
	assert_part late rows asleep_ns late_ns
}

@test "so it is when KVM waits for the page in a halt of its own making" {
	only_on amd intel
	measure <<-'END'
		run late --irqchip --loops 100 --late 10000 fault-write
	END
	assert_part late rows asleep_ns late_ns
}

@test "a halt's time moves from polling to halted when polling is turned off" {
	[[ $MACHINE != ppc64le ]] || skip "POWER does not trace the end of a halt"
	measure <<-'END'
		start=/sys/module/kvm/parameters/halt_poll_ns_grow_start
		usual=$(cat $start)
		echo 50000000 >$start
		run polls --loops 100 --nap 5000 --halt-poll 50000000 nap
		run sleeps --loops 100 --nap 5000 --halt-poll 0 nap
		run short-polls --loops 1000 --nap 30 --halt-poll 50000000 nap
		run short-sleeps --loops 1000 --nap 30 --halt-poll 0 nap
		echo $usual >$start
	END
	assert_part polls 'named(env.HLT)' polling_ns halt_poll_ns '.run_delay_ns + .halt_wait_ns'
	assert_part sleeps 'named(env.HLT)' halted_ns halt_wait_ns
	# The emulator takes longer to exit than a short nap lasts, so few of them get to sleep.
	assert_query report.out \
		"only(\"short-polls\") | total(\"polling_ns\") | near($(measured short-polls .halt_poll_ns))" true
	assert_query report.out '[only("sleeps", "short-sleeps") | total("polling_ns")]' '[0,0]'
}

@test "the polling that a vCPU did before the tool attached is in no exit" {
	raw_mode_only
	[[ $MACHINE != ppc64le ]] || skip "POWER does not trace the end of a halt"
	in_lab <<-'END'
		limit=/sys/module/kvm/parameters/halt_poll_ns
		usual=$(cat $limit)
		echo 50000000 >$limit
		guest --loops 0 --nap 5000 nap >guest.json &
		guest=$!
		sleep 3
		echo 0 >$limit
		sleep 1
		kvmstat-bpf --breakdown --for 1 --format json >report.out 2>report.err
		kill -HUP $guest
		wait $guest
		echo $usual >$limit
	END
	assert_query guest.json 'map(.halt_poll_ns) | add > 0' true
	assert_query report.out '[total("halted_ns") > 0, total("polling_ns")]' '[true,0]'
}

@test "a spinning vCPU is in the guest nearly always, and a napping one hardly ever" {
	measure <<-'END'
		guest -name spins spin >spins.json &
		sleep 2
		kill -HUP $!
		wait $!
		run naps --loops 5 --nap 200000 nap
	END
	assert_query report.out '[only("spins", "naps")[0].vcpus[0] | .guest_ns / .watched_ns] |
		[(.[0] | above(0.8)), (.[1] | below(0.05))]' '[true,true]'
	# The guest's own time also has the set-up in the first KVM_RUN, which is slow on a busy emulator.
	for vm in spins naps; do
		assert_query report.out "only(\"$vm\")[0].vcpus[0].watched_ns - $(measured $vm .elapsed_ns) |
			[above(-5e8), below(5e7)]" '[true,true]'
	done
}

@test "the rows of other events have their parts too" {
	only_on amd intel
	measure --event ioport,fault <<-'END'
		run both --loops 15 --delay 40000 --late 30000 pio fault-write
	END
	assert_part both 'named("0x10:POUT")' vmm_ns vmm_ns
	assert_part both 'named("0x40000000+2M:W")' asleep_ns late_ns
}

@test "the table and the CSV have the parts and the share in the guest" {
	raw_mode_only
	in_lab <<-'END'
		hold_guest guest -name web --loops 5 --delay 100000 --delay-sleeps pio
		start_tool text -p $guest --breakdown
		start_tool csv -p $guest --breakdown --format csv
		release_guest $guest
		wait
	END
	grep -E 'Avg time +KVM +VMM +Runqueue +Asleep +Polling +Halted$' text.out
	grep -E "^ *$PIO +5 .*\) +[0-9.]+% +(9[0-9]|100)\.[0-9]+%( +[0-9]\.[0-9]+%){4}$" text.out
	grep -E "^In the guest: pid $(<guest.pid) \(web\), VCPU 0, [0-9]\.[0-9]+% of " text.out
	assert_contains csv.out ,kvm_ns,vmm_ns,runqueue_ns,asleep_ns,polling_ns,halted_ns,guest_ns,watched_ns
	awk -F , -v name="\"$PIO\"" '$9 == name { print $(NF - 17), $(NF - 11) }' csv.out >figures
	assert_query figures "[(.[0] | near($(measured guest .vmm_ns))), (.[1] | near($(measured guest .elapsed_ns)))]" \
		'[true,true]'
}

@test "the classic mode refuses it, and says why" {
	in_lab <<-'END'
		capture classic kvmstat-bpf --attach classic --breakdown -- touch started
	END
	assert_refused classic 1 '--breakdown' 'takes raw tracepoints'
	[ ! -e started ]
}
