#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# Recordings of real guests. They are read here, outside the lab.

load support
load files

setup_file() {
	local items=()

	[[ $MACHINE != amd ]] || mapfile -t items < <("$BATS_TEST_DIRNAME/../lab/screen-items" && echo perf)
	boot "${items[@]}"
}

@test "a report from the file is what was printed live, byte for byte" {
	local shown='--event vmexit,userspace --by vcpu --histogram --percentiles --names'

	[[ $ATTACH != raw ]] || shown+=' --breakdown'
	in_lab_with shown <<-'END'
		hold_guest 'one' -name 'a "quoted" näme' --vcpus 2 --loops 2000 cpuid pio msr
		tools=
		for run in "text -i 200ms $shown" "json -i 200ms --cumulative --format json $shown" \
			"csv --format csv --by vm" "some --vcpu 1 --no-idle -k time"; do
			start_tool ${run%% *} record -o ${run%% *}.kvmstat -p $guest ${run#* }
			tools="$tools $tool"
		done
		release_guest $guest
		wait $tools
	END
	# shellcheck disable=SC2086 # They are several.
	{
		TZ=UTC kvmstat-bpf report text.kvmstat -i 200ms $shown | diff - text.out
		kvmstat-bpf report json.kvmstat -i 200ms --cumulative --format json $shown | diff - json.out
	}
	kvmstat-bpf report csv.kvmstat --format csv --by vm | diff - csv.out
	kvmstat-bpf report some.kvmstat -k time | diff - some.out
	assert_query json.out "of(\"vmexit\") | [(length > 1), (.[-1:] | samples(\"$MSR\") >= 4000)]" '[true,true]'

	zstd --test -q json.kvmstat
	zstdcat json.kvmstat >lines
	assert_query lines 'map(select(.type == "vm").vm) | unique' '["a \"quoted\" näme"]'
	assert_query lines '.[0].host | [(.kernel | length > 3), .settings["kvm.halt_poll_ns"] != null]' '[true,true]'
	assert_contains json.err "Recorded $(query lines 'map(select(.type == "end")) | length') interval(s) in json.kvmstat"
}

@test "a file is replaced only with --force, and only by a run that has attached" {
	in_lab <<-'END'
		echo precious >kept
		ln -s elsewhere link
		capture refused kvmstat-bpf record -o kept --for 1ms
		capture linked kvmstat-bpf record -o link --for 1ms
		capture failed kvmstat-bpf record -o kept --force --reason no-such-exit
		cp kept after-failure
		capture forced kvmstat-bpf record -o kept --force --for 1ms -q
		rm link
		kvmstat-bpf record -o - -- sh -c 'echo chatter; guest --loops 50 cpuid' 2>piped.err >piped
	END
	assert_refused refused 1 'kept exists' --force
	assert_refused linked 1 'link exists'
	assert_equal "$(<after-failure) $(<forced.status) $(<forced.out)" 'precious 0 '
	zstd --test -q <kept
	assert_contains piped.err chatter
	try read report - --format json <piped
	assert_equal "$(query read.out "samples(\"$CPUID\")") $(<read.err)" '50 '
}

@test "after SIGKILL or a full disk, every finished interval opens" {
	in_lab <<-'END'
		guest --loops 0 cpuid pio >/dev/null &
		start_tool killed record -o killed.kvmstat -i 20ms --format json
		await has_lines killed.out 10
		kill -KILL $tool
		wait $tool || true

		mkdir /small
		mount -t tmpfs -o size=8k small /small
		capture full kvmstat-bpf record -o /small/full -i 20ms --format json
		cp /small/full full.kvmstat
		umount /small
	END
	kvmstat-bpf report killed.kvmstat -i 1ms --format json >again.out
	assert_equal "$(head -n "$(wc -l <killed.out)" again.out)" "$(head -n "$(wc -l <killed.out)" killed.out)"

	assert_equal "$(<full.status)" 1
	assert_contains full.err 'No space left on device' 'the intervals before this one are whole'
	zstd --test -q full.kvmstat
	kvmstat-bpf report full.kvmstat -i 1ms --format json | diff - full.out
}

@test "rotation keeps the last parts, and goes on after them" {
	in_lab <<-'END'
		guest --loops 0 cpuid >/dev/null &
		mkdir theirs
		chown 1000 theirs
		touch theirs/log.1 theirs/log.20260102
		kvmstat-bpf record -o theirs/log -i 10ms -c 20 --rotate 1K --keep 3 --format json >live.out
		capture again kvmstat-bpf record -o theirs/log --rotate 1K --for 1ms
		ls theirs >first
		cp theirs/log.0* .
		kvmstat-bpf record -q -o theirs/log --rotate 1K --keep 3 --for 1ms --force
		ls theirs >second
	END
	assert_refused again 1 'exists' 'go on after it with --force'
	assert_equal "$(grep -c '^log\.0' first) $(grep -v '^log\.0' second | xargs)" '3 log.1 log.20260102'
	assert_equal "$(diff first second | grep -c '^[<>]')" 2
	kvmstat-bpf report log.0* -i 1ms --format json >kept.out
	[ "$(wc -l <kept.out)" -ge 3 ]
	tail -n "$(wc -l <kept.out)" live.out | diff - kept.out
}

@test "the size does not depend on the exits" {
	only_on amd
	in_lab <<-'END'
		for delay in 0 30000; do
			guest --loops 0 --delay $delay --delay-sleeps pio >/dev/null &
			kvmstat-bpf record -o $delay.kvmstat --for 10 -p $! --format json >$delay.out
			kill $!
		done
		perf kvm -o perf.data stat record guest --loops 5000 cpuid >/dev/null
		perf kvm -o idle.data stat record guest --loops 1 cpuid >/dev/null
		echo $((($(stat -c %s perf.data) - $(stat -c %s idle.data)) / 5000)) >per-exit
		rm ./*.data
	END
	read -r busy slow < <(stat -c %s 0.kvmstat 30000.kvmstat | xargs)
	echo "# $(query 0.out 'total("samples")') exits take $busy bytes, and $(query 30000.out 'total("samples")') take $slow; perf takes $(<per-exit) for each" >&3
	assert_query 0.out "total(\"samples\") / $(query 30000.out 'total("samples")') | above(100)" true
	((busy < 2 * slow))
	((6 * busy * 1000 < 60 * 100000 * $(<per-exit)))
}

@test "what perf writes, plain, piped or compressed, gives its tables" {
	only_on amd
	in_lab <<-'END'
		stdio=$(perf kvm stat report -h 2>&1 | grep -o -m 1 -e --stdio || true)
		echo 'guest --vcpus 2 --loops 200 cpuid pio mmio >/dev/null' >workload
		perf kvm -o plain.data stat record -k monotonic sh workload
		perf kvm -i plain.data stat report $stdio 2>perf.out
		perf kvm stat record -o - sh workload >piped.data
		perf kvm -o packed.data stat record -z sh workload
		perf kvm -o perf.data.kvm --host --guest record -e cpu-clock sh workload
		date -u +%F >today
	END
	try plain report plain.data
	# Some releases of perf leave equal counts in no order.
	assert_same_tables <(sort -b plain.out) <(sort -b perf.out)
	for file in piped packed; do
		try $file report $file.data --format json --by vm
		assert_query $file.out '[samples("cpuid"), samples("io"), (rows | map(.vm) | unique)]' '[400,400,["guest"]]'
	done
	try dated report plain.data --format json
	assert_query dated.out '.[0].time[:4]' "\"$(head -c 4 today)\""
	try cycles report perf.data.kvm --event vmexit
	assert_refused cycles 1 'has no exit events' 'perf kvm stat record'
}

@test "a script for \"perf kvm stat\" works as it is" {
	in_lab <<-'END'
		guest --loops 0 cpuid pio >/dev/null &
		capture first kvmstat-bpf stat record -a -- sleep 2
		cp perf.data.guest first.kvmstat
		capture second kvmstat-bpf stat record -a -m 2048 sleep 2
		capture report kvmstat-bpf stat report --stdio -k time
	END
	assert_equal "$(cat {first,second,report}.status {first,second,report}.out | xargs)" '0 0 0'
	cmp first.kvmstat perf.data.guest.old
	run ! cmp -s first.kvmstat perf.data.guest
	assert_equal "$(sed -E '/% \)$/d; s/[0-9.]+/N/g' report.err)" \
		"$(sed -E '/% \)$/d; /^unknown/d; s/[0-9.]+/N/g' "$DATA/riscv64-6.12.report.txt")"
	grep -E "^ *$CPUID +[0-9]+( +[0-9.]+%){2}( +[0-9.]+us){3} \( \+- +[0-9.]+% \)$" report.err
	awk '/% \)$/ { print $4 }' report.err | sort -c -s -r -n
}

@test "\"stat live\" lists the slow exits, counts them all, and quits on q" {
	only_on amd
	in_lab <<-'END'
		hold_guest slow --loops 30 --delay 200000 --delay-every 10 --delay-sleeps pio
		start_tool live stat live -p $guest -d 100 --duration 150000
		release_guest $guest
		wait $tool

		. /screen.sh
		open_window 'kvmstat-bpf stat live; echo "ended with $?"'
		see running 'Total Samples'
		press x q
		see ended 'ended with 0'
		terminal_modes >after
		stty -F "$(tmux display -p '#{pane_tty}')" -a >settings
		tmux kill-server
	END
	assert_equal "$(<live.out)" ''
	assert_equal "$(grep -cE "^[0-9]+ VM $(<slow.pid), vcpu 0: io event took [0-9]{6,}usec$" live.err)" 3
	grep -E '^ +io +30 ' live.err
	assert_contains settings ' icanon ' ' echo '
}
