#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# We agree with "perf kvm stat", recorded in the same run.

load support
load files

# The perf of Linux 5.10 has no "msr".
keyed_events=mmio,ioport,msr
[[ $KERNEL != 5.10 ]] || keyed_events=mmio,ioport

setup_file() {
	local items=()

	[[ $MACHINE == intel ]] ||
		mapfile -t items < <("$BATS_TEST_DIRNAME/../lab/linux-guest-items" "$BATS_FILE_TMPDIR")
	boot perf "${items[@]}"
}

# Runs the script in $1 under perf and both attach modes, for tables in perf.out, ours.out and classic.out.
# Those of the events with keys are in perf-keys.out, ours-keys.out and classic-keys.out.
measure_with_both() {
	in_lab <<-END
		echo '. /helpers.sh; $1' >workload
		start() {
			start_tool "\$@"
			tools="\$tools \$tool"
		}

		start classic --attach classic
		start classic-keys --attach classic --event $keyed_events
		start ours
		start ours-keys --event $keyed_events
		outrank \$tools
		perf kvm stat record -a sh workload 2>record.err
		stop_tools
		stdio=\$(perf kvm stat report -h 2>&1 | grep -o -m 1 -e --stdio || true)
		perf kvm stat report \$stdio 2>perf.out
		for event in ${keyed_events//,/ }; do
			perf kvm stat report \$stdio --event \$event 2>>perf-keys.out
		done
		# perf warns of this now and then if CPUs run in parallel. It is not part of its table.
		sed -i '/^Warning:/d; /out of order events recorded/d' perf.out perf-keys.out
		kvmstat-bpf report perf.data.guest >file.out
		kvmstat-bpf report perf.data.guest --event $keyed_events >file-keys.out
		rm perf.data.guest
	END
}

# One parser for both tables: the name and the samples of each row.
table_counts() {
	sed -nE 's/^ *(.*[^ ]) +([0-9]+) +[0-9.]+% +[0-9.]+%( +[0-9.]+us){3} \( \+- *[0-9.]+% \)$/\1 \2/p' \
		"$1" | sort
}

# What is left of a table without its rows and figures. perf 6.12 has a wider first column.
table_frame() {
	grep -v '% )$' "$1" | sed -E 's/^ +//; s/time:[0-9]+\.[0-9]{2}us/time:T/'
}

# Linux 7.3 skips a raw program on a CPU where one vCPU has preempted another inside it. Then no key
# may have more than perf has, and what the keys lack must be shown as lost.
assert_keys_lack_only_the_lost() {
	assert_contains ours-keys.err 'a vCPU was preempted inside it'
	awk -v lost="$(awk '/^Lost events/ { sum += $3 } END { print sum }' ours-keys.out)" '
		{ lacking[$1] += NR == FNR ? $2 : -$2 }
		END {
			for (key in lacking) { if (lacking[key] < 0) exit 1; sum += lacking[key] }
			print sum " lacking, " lost " lost"
			exit sum > lost
		}' <(table_counts perf-keys.out) <(table_counts ours-keys.out)
}

assert_keys_are_perfs() {
	local reports=(classic-keys.out)

	assert_contains ours-keys.err "$ATTACH tracepoints"
	if [[ $KERNEL == newest* ]] && grep -q '^Lost events' ours-keys.out; then
		assert_keys_lack_only_the_lost
	else
		reports+=(ours-keys.out)
	fi
	for report in "${reports[@]}"; do
		diff <(table_counts "$report") <(table_counts perf-keys.out)
		diff <(table_frame "$report") <(table_frame perf-keys.out)
	done
}

# perf leaves rows of equal counts in no order.
assert_file_gives_perfs_tables() {
	assert_same_tables <(sort -b file.out file-keys.out) <(sort -b perf.out perf-keys.out)
}

@test "the small guest's tables are perf's" {
	measure_with_both 'guest --vcpus 3 --loops 300 cpuid pio msr mmio hlt >guest.json
		guest --loops 100 pio-in msr-write mmio-read mmio-rmw doorbell scatter >keys.json'

	table_counts perf.out >perf.counts
	assert_contains perf.counts "$CPUID 900" "$PIO 1000" "$HLT 900"
	assert_equal "$(table_counts ours.out)" "$(<perf.counts)"
	assert_equal "$(table_counts classic.out)" "$(<perf.counts)"
	assert_equal "$(table_frame ours.out)" "$(table_frame perf.out)"

	table_counts perf-keys.out >keys.counts
	assert_contains keys.counts '0x10:POUT 900' '0x10:PIN 100' '0xd0000000:W 900' '0xd0000020:R 100'
	assert_keys_are_perfs
	assert_file_gives_perfs_tables
}

@test "the boot of a Linux guest with two vCPUs has perf's counts" {
	[[ $MACHINE != intel ]] || skip "a Linux guest takes too long under Bochs"
	measure_with_both 'guest_work="/busybox nproc" linux_guest linux 1 -smp 2'

	assert_equal "$(grep -A 1 'guest is up' linux.console | tr -d '\r' | xargs)" 'guest is up 2'
	table_counts perf.out >perf.counts
	[ "$(wc -l <perf.counts)" -ge 6 ]
	assert_equal "$(table_counts ours.out)" "$(<perf.counts)"
	assert_equal "$(table_counts classic.out)" "$(<perf.counts)"

	table_counts perf-keys.out >keys.counts
	assert_contains keys.counts 0x3f8:POUT 0xcfc:PIN :R :W
	assert_keys_are_perfs
	assert_file_gives_perfs_tables
}

@test "a Linux guest under QEMU is listed, named and measured while it runs, and paused by \"stop\"" {
	[[ $MACHINE != intel ]] || skip "a Linux guest takes too long under Bochs"
	in_lab <<-'END'
		mkfifo monitor.in monitor.out
		linux_guest web,,1 600 -monitor pipe:monitor 2>qemu.err &
		echo $! >qemu.pid
		# Not "await": its quick polling would starve the guest.
		until grep -qs 'guest is up' web,,1.console; do sleep 1; done
		kvmstat-bpf list --format json >list.out
		capture all kvmstat-bpf --vm web,1 --by vm --for 3 --format json
		capture busy kvmstat-bpf -p $! --no-idle --for 3 --format json

		start_tool stopped -i 500ms --format json
		await grep -q '"samples"' stopped.out
		printf 'stop\ninfo registers\n' >monitor.in
		sleep 2
		echo cont >monitor.in
		await has_lines stopped.out $(($(wc -l <stopped.out) + 3))
		stop_tool
		rm monitor.in monitor.out
	END
	assert_query list.out 'map([.pid, .vm, .vms, .vcpus, .manager])' \
		"[[$(<qemu.pid),\"web,1\",1,1,\"qemu\"]]"
	assert_query all.out 'rows | max_by(.total_ns) | [.vm, .name]' '["web,1","hlt"]'
	assert_query busy.out '[samples("hlt"), (rows | length > 0)]' '[0,true]'
	assert_query stopped.out '[(map(.paused[].paused_ns) | add | above(15e8)), .[-1].paused,
		map(.stuck[]), (rows | map(.max_ns) | max | below(15e8))]' '[true,[],[],true]'
}

@test "a QEMU that runs without KVM is called that, with no empty table" {
	[[ $MACHINE != intel ]] || skip "QEMU is not on this machine"
	in_lab <<-'END'
		qemu-system-x86_64 -accel tcg -S -m 16 -nodefaults -display none -L /linux-guest &
		await grep -q '^Threads:.[3-9]' /proc/$!/status
		capture report kvmstat-bpf -p $! --for 100ms
	END
	assert_contains report.err '(qemu-system-x86) has no KVM VM' '-accel kvm'
	assert_contains report.out 'no KVM guest to measure has run'
	run ! grep VM-EXIT report.out
}
