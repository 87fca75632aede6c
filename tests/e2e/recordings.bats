#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# "report" and "diff" on the build machine, with a recording from the lab and edits of it.

load support
load files
load released

sample=$DATA/version-1.kvmstat

# edited FILTER: the sample as plain JSON Lines, through jq.
edited() {
	zstdcat "$sample" | jq -c "$1"
}

# samples_in ARG...: of vmexit, for each report.
samples_in() {
	kvmstat-bpf report --format json --event vmexit "$@" | query /dev/stdin 'map([.] | total("samples"))'
}

# JSON may have gained members since.
@test "each released format version gives the report that was printed when it was recorded" {
	for recording in "$DATA"/version-*.kvmstat; do
		kvmstat-bpf report "$recording" -i 500ms --breakdown --format json --by vcpu --histogram --names >report.json
		golden=${recording%.kvmstat}.report.json
		diff <(jq . "$golden") <(json_members_of "$golden" report.json)
	done
}

# A release that knew no throttling recorded a Linux guest, before and during QEMU's auto-converge.
@test "a recording of many short pauses gives their sum, and so does diff" {
	kvmstat-bpf report "$DATA/auto-converge.kvmstat" --event vmexit >report.out
	assert_contains report.out "Paused: pid 109 (web-1), for 130ms so far, and for 3.76s of 4.00s in all"
	kvmstat-bpf diff "$DATA/healthy.kvmstat" "$DATA/auto-converge.kvmstat" --event vmexit >diff.out
	assert_contains diff.out "Paused in B: for 3.76s of 4.00s"
	run ! grep "Paused in A" diff.out
	kvmstat-bpf diff "$DATA/healthy.kvmstat" "$DATA/auto-converge.kvmstat" --event vmexit --format json >diff.json
	assert_equal "$(jq -c '[.a.paused_ns, .b.paused_ns / 1e7 | round]' diff.json)" '[0,376]'
}

@test "it opens unpacked, through jq, repacked, from a pipe and with CRLF" {
	kvmstat-bpf report "$sample" --histogram --by vcpu >expected
	edited . >plain
	zstd -q -19 plain -o repacked
	{ printf '\xef\xbb\xbf'; sed 's/$/\r\n/' plain; } >windows
	edited '. + {later: [1]} | to_entries | reverse | from_entries' >extended
	sed -E 's/("samples":[0-9]+)/\1.0/' plain >reals
	for file in plain repacked windows extended reals; do
		kvmstat-bpf report - --histogram --by vcpu < <(cat $file) 2>&1 | diff - expected
	done
}

@test "a file with no readable interval is not called too short" {
	edited . | jq -cs . | cut -c 1-2000 >array
	try array report array
	assert_equal "$(<array.status) $(tail -n 1 array.err)" '1 kvmstat-bpf: there is no whole interval to report'
	assert_contains array.err 'no interval of array can be read'
}

@test "intervals are joined and chosen by their middles" {
	read -r first second third < <(query "$DATA/version-1.report.json" 'of("vmexit")[] | [.] | total("samples")' | xargs)
	assert_equal "$(samples_in "$sample")" "[$((first + second + third))]"
	assert_equal "$(samples_in "$sample" -i 1)" "[$((first + second)),$third]"
	assert_equal "$(samples_in "$sample" -i 500ms -c 2 --cumulative)" "[$first,$((first + second))]"
	assert_equal "$(samples_in "$sample" --from 400ms --to 1.1s)" "[$second]"
	assert_equal "$(samples_in "$sample" --from 500ms --for 500ms)" "[$second]"
	end=$(edited 'select(.sequence == 2).time' | xargs)
	assert_equal "$(samples_in "$sample" --from "$end")" "[$third]"
	assert_equal "$(TZ=UTC samples_in "$sample" --to "${end:11:12}")" "[$((first + second))]"
	try late report "$sample" --from 1h
	assert_refused late 1 'no interval has its middle between' 'ends 1.33s after'
}

@test "a file given twice counts once, and a second run of the same VMs adds to them" {
	try twice report "$sample" "$sample" --format json
	assert_contains twice.err 'repeats 3 interval(s)'
	assert_query twice.out 'samples("cpuid")' 1200

	edited '(.run // empty) = "0x1" | (.vm_id // empty) |= 3 - . | (select(.vm == "db").pid) = 7' >rerun
	try both report "$sample" rerun --format json --by vm --event vmexit
	assert_contains both.err 'measured the same VM at the same time'
	assert_query both.out 'named("io") | map([.pid, .vm, .samples])' \
		'[[7,"db",150],[108,"web",2400],[113,"db",150]]'
}

@test "another architecture's recording opens, under the names that it has" {
	edited '(.host // empty) += {arch: "arm64", backend: "arm64"} | select(.name == "cpuid").name = "NEW\u001b[2J"' >arm64
	try arm64 report arm64 -v --reason 'new\x1b[2j' --event vmexit
	assert_contains arm64.err 'arm64: arm64, arm64; host lab' 'kvm.halt_poll_ns = 200000'
	assert_contains arm64.out 'NEW\x1b[2J       1200'
}

@test "an event of a later release is passed over, with a warning" {
	edited 'select(.event == "mmio").event = "later"' >later
	try later report later --format json
	assert_contains later.err 'has the event later, which is left out'
	assert_query later.out 'map(.event)' '["vmexit"]'
}

@test "a line that is wrong, missing or doubled costs its interval, and is placed" {
	read -r _ second third < <(query "$DATA/version-1.report.json" 'of("vmexit")[] | [.] | total("samples")' | xargs)
	edited . >plain
	for edit in 9d 9p '9s/"samples":/&1/' '9s/"min_ns":/&-/' '9s/"vm_id":/&7/' '9s/"lows_ns":\[/&1/' \
		'9s/"total_ns"/"total"/' '9s/}$//' '9s/"vcpu":[0-9]*/&.5/' '9s/{/{"samples":1,/' '1s/"time":"/&x/' \
		'9s/"row"/"Row"/' '9s/"vmexit"/"vmexit "/'; do
		sed "$edit" plain >damaged
		try damaged report damaged --format json --event vmexit
		assert_equal "$edit $(<damaged.status) $(query damaged.out 'total("samples")')" "$edit 1 $((second + third))"
		grep -E 'damaged is damaged at line [0-9]+ \(' damaged.err
	done
}

@test "what is no recording, or not one for this, is refused with the cure" {
	edited '(.version // empty) = 2' >newer
	try refused report newer
	assert_refused refused 1 'has format version 2' 'install a later'
	try refused report "$BATS_TEST_FILENAME"x
	assert_refused refused 1 'there is no file'
	try refused report "$DATA/x86.script"
	assert_refused refused 1 'neither a recording nor'
	try refused report "$DATA"
	assert_refused refused 1 'is a folder'
	gzip <"$sample" >packed
	try refused report packed
	assert_refused refused 1 'packed with gzip' zcat
	try refused report "$sample" --event msr
	assert_refused refused 1 'lacks the event msr'
	try refused report "$sample" --whole-exit
	assert_refused refused 1 'recorded without --whole-exit'
	try refused report "$sample" --reason cpuidd
	assert_refused refused 2 'try cpuid'
	try refused report
	assert_refused refused 2 'needs a file'
	try refused record
	assert_refused refused 2 'name it with -o'
	try refused record -o x --keep 3
	assert_refused refused 2 'add --rotate'
	try report report "$DATA/version-1.report.json"
	assert_contains report.err 'neither is the output of --format json'
}

@test "a frame or a field past the limits is refused within 100 MB" {
	head -c 2G /dev/zero | zstd -1 >long-line
	yes '' | head -c 2G | zstd -1 >blank-lines
	edited . | zstd --long=30 >wide-window
	{ edited . | head -n 1; seq 200000 | sed 's/.*/{"type":"vm","vm_id":&,"pid":&,"vm":"x"}/'; } | zstd >many-vms
	for bomb in 'long-line longer than 64 KiB' 'blank-lines of over 8388608 lines' \
		'wide-window too much memory' 'many-vms "vm_id" is missing or wrong'; do
		run -1 prlimit --as=100000000 --cpu=20 "$BUILD/kvmstat-bpf" report "${bomb%% *}"
		[[ $output == *"${bomb#* }"* ]]
	done
}

@test "past --max-rows, keys are summed as \"other\", and the totals stay" {
	try few report "$sample" --max-rows 2 --event vmexit --format json
	assert_query few.out '[(rows | length), samples("other") > 0, [total("samples")]]' "[3,true,$(samples_in "$sample")]"
}

@test "a heat map has a column for each interval, and says what was not recorded" {
	edited . | awk '/"sequence":2,/ { skips = 1 } /"sequence":3,/ { skips = 0 } !skips' >gap
	LC_ALL=C try text report gap --heatmap --event vmexit --vm db --reason io
	assert_contains text.out ' samples from ' '500ms to a column' '         +?-' '? not recorded'
	# The VMM sleeps for 2 ms in each.
	assert_equal "$(awk -F '|' '$2 ~ /O/ { print $1 }' text.out | xargs)" '3.15ms 2.10ms'

	try svg report "$sample" --svg
	xmllint --noout svg.out
	assert_equal "$(sed -n '1,/translate(0 [1-9]/s/.*: \([0-9]*\) samples<.*/\1/p' svg.out | query /dev/stdin '[add]')" "$(samples_in "$sample")"
	try refused report "$sample" --heatmap --by vm
	assert_refused refused 2 'choose with --vm'
}

# Each cpuid takes twice as long, msr is gone, and there is a new reason.
make_after() {
	edited 'if .name == "cpuid" then (.total_ns, .min_ns, .max_ns, .lows_ns[]) *= 2
		elif .name == "msr" then .name = "invlpg" | .key = "0x79" | .code = 121 else . end |
		(.host.settings // empty)["kvm.halt_poll_ns"] = "0"' >after
}

@test "diff shows each change, the biggest effect first" {
	make_after
	try json diff "$sample" after --format json --event vmexit
	assert_query json.out '.[0].differences' '[{"name":"kvm.halt_poll_ns","a":"200000","b":"0"}]'
	assert_query json.out '.[0].rows | map([.name, .status, .rate_change_percent, .mean_change_percent, .p99_change_percent]) | [.[:3], .[-1]]' \
		'[[["cpuid","both",0,100,100],["invlpg","new",null,null,null],["msr","vanished",null,null,null]],["hlt","both",0,0,0]]'
	kvmstat-bpf report "$sample" --format json --event vmexit >before.out
	assert_query json.out ".[0].rows[0].effect_ns_per_second | round" \
		"$(query before.out '(named("cpuid")[0].total_ns * 1e9 / .[0].duration_ns) | round')"

	try text diff "$sample" after
	assert_contains text.out 'kvm.halt_poll_ns is 200000 in A, and 0 in B' 'MMIO Access' vanished
	grep -E '^ +cpuid( +[0-9]+/s){2} +\+0.0%( +[0-9.]+[mu]s +[0-9.]+[mu]s +\+100.0%){2} +\+[0-9.]+ms/s$' text.out
	try csv diff "$sample" after --format csv
	assert_equal "$(awk -F , '{ print NF }' csv.out | sort -u)" 21
	grep -E '^vmexit,0,0,"cpuid",,0,0,0,"both",1200,1200,' csv.out
}

@test "diff compares two VMs of one file, and a file of perf's with a recording" {
	try vms diff - --vm web --vm db --format json --event vmexit <"$sample"
	assert_query vms.out '.[0] | [.a.source, .b.source, (.rows[] | select(.name == "io") | .a_samples, .b_samples)]' \
		'["VM web","VM db",1200,150]'
	try kinds diff "$DATA/x86-amd-6.1.data" "$sample" --format json
	assert_query kinds.out 'named("cpuid") | map(.a_samples, .b_samples)' '[100,1200]'
	try absent diff "$sample" --vm web --vm nobody
	assert_contains absent.err 'VM nobody has no exits'
	try refused diff "$sample"
	assert_refused refused 2 '--vm NAME twice'
}

@test "--fail-above is a gate, which nothing passes by being empty" {
	make_after
	run -0 kvmstat-bpf diff "$sample" "$sample" --fail-above 0
	run -0 kvmstat-bpf diff "$sample" after --reason cpuid,msr --fail-above 101
	run -0 kvmstat-bpf diff after "$sample" --reason cpuid --fail-above 1%
	try slower diff "$sample" after --fail-above 99
	assert_equal "$(<slower.status)" 1
	assert_contains slower.err 'vmexit cpuid: its mean rose by 100.0%' 'its p99 rose' 'invlpg is new'
	try empty diff "$sample" after --reason shutdown --fail-above 50
	assert_equal "$(<empty.status)" 1
	assert_contains empty.err 'no exits to compare'
}

@test "other events are not called exits, and diff has no empty table" {
	try rate report "$sample" --event mmio -i 1
	assert_contains rate.out ' events/s over '
	try text diff "$sample" "$sample" --event mmio
	grep -E '^ +all +[0-9]' text.out
	try none diff "$sample" "$sample" --reason cpuid
	assert_equal "$(tail -n 1 none.out)" 'No mmio events in either.'
}

@test "the last --format counts, and help comes before any check of the options" {
	assert_equal "$(kvmstat-bpf report "$sample" --format folded --format text)" "$(kvmstat-bpf report "$sample")"
	run -0 kvmstat-bpf -c 3 --help
	assert_equal "$(for command in list trace; do kvmstat-bpf $command --help; done | sed -n 's/.*--format FORMAT *//p')" \
		$'text, json or csv\ntext or json'
}
