#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# Files of perf's, read on the build machine: real ones with perf's own reports, and forged ones.

load support
load files

forge=$BUILD/forge

busy_host() {
	awk -v cpus=4 -v exits="$1" -v round="$2" -f "$BATS_TEST_DIRNAME/../files/busy-host.awk"
}

# times FILE ARG...: [name, samples, total_ns] for each row.
times_in() {
	kvmstat-bpf report --format json "$@" | query /dev/stdin 'rows | map([.name, .samples, .total_ns]) | sort'
}

@test "x86 files give perf's tables, to the digit" {
	try amd report "$DATA/x86-amd-6.1.data" --event vmexit,mmio,ioport,msr
	assert_same_tables amd.out "$DATA/x86-amd-6.1.report.txt"
	try intel report - --event vmexit,mmio,ioport < <(cat "$DATA/x86-intel-6.1.data")
	assert_same_tables intel.out "$DATA/x86-intel-6.1.report.txt"
}

@test "so does POWER's, but for a trap that perf has no name for" {
	try ours report "$DATA/ppc64le-6.1.data" --event vmexit,hcall
	sed '/^unknown kvm exit/d; s/UNKNOWN/H_FAC_UNAVAIL/' "$DATA/ppc64le-6.1.report.txt" >perf.out
	assert_same_tables ours.out perf.out
}

@test "on arm64 and riscv64, perf times the guest's runs, and we time what is between them" {
	for machine in arm64-6.1 riscv64-6.12; do
		try ours report "$DATA/$machine.data" --format json
		read -r samples time_us < <(sed -nE 's/^Total Samples:([0-9]+).*:([0-9.]+)us\./\1 \2/p' \
			"$DATA/$machine.report.txt")
		# The last exit has no entry.
		assert_query ours.out 'total("samples")' $((samples - 1))
		# The two kinds of time make up the file's, to perf's rounding.
		assert_query ours.out ".[0].duration_ns - total(\"total_ns\") - $time_us * 1000 | fabs | below(6)" true
	done
}

@test "either byte order, piped and compressed files all say the same" {
	for flags in '' --big --pipe --zstd '--big --pipe --zstd'; do
		for arch in x86 s390x loongarch64; do
			# shellcheck disable=SC2086 # They are several.
			"$forge" $flags <"$DATA/$arch.script" >$arch.data
		done
		# The first is stored after its entry. The last has the name that the file's kernel gave it.
		assert_equal "$(times_in x86.data)" \
			'[["CPUID",1,3000],["EPT_MISCONFIG",1,5000],["IO_INSTRUCTION",1,9000],["NEWER",1,7000]]'
		assert_equal "$(times_in - --event mmio,ioport < <(cat x86.data))" \
			'[["0x3f8:POUT",1,8000],["0xfee00300:W",1,4000]]'
		assert_equal "$(times_in x86.data --event mmio --whole-exit)" '[["0xfee00300:W",1,5000]]'
		assert_equal "$(times_in s390x.data)" '[["DIAG (0x500) KVM virtio functions",1,5000],["Wait state",1,3000]]'
		assert_equal "$(times_in loongarch64.data)" '[["CPUCFG",1,3000],["Interrupt",1,5000]]'
	done
}

@test "a reused pid is another VM, named after its parent" {
	"$forge" <"$DATA/x86.script" >x86.data
	try vms report x86.data --by vcpu --format json
	assert_query vms.out 'rows | map([.vm_id, .pid, .vm, .vcpu]) | unique' '[[1,500,"qemu",3],[2,500,"systemd",0]]'
	assert_equal "$(times_in x86.data --vm systemd)" '[["IO_INSTRUCTION",1,9000]]'
}

@test "a busy host's table is perf's, whether rounds are short, long or not marked" {
	[[ $(uname -m) == x86_64 ]] || skip "perf reports only on its own architecture"
	for round in 50 40000 0; do
		busy_host 140000 $round | "$forge" >perf.data
		perf kvm -i perf.data stat report 2>perf.out
		try ours report perf.data
		assert_same_tables ours.out perf.out
	done
	busy_host 140000 50 | "$forge" --big >big.data
	perf kvm -i big.data stat report 2>perf.out
	try ours report big.data
	assert_same_tables ours.out perf.out
}

@test "intervals are cut exactly, and add up" {
	busy_host 20000 500 | "$forge" >perf.data
	try whole report perf.data --format json
	try cut report perf.data --format json -i 10ms
	assert_query cut.out '[(.[:-1] | map(.duration_ns) | unique), total("samples"), total("total_ns")]' \
		"$(query whole.out '[[10000000], 20000, total("total_ns")]')"
	try part report perf.data --format json --from 20ms --for 30ms
	assert_query part.out '[.[0].duration_ns, by_name]' "$(query cut.out '[30000000, (.[2:5] | by_name)]')"
	try dated report perf.data --from 14:30
	assert_refused dated 2 'does not say when it was made' 'such as 90s'
}

@test "lost events are reported, and no time spans them" {
	"$forge" >perf.data <<-END
		$(grep ^format "$DATA/x86.script")
		kvm_exit 1000 500 501 0 10 0 1 0 0 0
		kvm_entry 2000 500 501 0 0 0
		kvm_exit 3000 500 501 0 10 0 1 0 0 0
		lost 40
		kvm_entry 900000 500 501 0 0 0
		kvm_exit 901000 500 501 0 10 0 1 0 0 0
		kvm_entry 903000 500 501 0 0 0
		lost 2
	END
	try lossy report perf.data --format json
	assert_contains lossy.err 'perf lost 42 events' 'larger -m'
	assert_query lossy.out '[total("samples"), total("total_ns"), .[0].dropped_by.missed, .[0].dropped]' '[2,3000,42,43]'
}

@test "a sample that comes too late to be sorted is lost, and makes no wrong time" {
	busy_host 1000 10 >script
	echo 'kvm_exit 1000000001 500 501 0 99 0 1 0 0 0' >>script
	"$forge" <script >perf.data
	try late report perf.data --format json
	assert_query late.out '[.[0].dropped_by.missed, (rows | map(.code) | index(99)),
		total("samples") + .[0].dropped_by.entry_unseen]' '[1,null,1000]'
}

@test "a file without the events says how to record them" {
	echo 'format sched sched_switch prev_pid:4' | "$forge" --pipe >other.data
	try other report other.data
	assert_refused other 1 'has no exit events' 'perf kvm stat record'
	try cpuid report "$DATA/x86-amd-6.1.data" --event cpuid
	assert_refused cpuid 1 'lacks kvm:kvm_cpuid' '-e kvm:kvm_cpuid'
	try irq report "$DATA/x86-amd-6.1.data" --event irq
	assert_refused irq 1 "use 'kvmstat-bpf record --event irq'"
	try port report "$DATA/arm64-6.1.data" --event ioport
	assert_refused port 2 "arm64 has no event 'ioport'"
	try split report "$DATA/arm64-6.1.data" --breakdown
	assert_refused split 1 'has no breakdown'
	try mixed report "$DATA"/x86-{amd,intel}-6.1.data
	assert_refused mixed 1 'is from Intel VMX, and what came before from AMD SVM'
}

@test "damage is named with its position, and what came before is reported" {
	head -c 100000 "$DATA/x86-amd-6.1.data" >short.data
	try short report short.data
	assert_refused short 1 'cut short or damaged from byte 100000'

	busy_host 1000 10 | "$forge" --pipe >piped.data
	size=$(stat -c %s piped.data)
	head -c $((size - 20)) piped.data >short.data
	try short report short.data --format json
	assert_contains short.err 'is cut short at byte'
	assert_query short.out 'total("samples") | above(990)' true
	{ cat piped.data; head -c 64 /dev/zero; } >zeros.data
	try zeros report zeros.data --format json
	assert_contains zeros.err "is damaged at byte $size"
	assert_equal "$(<zeros.status) $(query zeros.out 'total("samples")')" '1 1000'
}

@test "a format that would crash libtraceevent costs only its names" {
	sed 's|{ 200, "NEWER" }|{ 200 / 0, "NEWER" }, { 1 % 0, 2 }|' "$DATA/x86.script" | "$forge" >x86.data
	[[ $(times_in x86.data) == '[["CPUID",1,3000],'*'"UNKNOWN(200)",1,7000]]' ]]
}

@test "\"stat report\" has perf 6.12's habits" {
	cp "$DATA/x86-amd-6.1.data" perf.data.guest
	try default stat report --stdio
	assert_equal "$(<default.out)" ''
	assert_same_tables default.err <(head -n 14 "$DATA/x86-amd-6.1.report.txt")
	assert_equal "$(grep VM-EXIT default.err)" "$(grep VM-EXIT "$DATA/riscv64-6.12.report.txt")"

	for order in 'time npf interrupt io cpuid msr' 'mean_t interrupt npf io cpuid msr' \
		'max_t npf interrupt cpuid io msr' 'min_t interrupt npf io msr cpuid' \
		'ev_name npf msr io interrupt cpuid'; do
		try sorted --guest stat rep -k "${order%% *}" -f
		assert_equal "${order%% *} $(awk '/% )$/ { print $1 }' sorted.err | xargs)" "$order"
	done
	try one -i "$DATA/x86-amd-6.1.data" stat report --event=ioport --vcpu 1 --pid 112,7
	assert_contains one.err 'Analyze events for pid(s) 112,7, VCPU 1:' 'Total Samples:50,'

	try host --host stat report
	assert_refused host 1 'there is no file perf.data.kvm'
	try host --host --no-guest stat report
	assert_refused host 1 'there is no file perf.data.host'
}

@test "\"stat\" refuses what it cannot do as perf would" {
	try refused stat record -C 0 sleep 1
	assert_refused refused 2 "cannot do perf's --cpu" 'with -p'
	try refused stat report -k p99
	assert_refused refused 2 "no key 'p99'" mean_t
	try refused stat live -d 0.5
	assert_refused refused 2 'not a whole number of seconds'
	try refused stat live --bogus
	assert_refused refused 2 'no option --bogus'
	try refused stat -e cycles
	assert_refused refused 2 "'perf stat'"
	try refused stat
	assert_refused refused 2 'add record, report or live'
}
