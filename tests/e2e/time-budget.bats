#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# The time budget adds up, and each delay is in its own part, as the kernel's own figures have it.

load support

# One CPU, so that a hog shares the vCPU's, and no CPU waits for its turn in the emulator.
setup_file() {
	LAB_CPUS=1 boot
}

# measure OPTION...: runs the script on stdin, in which the guests print to NAME.json.
# shellcheck disable=SC2034 # The script reads them.
measure() {
	local options=$* workload

	raw_mode_only
	workload=$(cat)
	in_lab_with options workload <<-'END'
		. /cgroups.sh
		# start NAME ARG...: starts a guest, in the cgroup $cgroup if that is set.
		start() {
			(
				[ -z "${cgroup:-}" ] || echo 0 >$cgroups/$cgroup/cgroup.procs
				exec guest -name "$@" >$1.json
			) &
			guest=$!
		}
		end() {
			kill -HUP "$@"
			wait "$@"
		}
		start_hog() {
			ln -sf /bin/busybox /tmp/yes
			/tmp/yes >/dev/null &
			hog=$!
			echo $hog >hog.pid
		}

		start_tool report --breakdown --format json $options
		eval "$workload"
		stop_tool
	END
	assert_query report.out 'map(.dropped) | add' 0
	assert_query report.out 'unaccounted' '[0]'
}

@test "a CPU quota is no wait for a CPU, and takes as long as cpu.stat says" {
	measure --event vmexit,preempt <<-'END'
		limit_cgroup capped cpu.max max
		cgroup=capped start capped spin
		sleep 1
		limit_cgroup capped cpu.max '30000 100000'
		sleep 5
		limit_cgroup capped cpu.max max
		end $guest
		awk '$1 == "throttled_usec" { print $2 * 1000 }' $cgroups/capped/cpu.stat >throttled
	END
	assert_query report.out "of(\"vmexit\") | [(budget(\"quota_ns\") | near($(<throttled))),
		(share(\"runqueue_ns\") | below(0.05)), (share(\"guest_ns\") | above(0.3), below(0.45))]" \
		'[true,true,true,true]'
	assert_query report.out "of(\"preempt\") | named(\"[CPU quota]\")[0].total_ns | near($(<throttled))" true
}

@test "a wait for a CPU is as long as schedstat says, and preempt names who had it" {
	measure --event vmexit,preempt --by vm --names <<-'END'
		start_hog
		start other spin
		other=$guest
		start pair --vcpus 2 spin
		sleep 5
		end $guest $other
		kill $hog
	END
	waited=$(query pair.json 'map(.run_delay_ns) | add')
	assert_query report.out "of(\"vmexit\") | only(\"pair\") |
		[(budget(\"runqueue_ns\") | near($waited)), budget(\"quota_ns\")]" '[true,0]'
	assert_query report.out "of(\"preempt\") | only(\"pair\") | total(\"total_ns\") | near($waited)" true
	# shellcheck disable=SC2016 # The variables are jq's.
	assert_query report.out 'of("preempt") | only("pair") | total("total_ns") as $all | rows |
		map(select(.total_ns > $all / 10) | [.name, .code, .description]) | sort' \
		"$(jq -c --argjson hog "$(<hog.pid)" '[["other [VM \(.pid)]", .pid, "VM"],
			["vCPU 0 [same VM]", 0, "own vCPU"], ["vCPU 1 [same VM]", 1, "own vCPU"],
			["yes [host \($hog)]", $hog, "host task"]]' other.json)"
}

@test "the wait of an idle guest that is woken beside a hog is never called idle" {
	measure --event vmexit,wakeup,preempt --no-idle <<-'END'
		limit_cgroup light cpu.weight 1
		cgroup=light start napper --loops 0 --nap 10000 --halt-poll 0 nap
		sleep 1
		start_hog
		sleep 5
		kill $hog
		end $guest
	END
	waited=$(query napper.json '.[0].run_delay_ns')
	((waited > 1000000000))
	assert_query report.out "of(\"vmexit\") | [samples(env.HLT), (budget(\"runqueue_ns\") | near($waited))]" \
		'[0,true]'
	assert_query report.out "of(\"wakeup\") | named(\"from_halt\")[0] |
		[(.total_ns | above(1e8), below($waited * 1.01)), .samples > 50]" '[true,true,true]'
	assert_query report.out "of(\"preempt\") | named(\"yes [host $(<hog.pid)]\")[0].total_ns |
		above($waited * 0.8)" true
}

@test "late pages are a wait for memory, a slow device is the VMM's, and a halt is idle" {
	measure <<-'END'
		# The pauses let the tool read each VM's budget before the next VM takes its address.
		guest -name late --loops 100 --late 10000 fault-write >late.json
		sleep 1.2
		guest -name device --loops 10 --delay 100000 --delay-sleeps pio >device.json
		sleep 1.2
		guest -name napper --loops 10 --nap 100000 --halt-poll 0 nap >napper.json
	END
	assert_query report.out "[(only(\"late\") | budget(\"memory_ns\") | near($(jq .late_ns late.json))),
		(only(\"device\") | budget(\"vmm_ns\") | near($(jq .vmm_ns device.json))),
		(only(\"napper\") | budget(\"idle_ns\") | near(1e9))]" '[true,true,true]'
}

@test "each report has the exits that have not ended, and covers its whole time" {
	measure -i 500ms <<-'END'
		start device --loops 1 --delay 600000000 --delay-sleeps pio
		start page --loops 1 --late 600000000 fault-write
		start paused --loops 0 --nap 20000 nap
		sleep 2
		kill -USR1 $guest
		await has_lines report.out $(($(wc -l <report.out) + 4))
	END
	assert_query report.out '.[-3:-1] | [(only("device") | share("vmm_ns")),
		(only("page") | share("memory_ns")), (only("paused") | share("paused_ns"))]' '[1,1,1]'
	assert_query report.out '.[-3:-1] | map(.vcpus[].watched_ns - .duration_ns) | unique' '[0]'
}

@test "throttling and a pause are parts of their own, as long as the VMM says" {
	measure <<-'END'
		start slowed --loops 0 --delay 2000 --delay-sleeps pio
		slowed=$guest
		start paused --loops 0 --delay 2000 --delay-sleeps pio
		sleep 1
		kill -USR1 $guest
		throttle_guest $slowed 6 0.3
		throttle_guest $slowed 10 0.03
		kill -USR2 $guest
		sleep 0.2
		end $guest $slowed
	END
	assert_query report.out "[(only(\"slowed\") | budget(\"throttled_ns\") | near($(jq .paused_ns slowed.json))),
		(only(\"paused\") | (budget(\"paused_ns\") | near($(jq .paused_ns paused.json))),
		 budget(\"throttled_ns\"))]" '[true,true,0]'
}

@test "text, CSV, a recording and diff have the same budget" {
	raw_mode_only
	in_lab <<-'END'
		kvmstat-bpf record -o fast --breakdown -q -- guest -name web --loops 5 --nap 200000 nap >fast.json
		kvmstat-bpf record -o slow --breakdown -i 300ms --cumulative --format json -- \
			sh -c 'guest -name web --loops 50 --late 20000 fault-write >slow.json' >live.out
		kvmstat-bpf report slow --breakdown --format json >report.out
		kvmstat-bpf report slow --breakdown --format csv >csv.out
		kvmstat-bpf report slow --breakdown >text.out
		kvmstat-bpf diff fast slow >diff.out
	END
	assert_query report.out '.[0].vms' "$(query live.out '.[-1].vms')"
	assert_equal "$(awk -F , 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i }
		NR == 2 { print $at["budget_memory_ns"] }' csv.out)" "$(query report.out 'budget("memory_ns")')"
	grep -E '^Time budget: pid [0-9]+ \(web\), [0-9.]+% waiting for memory, ' text.out
	grep -E '^Time budget in A: [0-9.]+% idle, ' diff.out
	grep -E '^Time budget in B: [0-9.]+% waiting for memory, ' diff.out
}

@test "unmap names who took a guest's pages, for its VM or else for the whole host" {
	[[ $MACHINE-$KERNEL != amd-5.10 ]] || skip "this kernel has no tracepoint for it"
	in_lab_with <<-'END'
		hold_guest victim -name victim --loops 5 pio
		victim=$guest
		hold_guest spared -name spared --loops 5 pio
		start_in_modes --event unmap --by vm
		ln -sf /bin/busybox /tmp/tee
		mkfifo orders
		/tmp/tee /proc/$victim/clear_refs <orders >/dev/null &
		echo $! >tee.pid
		for _ in 1 2 3; do
			echo 4
			sleep 0.2
		done >orders
		wait $!
		stop_tools
		capture filtered kvmstat-bpf --attach classic --event unmap -p $victim
	END
	assert_in_modes 'rows | map([.name, .samples])' "[[\"tee [host $(<tee.pid)]\",3]]"
	[[ $ATTACH == classic ]] || assert_query raw.out 'rows | map(.vm)' '["victim"]'
	assert_query classic.out 'rows | map([.vm, .pid])' '[["whole host",0]]'
	assert_refused filtered 1 'only for the whole host'
}

@test "the classic mode refuses the waits for a CPU, and says why" {
	in_lab <<-'END'
		capture wakeup kvmstat-bpf --attach classic --event wakeup
		capture preempt kvmstat-bpf --attach classic --event preempt
	END
	assert_refused wakeup 1 'the event wakeup' 'takes raw tracepoints'
	assert_refused preempt 1 'the event preempt' 'takes raw tracepoints'
}
