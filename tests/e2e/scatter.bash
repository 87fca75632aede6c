# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=bash

# assert_scatter_is_contained COUNT: a guest writes to so many addresses, between two that write to
# 100. When it has ended, another is as greedy.
assert_scatter_is_contained() {
	local count=$1

	in_lab_with count <<-'END'
		note_memory() {
			for pid in $tools; do
				awk '/^RssAnon/ { print $2 }' /proc/$pid/status
			done >$1
		}
		scatter() {
			guest -name $1 --linger --loops $2 scatter cpuid >$1.json &
			guest=$!
		}
		finish() { until [ -s $1.json ]; do sleep 0.5; done; }

		start_in_modes --event vmexit,mmio --by vcpu -i 500ms
		scatter before 100
		finish before
		scatter greedy $count
		greedy=$guest
		await_in_modes '"name":"other"'
		note_memory early.kb
		finish greedy
		scatter after 100
		finish after
		await_lines 2
		note_memory late.kb

		release_guest $greedy $guest
		await_lines 4
		scatter heir 3000
		finish heir
		stop_tools
		cat before.json greedy.json after.json heir.json >guest.json
	END
	assert_in_modes 'of("mmio") | [only("greedy", "heir") | total("samples")]' "[$count,3000]"
	assert_in_modes 'of("mmio") | only("greedy") | [(by_name | length | below(2500)),
		(named("other") | map(.code) | unique)]' '[true,[null]]'
	assert_in_modes "of(\"mmio\") | [only(\"before\", \"after\") |
		by_code == [range(100) | [$((0xe0000000)) + 4 * ., 1]]]" '[true,true]'
	assert_in_modes 'of("mmio") | [only("greedy", "heir") | by_name | length] | .[0] - .[1]' 0
	for mode in $MODES; do
		query "$mode.out" 'of("vmexit")[]' >exits
		assert_every_exit exits guest.json
	done
	paste early.kb late.kb | awk '{ print "kB:", $0 } $2 - $1 > 1024 { exit 1 }'
}
