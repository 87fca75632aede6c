#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# Reports of files on a terminal, and --summary and --top.

load support
load files

export TZ=UTC LC_ALL=C.UTF-8

sample=$DATA/version-1.kvmstat
incident=$DATA/why.kvmstat

# assert_fits COLUMNS ARG...
assert_fits() {
	on_terminal "$@" >screen
	(($(wc -l <screen) > 2))
	run ! grep '^kvmstat-bpf: ' screen
	(($(wc -L <screen) <= $1))
}

@test "every report fits the terminal, even with long and wide names" {
	zstdcat "$incident" | jq -c 'if .vm then .vm += "-" + "日本語" * 9 else . end |
		if .type == "row" then .name += "_" + "x" * 30 else . end' >long
	for columns in 80 97 132; do
		for file in "$incident" long; do
			for options in '' '--breakdown --percentiles --names --by vcpu' --histogram \
				--summary '--counters --by vm' --heatmap; do
				# shellcheck disable=SC2086 # They are several words.
				assert_fits $columns report "$file" $options
			done
			assert_fits $columns diff "$file" "$sample" --names --event vmexit
			assert_fits $columns why "$file"
		done
	done
	for command in '' check counters diff kvm list profile record report serve top trace why; do
		assert_fits 80 ${command:+"$command"} --help
	done
}

@test "perf's table stays where it fits, and perf's dialect never changes" {
	kvmstat-bpf report "$sample" --event vmexit >piped
	on_terminal 102 report "$sample" --event vmexit >wide
	assert_equal "$(grep -c '% )' wide)" 6
	assert_equal "$(grep '% )' wide)" "$(grep '% )' piped)"
	diff <(kvmstat-bpf -i "$sample" stat report 2>&1) <(on_terminal 80 -i "$sample" stat report)
	diff <(kvmstat-bpf report "$sample" --format json) <(on_terminal 80 report "$sample" --format json)
}

@test "a narrow table has the same figures in short units, and names what had no room" {
	on_terminal 80 report "$sample" --event vmexit >narrow
	assert_equal "$(head -n 1 narrow)" \
		'web, db on lab, 2026-12-26 07:31:50 to 07:31:51, over 1.32s: 3880 exits/s'
	kvmstat-bpf report "$sample" --event vmexit | grep -E '^ +npf +1202 +23.41% +18.25% +39.21us +16342.69us +132.79us '
	assert_equal "$(grep ^npf narrow | xargs)" 'npf 1202 23.4% 18.2% 39.2us 16.3ms 133us'
	on_terminal 80 report "$incident" --event ioport --vm web-1 --breakdown --percentiles --names >full
	assert_contains full 'web-1 (pid 111) on lab' 'No room for p' ' Runqueue ' serial
}

@test "colour is for headings, and NO_COLOR turns it off" {
	COLOUR=1 on_terminal 80 report "$sample" --event vmexit >coloured
	assert_equal "$(grep -n $'\e' coloured | cut -d : -f 1)" 1
	diff <(sed $'s/\e\\[[0-9]*m//g' coloured) <(on_terminal 80 report "$sample" --event vmexit)
}

@test "histograms share one scale, mark their percentiles, and skip a handful of samples" {
	LC_ALL=C on_terminal 80 report "$DATA/x86-intel-6.1.data" --event vmexit --histogram >chart
	column_of() {
		awk -v text="$1" 'index($0, text) { print index($0, text) + (text ~ /\^/) * (length(text) - 1) }' chart
	}
	# On a logarithmic axis, 3.83 us lies 0.385 of the way from 5 us to 10 us before the former.
	five=$(column_of '|5us') ten=$(column_of '|10us') mark=$(column_of 'p50 3.83us^')
	miss=$((1000 * (five - mark) - 385 * (ten - five)))
	((ten > five + 10 && ${miss#-} <= 1500))
	assert_equal "$(grep '^ *MSR_READ  *#' chart | awk '{ print index($0, "#") }')" "$mark"
	assert_contains chart 'Too few samples to chart: EPT_VIOLATION.'
	assert_equal "$(grep -c '\^' chart)" 4
}

@test "--summary has a line for each VM and interval, the worst first" {
	kvmstat-bpf report "$incident" --summary >summary
	kvmstat-bpf report "$incident" --by vm --event vmexit --breakdown --format json >report.json
	assert_equal "$(head -n 1 summary | xargs)" \
		'time vm pid exits/s lost guest idle kvm vmm cpu quota mem stop p99 reason'
	assert_equal "$(awk 'NR > 1 { print $2, $4, $10, $11, $15 }' summary)" "$(jq -r '
		. as $report | .vms | sort_by(.guest_ns)[] | . as $vm |
		($report.rows | map(select(.vm == $vm.vm))) as $rows |
		[.vm, ($rows | map(.samples) | add * 1e9 / $report.duration_ns | round),
		 (.runqueue_ns, .quota_ns | . * 100 / $vm.watched_ns | round),
		 ($rows | max_by(.total_ns).name)] | join(" ")' report.json)"

	kvmstat-bpf report "$sample" --summary -i 500ms >intervals
	assert_equal "$(awk '{ print $2, $5, $NF }' intervals | xargs)" \
		'vm lost reason db - (paused) web - npf db - (paused) web - npf db - io'
	try json report "$sample" --summary --format json
	assert_equal "$(<json.status)" 2
}

@test "--summary at 80 columns has a column for each cause of lost time" {
	on_terminal 80 report "$incident" --summary >summary
	assert_equal "$(sed -n 2p summary | xargs)" 'time vm exits/s lost kvm vmm cpu quota mem stop p99 reason'
}

@test "times that leave out most of an access say so, with the figures where there are any" {
	note() {
		on_terminal 300 report "$@" | sed -n 's/^As in perf, the time of //p'
	}
	zstdcat "$incident" | jq -c 'del(.whole_exit)' >as-perf

	assert_equal "$(note as-perf --event ioport)" \
		'a port read starts when it has been served. For its whole cost, record with --whole-exit.'
	# perf's own tables of that file have these two means.
	assert_equal "$(note "$DATA/x86-intel-6.1.data" --event vmexit,msr | cut -d . -f 1-3)" \
		'an MSR access starts when it has been served: the mean shown is 1.88us, of 3.82us in all'
	assert_equal "$(note "$incident" --event msr,ioport)$(note as-perf --event ioport --reason 0x3f8)" ''
	run ! grep 'As in perf' <(kvmstat-bpf report as-perf --event msr)
}

@test "--top limits the rows of each table, and the shares stay those of the whole" {
	kvmstat-bpf report "$sample" --event vmexit >all
	kvmstat-bpf report "$sample" --event vmexit --top 2 >top
	diff <(grep -vE '^ +(cpuid|hlt|msr|interrupt) ' all) <(grep -vx '... and 4 more' top)
	assert_contains top '... and 4 more'
	try json report "$sample" --event vmexit --by vm --top 1 -k total --format json
	assert_query json.out 'rows | map([.vm, .name])' '[["web","npf"],["db","io"]]'
	assert_equal "$(kvmstat-bpf report "$incident" --summary --top 1 | awk '{ print $2 }' | xargs)" 'vm web-1'
	try counters report "$incident" --counters --by vm --top 2 --format json
	assert_query counters.out 'rows | map(.vm)' '["web-1","web-1","db-1","db-1"]'
	try diff diff "$sample" --vm web --vm db --event vmexit --top 1 --fail-above 20 --format json
	assert_query diff.out 'rows | map(.name)' '["io"]'
	assert_contains diff.err 'msr is new'
}
