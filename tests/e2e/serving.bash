# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=bash
# What the tests of "serve" share, on top of support.bash.

# As in_lab, with the functions of serving.sh.
serve_in_lab() {
	in_lab < <(
		echo '. /serving.sh'
		cat
	)
}

# metrics FILE FILTER: jq over the samples of a scrape. Each is an object of its labels, as they are
# escaped in the file, with .metric and .value. "of(NAME)" keeps those of kvmstat_NAME.
metrics() {
	jq -Rnc '
		def of($name): map(select(.metric == "kvmstat_" + $name));
		def total: map(.value) | add;
		[inputs | select(startswith("#") | not) |
			capture("^(?<metric>\\w+)(?<labels>.*) (?<value>\\S+)$") |
			{metric, value: (.value | tonumber)} +
			([.labels | scan("(\\w+)=\"((?:[^\"\\\\]|\\\\.)*)\"") | {(.[0]): .[1]}] | add)
		] | '"$2" "$1"
}

# assert_metrics FILE FILTER EXPECTED
assert_metrics() {
	assert_equal "$(metrics "$1" "$2")" "$3"
}

# series_with FILE TEXT: those lines, but for the paused time, which grows while a guest lingers.
series_with() {
	grep -F "$2" "$1" | grep -v ^kvmstat_vm_paused_seconds
}

# Prometheus' own checker takes each file, and no series is there twice.
assert_well_formed() {
	local file

	for file; do
		promtool check metrics <"$file"
		assert_equal "$(sed '/^#/d; s/ [^ ]*$//' "$file" | sort | uniq -d)" ""
	done
}

# assert_host_has_every_exit SCRAPE GUEST_JSON: all that KVM counted, but for each vCPU's last.
assert_host_has_every_exit() {
	assert_metrics "$1" '[(of("host_exits_total"), of("host_exit_duration_seconds_count"),
		of("dropped_exits_total")) | total]' \
		"$(query "$2" 'kvm_exits - length | [., ., 0]')"
}
