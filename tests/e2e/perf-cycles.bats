#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# perf's other files: cycle samples, exits without entries, and the folder of --threads. perf 6.1
# wrote them in the lab, of a Linux guest, and the perf of this machine reads them beside us.

load support
load files

cycles=$DATA/cycles-6.1.data
symbols=(--guestkallsyms "$DATA/cycles.kallsyms" --guestmodules "$DATA/cycles.modules")

# The lines that have a symbol, whatever their widths and the order of equal ones.
named_lines() {
	grep -v '^#\| 0x' | awk 'NF { $1 = $1; print }' | sort
}

@test "'kvm report' gives perf's symbols and percentages" {
	for options in '' '--sort sym' '-n -s dso,sym,comm'; do
		# shellcheck disable=SC2086 # They are several words.
		perf kvm "${symbols[@]}" -i "$cycles" report -f --stdio $options >perf.out
		# shellcheck disable=SC2086
		try ours kvm "${symbols[@]}" -i "$cycles" report --stdio $options
		diff <(named_lines <perf.out) <(named_lines <ours.out)
		diff <(grep -E '^# (Samples|Event|Total|Overhead)' perf.out | tr -s ' ' | sed 's/ $//') \
			<(grep -E '^# (Samples|Event|Total|Overhead)' ours.out | tr -s ' ')
	done
	(($(named_lines <ours.out | wc -l) > 400))
	assert_contains ours.out '[virtio_ring]' '[u] 0x' '[g] chacha_permute'
	assert_contains ours.err 'are marked [u], as some kernels get that wrong'
}

@test "--host adds the host's kernel by symbol, and its user space by process" {
	printf 'ffffffff81000000 T %s\n' _text >host.kallsyms
	grep -i ' t ' "$DATA/cycles.kallsyms" | grep -v '\[' >>host.kallsyms
	try both kvm --host "${symbols[@]}" -i "$cycles" report --kallsyms host.kallsyms -q
	assert_equal "$(awk '{ sum += $1 } END { print (sum > 97 && sum < 103) }' both.out)" 1
	grep -E '^ +[0-9.]+%  CPU 0/KVM +\[kernel.kallsyms\] +\[k\] _raw_spin_unlock_irqrestore$' both.out
	grep -E '^ +2.01%  qemu-system-x86 +\[unknown\] +\[\.\] \[user space\]$' both.out

	try host --host --no-guest -i "$cycles" report
	assert_contains host.err 'perf did not run on this kernel' --kallsyms
	run ! grep -E '\[[gu]\]' host.out
	sed -i 's/^ffffffff81/ffffffff85/' host.kallsyms
	try moved --host -i "$cycles" report --kallsyms host.kallsyms
	assert_contains moved.err 'its kernel was elsewhere than these symbols say'
}

@test "a guest's modules that perf announced name their addresses, with no symbols given" {
	try bare kvm -i "$cycles" report --sort dso
	assert_contains bare.out '[virtio_ring]' '[virtio_blk]'
}

@test "'report' takes the guest's samples, and goes by their addresses" {
	perf report -f -D -i "$cycles" | grep -c 'PERF_RECORD_SAMPLE(IP, 0x[45])' >count
	try ours report "$cycles" "${symbols[@]}" --by vm --format json
	assert_query ours.out '[.[0].event, total("samples"), rows[0].name, rows[0].vm]' \
		"[\"cycles\",$(<count),\"chacha_permute\",\"qemu-system-x86\"]"
	assert_query ours.out 'rows | map(select(.name | test("^0xffff.*user")))' '[]'
	try exits report "$cycles" --event vmexit
	assert_refused exits 1 'has no exit events, only samples of code'
}

@test "'kvm buildid-list' is perf's, and 'kvm diff' gives each symbol's change in share" {
	diff <(perf kvm --host -i "$cycles" buildid-list -f) <(kvmstat-bpf kvm --host -i "$cycles" bui)
	try same kvm "${symbols[@]}" diff "$cycles" "$cycles"
	assert_equal "$(sed -n '3p;6p' same.out | xargs)" \
		'# Baseline Delta Abs Shared Object Symbol 10.44% +0.00% [guest.kernel.kallsyms] [g] chacha_permute'
	for rows in a:'["both", 30], ["gone", 70]' b:'["both", 150], ["new", 50]'; do
		recording h1 0x1 1 1 10:00:00 | jq -c --argjson rows "[${rows#*:}]" '
			if .event then .event = "cycles" else . end | if .lines then .lines = 6
			elif .samples then . as $row | $rows[] as [$name, $count] | $row + {name: $name, samples: $count,
				key: "0x\($count)", counts: [$count], total_ns: (1024 * $count)} else . end' >"${rows%%:*}"
	done
	assert_equal "$(kvmstat-bpf kvm diff -q -s sym a b | xargs)" \
		'30.00% +45.00% [g] both +25.00% [g] new 70.00% [g] gone'
}

@test "a file with exits alone gives their counts, and says that it has no times" {
	file=$DATA/exits-only-6.1.data
	try json report "$file" --format json
	assert_equal "$(query json.out 'rows | map("\(.samples) \(.name)") | sort | join(",")')" \
		"\"$(perf script -f -i "$file" | sed -n 's/.* reason \([a-z]*\) .*/\1/p' | sort | uniq -c |
			awk '{ print $1, $2 }' | sort | paste -sd ,)\""
	assert_query json.out 'rows | map(.total_ns, .mean_ns, .p99_ns) | unique' '[null]'
	assert_contains json.err 'gives counts and no times'
	try text report "$file"
	run ! grep -i time text.out
	for command in why 'report --heatmap' 'report --histogram' "diff $file"; do
		# shellcheck disable=SC2086 # It may be several words.
		run -1 kvmstat-bpf $command "$file"
		[[ $output == *'and so no times'* ]]
	done
}

@test "the folder of --threads gives perf's table, and part of one is refused" {
	folder=$DATA/threads-6.1.data
	perf script -f -i "$folder" | grep -c 'kvm:kvm_exit' >exits
	for operand in "$folder" "$folder/data"; do
		try ours report "$operand" --format json
		# The last exit has no entry, unless the vCPU was in the guest as perf ended.
		assert_query ours.out "$(<exits) - total(\"samples\") | . == 0 or . == 1" true
		assert_equal "$(<ours.status)$(<ours.err)" 0
	done
	cp "$folder/data" alone
	try alone report alone
	assert_refused alone 1 'there is no alone.0' 'whole folder'
	cp -r "$folder" cut
	truncate -s -9 cut/data.1
	try cut report cut
	assert_contains cut.err 'cut/data.1 is cut short'
}

@test "what the dialect cannot do is refused by name, with the nearest thing" {
	while IFS='|' read -r line status cause cure; do
		# shellcheck disable=SC2086 # It is a command line.
		try refused $line
		assert_refused refused "$status" "$cause" "$cure"
	done <<-END
		-i perf.data report|2|way of 'perf kvm'|kvmstat-bpf kvm
		kvm|2|needs a word more|buildid-list
		--guest annotate|2|no 'kvm annotate'|report
		kvm record -g|2|--callchains|--format folded
		kvm record -e instructions|2|-e instructions|cpu-clock
		kvm top -C 1|2|--cpu|with -p
		kvm report --sort cpu|2|no key 'cpu'|--by vcpu
		kvm report --tui|2|--tui|--stdio
		kvm report perf.data|2|is no option|-i FILE report
		kvm stat sleep 1|2|plain 'perf stat'|counters
		kvm stat -e kvm:kvm_exit,cycles|2|plain 'perf stat'|counters
		kvm diff|1|no file perf.data.host|path
		kvm -i $DATA/x86-amd-6.1.data report|1|no samples of code|kvm stat report
		kvm -i $DATA/healthy.kvmstat report|1|no samples of code|kvm stat report
		kvm -i $cycles stat report|1|only samples of code|perf kvm stat record
	END
}
