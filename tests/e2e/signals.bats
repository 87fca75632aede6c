#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# A run ends in good order wherever it is blocked, and a message blames the real cause.

load support
load files

setup_file() {
	boot curl setpriv "$BUILD/sabotage.so=sabotage.so"
}

@test "SIGHUP keeps the open interval of a recording, and reaches the command" {
	in_lab <<-'END'
		start_tool report record -o hup.kvmstat -i 60 -- \
			sh -c 'trap "touch signalled; exit" HUP; guest --loops 50 cpuid >done; while sleep 0.1; do :; done'
		await test -s done
		kill -HUP $tool
		wait $tool
	END
	try read report hup.kvmstat --format json
	assert_query read.out 'samples(env.CPUID)' 50
	[ -e signalled ]
}

@test "each signal ends a run whose output nobody reads, and its recording is whole" {
	in_lab <<-'END'
		for signal in INT TERM HUP; do
			mkfifo $signal.out
			sleep 1000 <$signal.out &
			start_tool $signal record -o $signal.kvmstat -i 10ms --format json --histogram --by vcpu
			guest --vcpus 8 --loops 300 --delay 100 cpuid pio >/dev/null
			await grep -q pipe_write /proc/$tool/stack
			guest --loops 7 msr >/dev/null
			kill -$signal $tool
			wait $tool
			rm $signal.out
		done
	END
	for signal in INT TERM HUP; do
		assert_contains $signal.err 'nobody read standard output'
		try read report $signal.kvmstat --format json
		assert_equal "$(query read.out '[samples(env.CPUID), samples(env.MSR)]') $(<read.err)" '[2400,7] '
	done
}

@test "a slow reader is waited for" {
	in_lab <<-'END'
		mkfifo report.out
		while dd bs=4096 count=1 2>/dev/null >piece && [ -s piece ]; do cat piece; sleep 0.2; done <report.out >read &
		reader=$!
		start_tool report --by vcpu --histogram --format json
		guest --vcpus 128 --loops 10 cpuid pio msr >/dev/null
		stop_tool
		wait $reader
		rm report.out
	END
	(($(stat -c %s read) > 65536 + 4 * 5 * 4096))
	assert_query read 'samples(env.CPUID)' 1280
}

@test "a FIFO that never gets a reader costs the recording, but not the report" {
	in_lab <<-'END'
		mkfifo pipe
		start_tool report record -o pipe --format json
		guest --loops 50 cpuid >/dev/null
		kill -TERM $tool
		wait $tool || echo $? >status
		rm pipe
	END
	assert_equal "$(<status) $(query report.out 'samples(env.CPUID)')" '1 50'
	assert_contains report.err 'nobody read pipe'
}

@test "serve waits again if KVM is unloaded while it attaches" {
	in_lab_with BACKEND <<-'END'
		. /serving.sh
		trap load_kvm EXIT
		echo "rmmod $BACKEND kvm" >unload-kvm
		start_serving serve env SABOTAGE=unload-kvm LD_PRELOAD=/sabotage.so kvmstat-bpf serve
		health >health
		load_kvm
		await health_is waiting
		stop_tool
	END
	assert_contains health no_kvm
	assert_contains serve.err 'KVM was unloaded' 'waiting for KVM again'
}

@test "limits on files and a full disk are named" {
	in_lab <<-'END'
		for limit in 8 16 24; do
			capture files-$limit sh -c "ulimit -n $limit; exec kvmstat-bpf --for 1ms"
		done
		capture size sh -c 'ulimit -f 4; exec kvmstat-bpf record -q -o limited -i 1ms'
		mkdir small
		mount -t tmpfs -o size=8k none small
		capture disk kvmstat-bpf record -q -o small/part -i 1ms --rotate 2K
		umount small
	END
	for limit in 8 16 24; do
		assert_refused files-$limit 1 "raise 'ulimit -n'"
	done
	assert_equal "$(<size.status) $(<disk.status)" '1 1'
	assert_contains size.err "raise 'ulimit -f'"
	assert_contains disk.err 'No space left' 'bound the number of parts with --keep'
	try read report limited
	assert_equal "$(<read.status) $(<read.err)" '0 '
}

@test "serve with an event that uses the ring reads no map between scrapes" {
	in_lab <<-'END'
		. /serving.sh
		start_serving serve kvmstat-bpf serve --event cycles
		sleep 3
		cd /sys/kernel/tracing
		echo >trace
		echo 1 >events/syscalls/sys_enter_bpf/enable
		sleep 2
		scrapeless=$(grep -c sys_bpf trace || true)
		curl -fsS -o /dev/null http://127.0.0.1:9868/metrics
		echo 0 >events/syscalls/sys_enter_bpf/enable
		echo $scrapeless $(grep -c sys_bpf trace) >/tmp/job/calls
		stop_tool
	END
	read -r scrapeless all <calls
	((scrapeless == 0 && all > 0))
}

@test "trace --for holds beside a hog, and however late the tool is" {
	raw_mode_only
	in_lab <<-'END'
		while :; do :; done &
		guest --loops 0 --delay 5000 --delay-sleeps pio >/dev/null &
		start_tool trace trace --for 1 --stacks --format json
		sleep 0.3
		kill -STOP $tool
		sleep 3
		kill -CONT $tool
		wait $tool
	END
	assert_query trace.out 'map(select(.type == "exit").time | (.[:19] + "Z" | fromdate) + (.[19:-1] | "0" + . | tonumber)) |
		[length > 5, (max - min | below(1.01))]' '[true,true]'
}

@test "serve and trace take a guest's symbols" {
	in_lab <<-'END'
		. /serving.sh
		echo '00001000 t write_port' >kallsyms
		start_serving serve kvmstat-bpf serve --event code --guestkallsyms kallsyms
		start_tool trace trace --event code --guestkallsyms kallsyms --slower-than 0
		linger_guest guest --loops 20 pio
		scrape page
		stop_tool
	END
	assert_contains page.prom "key=\"write_port:$PIO\"} 20" 'kvmstat_vm_vcpus{'
	assert_contains trace.out "write_port:$PIO"
}

@test "mounted guests' symbols are freed as they end, and a reused pid gets its own" {
	in_lab <<-'END'
		seq 60000 | awk '{ printf "%08x t function_%d\n", 1048576 + 16 * $1, $1 }' >many
		mkdir mount
		start_tool report profile --guestmount mount -i 200ms --format json
		for name in a b c d e f; do
			echo 4999 >/proc/sys/kernel/ns_last_pid
			hold_guest $name --loops 5 pio
			mkdir -p mount/$guest/proc
			{ echo "00001000 t in_$name"; cat many; } >mount/$guest/proc/kallsyms
			release_guest $guest
			await grep -q "in_$name" report.out
			awk '/^RssAnon/ { print $2 }' /proc/$tool/status >$name.kb
		done
		stop_tool
		rm -r many mount
	END
	assert_equal "$(sort -u ./?.pid | wc -l)" 1
	(($(<f.kb) - $(<b.kb) < 2048))
}

@test "a slow clock source is warned of, at the start and in check" {
	in_lab <<-'END'
		source=/sys/devices/system/clocksource/clocksource0/current_clocksource
		usual=$(cat $source)
		echo hpet >$source
		capture report kvmstat-bpf --for 1ms
		capture check kvmstat-bpf check
		echo $usual >$source
	END
	assert_contains report.err 'warning: the clock source is hpet'
	assert_contains check.out 'note  clock'
}
