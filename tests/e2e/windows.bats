#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# Several files, in any order, and windows of time.

load support
load files

export TZ=UTC

three_parts() {
	recording h1 0x1 1 10 16:00:00 >part1
	recording h1 0x1 11 10 16:00:50 >part2
	recording h1 0x1 21 10 16:01:40 >part3
}

# perf_file PID START_NS: ten exits, a millisecond apart.
perf_file() {
	{
		grep ^format "$DATA/x86.script"
		for i in {0..9}; do
			echo "kvm_exit $(($2 + i * 1000000)) $1 $1 0 10 0 1 0 0 0"
			echo "kvm_entry $(($2 + i * 1000000 + 1000)) $1 $1 0 0 0"
		done
	} | "$BUILD/forge" "${@:3}"
}

@test "parts are sorted, whether they are named, joined, piped or repacked" {
	three_parts
	assert_equal "$(reports - --to 16:01 < <(cat part2 part1 part3))" '[[60,1200]]'
	assert_equal "$(reports part3 part2 part1 --for 30s)" '[[30,600]]'
	cat part3 part1 part2 | zstd -q >repacked
	assert_equal "$(reports repacked -i 1m)" '[[60,1200],[60,1200],[30,600]]'
	assert_equal "$(<errors)" ''
}

@test "a pipe that stays open is reported as it comes, or refused if it goes back" {
	three_parts
	zstd -q part1 part2
	mkfifo pipe
	kvmstat-bpf report pipe -i 25 --format json >live.out 2>live.err &
	exec {writer}>pipe
	cat part2.zst >&"$writer"
	# shellcheck disable=SC2016 # The inner shell expands it.
	timeout 60 sh -c 'until [ "$(wc -l <live.out)" = 2 ]; do sleep 0.1; done'
	cat part1.zst >&"$writer"
	exec {writer}>&-
	status=0
	wait $! || status=$?
	assert_equal "$status" 1
	assert_contains live.err 'goes back in time' 'save it to a file'
}

@test "two hosts over the same time are two VMs over that time" {
	recording h1 0x1 1 10 16:00:00 >host1
	recording h2 0x2 1 10 16:00:00 >host2
	assert_equal "$(reports host1 host2) $(reports host2 host1 -i 25)" '[[50,2000]] [[25,1000],[25,1000]]'
	assert_equal "$(reports host1 host2 -i 5 -c 1)" '[[5,200]]'
	try both report host2 host1 --by vm --format json
	assert_query both.out 'rows | map([.host, .vm, .samples]) | sort' '[["h1","web",1000],["h2","web",1000]]'
	try both report host2 host1 --by vm
	assert_contains both.out '(web on h1' '(web on h2'
}

@test "one host's stuck vCPU is not ended by the other's next interval" {
	recording h1 0x1 1 1 16:00:00 | sed 's/"lines":5/"lines":6/; 2a {"type":"standing","vm_id":1,"vcpu":0,"watched_ns":0,"guest_ns":0,"paused_ns":0,"stalled_ns":3000000000,"name":"io","code":123}' >host1
	recording h2 0x2 1 1 16:00:01 >host2
	try both report host1 host2
	assert_contains both.out 'Stuck: pid 100 (web on h1)'
}

@test "a file's filter is mentioned, whatever the order" {
	recording h1 0x1 1 1 16:00:00 >all
	recording h1 0x2 1 1 16:00:05 5 io >some
	for files in 'all some' 'some all'; do
		# shellcheck disable=SC2086
		reports $files >/dev/null
		assert_equal "$(<errors)" 'kvmstat-bpf: some holds only these reasons: io'
	done
}

@test "a time of day means the day on which the window overlaps the files" {
	recording h1 0x1 1 24 16:00:00 300 >afternoon
	assert_equal "$(reports afternoon --from '2026-06-01 15:00' --for 90m)" '[[1800,600]]'
	assert_equal "$(reports afternoon --from 13:00 --for 4h)" '[[3600,1200]]'
	assert_equal "$(reports afternoon --from 23:00 --to 17:00)" '[[3600,1200]]'
	assert_equal "$(reports afternoon --from 09:00) $(reports afternoon --to 22:00)" '[[7200,2400]] [[7200,2400]]'
	for window in '--to 14:00' '--from 19:00' '--from 13:00 --to 14:00'; do
		# shellcheck disable=SC2086
		try outside report afternoon $window
		assert_refused outside 1 'from 2026-06-01 16:00:00 to 2026-06-01 18:00:00'
	done
	assert_equal "$(reports afternoon --from 17.30)" '[[7200,2400]]'
	assert_contains errors 'that many seconds' 'write 17:30'

	recording h1 0x1 1 24 23:00:00 300 >midnight
	assert_equal "$(reports midnight --from 00:30) $(reports midnight --to 00:30)" '[[1800,600]] [[5400,1800]]'
	recording h1 0x1 1 48 16:00:00 3600 >days
	assert_equal "$(reports days --from 17:00 --to 19:00)" '[[7200,200]]'
	assert_contains errors 'more than one day' '2026-06-01 17:00:00'
}

@test "a clock that steps back loses nothing" {
	{ recording h1 0x1 1 5 16:00:00; recording h1 0x1 6 5 15:00:25; } >hour
	assert_equal "$(reports hour --from 0)" '[[50,1000]]'
	try map report hour --heatmap
	assert_contains map.out '1000 samples from 2026-06-01 15:00:25'
	{ recording h1 0x1 1 5 16:00:00; recording h1 0x1 6 5 16:00:12; } >seconds
	assert_equal "$(reports seconds)" '[[50,1000]]'
}

@test "3,000 parts in reverse order, given twice, count once" {
	recording h1 0x1 1 3000 00:00:00 | split -l 5 -d -a 4 - part.
	mapfile -t parts < <(printf '%s\n' part.* | tac)
	assert_equal "$(reports "${parts[@]}" "${parts[@]}")" '[[15000,300000]]'
	assert_contains errors 'repeat 3000 interval(s)'
}

@test "a misspelt --reason fails before any report, and a name that comes late is found" {
	three_parts
	try wrong report part1 -i 5 --reason oi
	assert_refused wrong 2 "no exit 'oi'"
	assert_equal "$(<wrong.out)" ''
	sed -i 's/"key":"0x7b","name":"io"/"key":"0x777","name":"later"/' part2
	assert_equal "$(reports part1 part2 -i 50 --reason later)" '[[50,0],[50,1000]]'
}

@test "perf's files are sorted, merged and counted once too" {
	perf_file 500 1000000000 >early.data
	perf_file 600 1005000000 --pipe >beside.data
	perf_file 500 2000000000 >late.data
	expected='[[0.005,5],[0.005,10],[0.004001,5],[0.005,5],[0.004001,5]]'
	assert_equal "$(reports late.data - early.data late.data -i 5ms < <(cat beside.data))" "$expected"
	assert_contains errors 'late.data repeats late.data' 'from one boot'
	assert_equal "$(reports beside.data early.data)" '[[0.014001,20]]'
}

@test "perf's files that are joined, or that have no common clock, are refused" {
	perf_file 500 1000000000 >whole.data
	perf_file 500 1000000000 --pipe >piped.data
	for file in whole.data piped.data; do
		for second in $file "$DATA/version-1.kvmstat"; do
			cat $file "$second" >joined.data
			try joined report joined.data
			assert_refused joined 1 "has a second file in it, from byte $(stat -c %s $file) on"
		done
	done
	try mixed report "$DATA/x86-amd-6.1.data" "$DATA/version-1.kvmstat" --event vmexit -i 1
	assert_refused mixed 2 'does not say when it was made'
}

@test "exits that perf's --filter left out are not called lost" {
	"$BUILD/forge" >filtered.data <<-END
		$(grep ^format "$DATA/x86.script")
		kvm_entry 1000 500 501 0 0 0
		kvm_entry 2000 500 501 0 0 0
		kvm_exit 3000 500 501 0 10 0 1 0 0 0
		kvm_entry 4000 500 501 0 0 0
		kvm_entry 5000 500 501 0 0 0
	END
	try filtered report filtered.data --format json
	assert_query filtered.out '[total("samples"), .[0].dropped]' '[1,0]'
	assert_contains filtered.err 'has 2 entries with no exit' --filter
}

# Leaves in $files the pieces in a random order: some twice, packed, or joined to the one before.
shuffle_pieces() {
	local piece pieces=() file last_kind='' kind

	for piece in piece.* piece.*; do
		if [[ " ${pieces[*]} " != *" $piece "* ]] || ((RANDOM % 4 == 0)); then
			place=$((RANDOM % (${#pieces[@]} + 1)))
			pieces=("${pieces[@]:0:place}" "$piece" "${pieces[@]:place}")
		fi
	done
	files=()
	for piece in "${pieces[@]}"; do
		kind=$((RANDOM % 2))
		[[ $piece != *.script ]] || kind=perf
		if [[ $kind == perf || $kind != "$last_kind" ]] || ((RANDOM % 2)); then
			file=file.${#files[@]}
			files+=("$file")
		fi
		case $kind in
		perf) "$BUILD/forge" --pipe <"$piece" ;;
		0) zstd -c "$piece" ;;
		*) cat "$piece" ;;
		esac >>"$file"
		last_kind=$kind
	done
}

@test "any files, in any order and with any window, give what their sorted intervals give" {
	local nr_with_exits=0

	for seed in {1..120}; do
		rm -f piece.* file.*
		RANDOM=$seed
		awk -v seed="$seed" -f "$BATS_TEST_DIRNAME/../files/any-order.awk"
		shuffle_pieces
		read -ra options <<<"$(<options)"
		try any report --format json "${options[@]}" "${files[@]:1}" - < <(cat file.0)
		seconds='.duration_ns / 1e9'
		[[ $(echo piece.*) != *.script* ]] || seconds=null
		assert_equal "$seed $(query any.out "map([([.] | total(\"samples\")), $seconds] | select(.[0] > 0))")" \
			"$seed $(<expected)"
		if [[ $(<expected) != '[]' ]]; then
			assert_equal "$seed $(<any.status)" "$seed 0"
			nr_with_exits=$((nr_with_exits + 1))
		fi
	done
	((nr_with_exits > 90))
}

# The limits on CPU time are some twenty times what these take, and far below what a square law would.
@test "time stays in step with the input, and past a limit the refusal is quick" {
	awk 'BEGIN {
		for (pid = 1000; pid < 201000; pid++) {
			printf "kvm_exit %.0f %d %d 0 10 0 1 0 0 0\n", 1e9 + pid * 3000, pid, pid
			printf "kvm_entry %.0f %d %d 0 0 0\n", 1e9 + pid * 3000 + 1000, pid, pid
			printf "death %.0f %d\n", 1e9 + pid * 3000 + 2000, pid
		}
	}' | cat <(grep ^format "$DATA/x86.script") - | "$BUILD/forge" >ended.data
	prlimit --cpu=20 "$BUILD/kvmstat-bpf" report ended.data --format json >ended.out
	assert_query ended.out '[total("samples"), .[0].dropped]' '[200000,0]'

	recording h1 0x1 1 1 16:00:00 >one
	{ head -n 3 one; yes "$(sed -n 4p one)" | head -n 8400000; } | zstd -1 >rows
	run -1 prlimit --as=100000000 --cpu=40 "$BUILD/kvmstat-bpf" report rows
	[[ $output == *'of over 8388608 lines'* ]]
}
