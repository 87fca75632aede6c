#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# Guest code. The small guest's is at 0x1000, and its loop is known to the byte.

load support
load files

setup_file() {
	local items=()

	[[ $MACHINE != amd ]] ||
		mapfile -t items < <("$BATS_TEST_DIRNAME/../lab/linux-guest-items" "$BATS_FILE_TMPDIR")
	boot "${items[@]}"
}

@test "the small guest's addresses are ranked, each with its reason" {
	only_on amd intel arm64 riscv64
	in_lab_with <<-'END'
		start_in_modes --event code,vmexit
		capture profile kvmstat-bpf profile --format json -- sh -c 'guest --loops 300 pio cpuid >/dev/null'
		stop_tools
	END
	for report in profile $MODES; do
		assert_query "$report.out" 'of("code") | rows | map(select(.samples == 300).name) | sort | [length, .[0]]' "[2,\"0x1000:$PIO\"]"
	done
	[[ $MACHINE != @(amd|intel) ]] || assert_query profile.out "samples(\"0x1004:$CPUID\")" 300
	assert_in_modes '[of("code", "vmexit") | [total("samples"), total("total_ns")]] | .[0] == .[1]' true
}

@test "a guest that spins has its address at the top of --cycles, and one that sleeps has none" {
	in_lab_with SPIN <<-'END'
		guest -name busy cpuid $SPIN >/dev/null &
		guest -name asleep --loops 0 --delay 900000 --delay-sleeps pio >/dev/null &
		for mode in $MODES; do
			capture $mode kvmstat-bpf profile --cycles --attach $mode --for 1 --by vm --format json
			capture $mode-code kvmstat-bpf profile --attach $mode --for 100ms --format json
		done
	END
	assert_in_modes 'only("busy") | rows | [length, (.[0].name | test("^0x100[0-9a-f]$"))]' '[1,true]'
	assert_in_modes 'total("total_ns") / .[0].duration_ns | above(0.3), below(1.1)' $'true\ntrue'
	assert_in_modes 'only("asleep") | total("samples") | below(10)' true
	# The first that is seen of a running vCPU is an exit, which must not be lost.
	for mode in $MODES; do
		assert_query "$mode-code.out" '[.[0].dropped, (rows[0].name | startswith("[anywhere]:"))]' '[0,true]'
	done
}

@test "symbols name it live, in a recording, and in one that was made without them" {
	only_on amd intel
	in_lab <<-'END'
		printf '%s\r\n\r\n' '00001002 t probe_cpu	[probe]' '00001000 T _stext' '00001000 t write_port' >kallsyms
		hold_guest one -name 'web;1' --loops 200 pio cpuid
		mkdir -p mount/$guest/proc
		cp kallsyms mount/$guest/proc
		chown 1000 mount
		chmod 700 mount
		tools=
		for run in 'named --guestkallsyms kallsyms -o named.kvmstat' 'bare -o bare.kvmstat' \
			'folded --guestmount mount --format folded'; do
			start_tool ${run%% *} profile -p $guest ${run#* }
			outrank $tool
			tools="$tools $tool"
		done
		release_guest $guest
		wait $tools
	END
	assert_contains named.out "write_port:$PIO        200" "probe_cpu [probe]:$CPUID        200"
	assert_contains folded.out "web,1;write_port;$PIO 200" "web,1;probe_cpu [probe];$CPUID 200"
	kvmstat-bpf report named.kvmstat | diff - named.out
	try late report bare.kvmstat --guestmount mount --format folded
	assert_equal "$(grep ' 200$' late.out)" "$(grep ' 200$' folded.out)"
	try diff diff bare.kvmstat named.kvmstat --guestkallsyms kallsyms --format json --reason "$PIO"
	assert_query diff.out 'rows | map([.name, .a_samples, .b_samples])' "[[\"write_port:$PIO\",200,200]]"
}

@test "a Linux guest's loop tops the exits, and its busy function tops --cycles" {
	only_on amd
	in_lab <<-'END'
		guest_work="/busybox mkdir /proc; /busybox mount -t proc proc /proc; /busybox mknod /keys c 4 65"
		guest_work="$guest_work; exec 3</keys; /busybox mknod /port c 1 4; /busybox mknod /random c 1 9"
		guest_work="$guest_work; grep -B 3 -A 3 -E ' (read_port|chacha_permute)\$' /proc/kallsyms"
		for work in 'while :; do dd if=/port bs=4k skip=2 count=4 of=/null 2>/null; done' \
			'dd if=/random of=/null bs=1M' 'while :; do :; done'; do
			guest_work="$guest_work; $work & echo next; read x <&3; kill \$!"
		done
		guest_work="/busybox mknod /null c 1 3; /busybox mkdir /dev; /busybox mknod /dev/null c 1 3; $guest_work"
		mkfifo keys.in keys.out
		linux_guest linux 0 -serial pipe:keys 2>qemu.err &
		qemu=$!
		count=0
		for run in exits 'cycles --cycles' 'user --cycles'; do
			count=$((count + 1))
			# Not "await": its quick polling would starve the guest.
			until [ "$(grep -cs '^next' linux.console)" = $count ]; do kill -0 $qemu; sleep 1; done
			grep '^ffff' linux.console >kallsyms
			set -- $run
			capture $1 kvmstat-bpf profile ${2:-} --for 3 --guestkallsyms kallsyms --format json
			echo >keys.in
		done
		rm keys.in keys.out
	END
	assert_contains kallsyms $' read_port\r'
	assert_query exits.out 'rows[0].name' '"read_port:io"'
	assert_query cycles.out 'rows[0].name' '"chacha_permute"'
	assert_query user.out '(rows | map(select(.name | test("^0x[0-9a-f]{6} \\[user\\]$")).samples) | add) / total("samples") | above(0.5)' true
	for run in exits cycles; do
		echo "# $(query $run.out '"\(rows[0].name) has \(rows[0].samples) of \(total("samples"))"')" >&3
	done
}
