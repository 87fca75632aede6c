#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# "serve --record": the rolling recording beside the metrics.

load support
load serving

setup_file() {
	boot curl setpriv script
}

# The series of a scrape, less those whose presence depends on the guest's timing.
series_of() {
	metrics "$1" 'map(select(.reason // "cpuid" | test("cpuid")) | del(.value, .le)) | unique[]'
}

@test "scrapes take no exit from the recording, and the recording changes no series" {
	serve_in_lab <<-'END'
		rm -rf /tmp/log
		hold_guest guest --linger --vcpus 2 --loops 1500 --delay 1000 -name web cpuid
		start_serving plain kvmstat-bpf serve --listen 127.0.0.1:9000
		plain=$tool
		start_serving serve kvmstat-bpf serve --record /tmp/log --record-every 700ms
		kill -CONT $guest
		until test -s guest.json; do scrape meanwhile; done
		scrape recording
		scrape plain 127.0.0.1:9000
		stop_tool
		tool=$plain stop_tool
		await is_stopped $guest
		release_guest $guest
		kvmstat-bpf report /tmp/log --by vcpu --format json >report.json
		capture counters kvmstat-bpf report /tmp/log --counters --by vcpu --format json
	END
	assert_well_formed recording.prom
	assert_query report.json 'rows | map(select(.name == "cpuid") | [.vcpu, .samples])' '[[0,1500],[1,1500]]'
	assert_metrics recording.prom 'of("vm_exits_total") | map(select(.reason == "cpuid") | .value)' '[3000]'
	assert_equal "$(series_of plain.prom | grep -vxFf <(series_of recording.prom))" ''
	assert_equal "$(series_of recording.prom | grep -vxFf <(series_of plain.prom) | grep -v keyed_rows)" ''
	assert_equal "$(<counters.status)" "$([[ $ATTACH == raw ]] && echo 0 || echo 1)"
}

@test "an incident that has ended is found in the folder by a user who is not root" {
	serve_in_lab <<-'END'
		. /cgroups.sh
		mount_cgroups v1
		rm -rf /tmp/log
		mkdir -p $cgroups/cpu/machine
		start_in cpu/machine/web taskset 2 guest -name web spin
		start_serving serve kvmstat-bpf serve --record /tmp/log --record-every 1
		sleep 3
		echo 30000 >$cgroups/cpu/machine/cpu.cfs_quota_us
		sleep 1
		during=$(date '+%F %T')
		sleep 4
		echo -1 >$cgroups/cpu/machine/cpu.cfs_quota_us
		sleep 5
		as_user='/usr/bin/setpriv --reuid 1000 --regid 1000 --clear-groups'
		$as_user kvmstat-bpf why /tmp/log --from "$during" --for 3 --format json >during.json
		$as_user kvmstat-bpf why /tmp/log --from -3s --format json >after.json
		stop_tool
	END
	if [[ $ATTACH == raw ]]; then
		assert_query during.json '.[0].findings | map([.vm, .cause, .likely])' '[["web","cpu_quota",false]]'
	else
		assert_query during.json '.[0].findings | map([.vm, .likely])' '[["web",true]]'
	fi
	assert_query after.json '.[0] | [(.vms | map(.vm)), (.findings | map(select(.cause == "cpu_quota")))]' '[["web"],[]]'
}

@test "a bad folder and a full disk stop only the recording, and only for a while" {
	serve_in_lab <<-'END'
		rm -rf /tmp/disk
		start_serving serve kvmstat-bpf serve --record /tmp/disk/log --record-every 100ms
		scrape missing
		mkdir /tmp/disk.new
		mount -t tmpfs -o size=256k tmpfs /tmp/disk.new
		ln -s disk.new /tmp/disk
		await grep -q 'again' serve.err
		until cat /dev/zero >>/tmp/disk/filler 2>/dev/null; grep -q 'No space' serve.err; do
			sleep 0.1
		done
		linger_guest guest --loops 40 cpuid
		scrape full
		rm /tmp/disk/filler
		await has_lines serve.err $(($(grep -n 'No space' serve.err | cut -d : -f 1) + 1))
		stop_tool
		release_guest $guest
		capture report kvmstat-bpf report /tmp/disk/log
		umount /tmp/disk.new
	END
	assert_well_formed missing.prom
	assert_host_has_every_exit full.prom guest.json
	assert_equal "$(grep -oE 'No such file|No space|log again' serve.err | paste -sd ,)" \
		'No such file,log again,No space,log again'
	assert_equal "$(<report.status)$(<report.err)" 0
}

@test "on a terminal, --summary has the budget that the host allows, and Ctrl-C ends with the total" {
	in_lab <<-'END'
		[ -d /dev/pts ] || { mkdir /dev/pts && mount -t devpts devpts /dev/pts; }
		guest -name web --loops 0 --delay 1000 cpuid >/dev/null &
		export NO_COLOR=1
		for run in 'summary --summary' table trace; do
			set -- $run
			name=$1
			[ $1 = trace ] && set -- trace --slower-than 1us --rate 5 || set -- -i 500ms ${2:-}
			script -qec "exec kvmstat-bpf $* 2>$name.err" /dev/null </dev/null >$name.raw &
			await grep -qs '^Tracing' $name.err
			sleep 2
			killall -INT kvmstat-bpf
			wait $!
			tr -d '\r' <$name.raw >$name.out
		done
	END
	(($(cat {summary,table,trace}.out | wc -L) <= 80))
	grep -E "^ +total web +[0-9]+ +$([[ $ATTACH == raw ]] && echo '[0-9]+' || echo -) " summary.out
	grep -E '^Total: web \(pid [0-9]+\) on ' table.out
	assert_equal "$(awk '$1 == "cpuid" { sum += last; last = $2 } END { print sum - last, (sum > 0) }' table.out)" '0 1'
	grep -E '^[0-9:.]{12} .* cpuid .* web$' trace.out
}
