# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# Nothing is lost, on four CPUs, whatever the VMs, the reader and the clock do.

load support
load scatter

setup_file() {
	export LAB_CPUS=4 LAB_PATIENCE_S=1500
	boot bpftool "$BUILD/poke" "$BUILD/sabotage.so=sabotage.so" \
		"$BUILD/crowded/kvmstat-bpf=usr/bin/crowded-kvmstat-bpf"
}

assert_possible() {
	assert_query "$1" 'rows | all(is_possible)' true
}

@test "the lab's first CPU keeps running a guest while another restores its FPU without end" {
	in_lab <<-'END'
		taskset 2 guest --loops 0 fpu >/dev/null &
		taskset 1 timeout 60 guest --loops 20000 cpuid >guest.json
	END
	assert_query guest.json '.[0].loops' 20000
}

@test "1,000 short VMs, with reused pids and addresses, moving vCPUs and CPU hot-plug" {
	in_lab <<-'END'
		run_vms() {
			for i in $(seq 250); do
				taskset $((i % 2 ? 15 : 3)) guest --vcpus $((i % 2 + 1)) --hop 3 \
					--loops $((5 + i % 17)) cpuid pio >>guest-$1.json
			done
		}
		plug_cpus() {
			until [ -e done ]; do
				for state in 0 1; do
					echo $state | tee /sys/devices/system/cpu/cpu[23]/online >/dev/null
					sleep 1
				done
				echo >>plugs
			done
		}
		maps_are_empty() {
			[ -z "$(for name in rows vcpus; do bpftool -j map dump name $name; done | grep '"key"')" ]
		}

		start_tool raw --attach raw --by vcpu --format json -i 3
		tools=$tool
		start_tool classic --attach classic --by vcpu --format json -i 3
		tools="$tools $tool"
		crowded-kvmstat-bpf --by vcpu --format json -i 1 --max-rows 512 >crowded.out 2>crowded.err &
		tools="$tools $!"
		await grep -q ^Tracing crowded.err
		outrank $tools

		usual_pid_max=$(cat /proc/sys/kernel/pid_max)
		echo 500 >/proc/sys/kernel/pid_max
		plug_cpus &
		plugger=$!
		for worker in 1 2 3 4; do
			run_vms $worker &
			workers="$workers $!"
		done
		await grep -q '"samples"' raw.out
		! maps_are_empty || exit 1
		wait $workers
		touch done
		wait $plugger
		echo $usual_pid_max >/proc/sys/kernel/pid_max

		await maps_are_empty
		for tool in $tools; do stop_tool; done
		cat guest-*.json >guest.json
		rm guest-*.json
	END
	assert_query guest.json '[(map(select(.vcpu == 0)) | length), (map(.pid) | unique | length < 500)]' \
		'[1000,true]'
	[ "$(wc -l <plugs)" -ge 3 ]
	assert_every_exit raw.out guest.json
	assert_every_exit classic.out guest.json

	# A vCPU that finds no slot has its last exit counted too, as dropped.
	assert_query crowded.out "$(query guest.json 'map(.exits) | add') -
		(map(.dropped, .rows[].samples) | add) | . >= 0 and . <= $(wc -l <guest.json)" true
	assert_query crowded.out 'map(.dropped - .dropped_by.vcpus_full) | add' 0
	assert_query crowded.out 'per_vcpu | length > 1000' true
	assert_possible raw.out
}

@test "a reader at -i 10ms, one stopped for a minute and one with a blocked stdout lose nothing" {
	in_lab <<-'END'
		# The kernel patches its code for the first VM and after the last, which can hang QEMU.
		hold_guest keeper cpuid
		start_tool quick -i 10ms --by vcpu --format json
		quick=$tool
		start_tool stopped -i 1 --by vcpu --format json
		stopped=$tool
		mkfifo blocked.out
		{ until [ -e drain ]; do sleep 1; done; cat >drained; } <blocked.out &
		drainer=$!
		start_tool blocked -i 10ms --by vcpu --histogram --format json
		kill -STOP $stopped

		sleep 60 &
		minute=$!
		while kill -0 $minute 2>/dev/null; do
			guest --rounds 2 --vcpus 2 --loops 300 --delay 100 cpuid pio msr >>guest.json
		done
		cat /proc/$tool/wchan >blocked.in

		kill -CONT $stopped
		touch drain
		for tool in $quick $stopped $tool; do stop_tool; done
		wait $drainer
		rm blocked.out
	END
	assert_contains blocked.in pipe_write
	assert_query stopped.out 'map(.duration_ns) | max >= 6e10' true
	for report in quick.out stopped.out drained; do
		assert_every_exit $report guest.json
		assert_possible $report
	done
}

@test "a guest that makes up a million addresses crowds nobody out" {
	assert_scatter_is_contained 1000000
}

@test "an exit of an hour has its time, and a right deviation" {
	in_lab <<-'END'
		hold_guest guest --loops 3 --delay 4000000 --delay-every 2 pio
		start_tool report -p $guest --histogram --format json
		kill -CONT $guest
		sleep 2
		poke age 3600
		wait $tool
	END
	assert_query report.out 'named(env.PIO)[0] | [.samples, (.max_ns / 1e9 | floor),
		(.total_ns / 1e9 | floor), (.stddev_ns / 1e9 | floor), .histogram[-1].high_ns]' \
		'[3,3604,3604,2080,null]'
}

@test "a bucket that wraps loses nothing, and a reader too late to be sure says so" {
	in_lab <<-'END'
		read_again() { await has_lines report.out $(($(wc -l <report.out) + 2)); }

		export LD_PRELOAD=/sabotage.so SABOTAGE=hour-passes
		hold_guest guest --linger --loops 10 cpuid
		start_tool report -p $guest -i 200ms --cumulative --format json
		unset LD_PRELOAD
		kill -CONT $guest
		await has_lines guest.json 1
		for i in 1 2 3; do
			read_again
			poke count 3000000000
		done
		read_again
		cp report.err early.err
		touch hour-has-passed
		stop_tool
	END
	assert_query report.out '.[-1:] | samples(env.CPUID)' 9000000010
	assert_possible report.out
	run ! grep warning early.err
	assert_contains report.err 'warning: the rows went unread for'
}

@test "a step of the wall clock changes the stamps and nothing else" {
	in_lab <<-'END'
		hold_guest guest --loops 300 --delay 10000 pio
		start_tool report -p $guest -i 200ms --by vcpu --format json
		kill -CONT $guest
		for year in 2040 2001; do
			date -s $year-01-01 >/dev/null
			await grep -q "\"time\":\"$year" report.out
		done
		wait $tool
	END
	assert_every_exit report.out guest.json
	assert_query report.out '[(map(.duration_ns, .rows[].max_ns) | max < 6e10), length < 300]' '[true,true]'
}

@test "nothing stays in the kernel, however the tool ends" {
	in_lab <<-'END'
		leftovers() {
			bpftool prog show | grep kvmstat_
			bpftool map show | grep -E 'name (rows|counters|free_|vcpus|pid_states|listed|drops|new_vcpus)|_bpf\.|classic_'
		}
		is_clean() { [ -z "$(leftovers)" ]; }

		for mode in raw classic; do
			for signal in INT TERM HUP KILL SEGV; do
				start_tool $signal --attach $mode -- sleep 1000
				! is_clean || exit 1
				kill -$signal $tool
				await is_clean
				echo "$mode $signal" >>ends
			done
		done
		assert_quiet_kernel
		# A tracepoint in use would hold its module.
		await rmmod kvm_amd
		await rmmod kvm
		load_kvm
		dmesg -c >/dev/null
	END
	assert_equal "$(wc -l <ends)" 10
}
