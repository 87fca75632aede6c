# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# The hot programs stay within their budget. To raise it, first see what "make bench" says.

load support

# Prints each instruction of a raw program, as its 8 bytes in hex.
instructions() {
	local object=$BUILD/bpf/raw.bpf.o section start size

	section=$(readelf -SW "$object" | sed -nE 's/.*\] tp_btf +PROGBITS +\w+ (\w+) .*/\1/p')
	read -r start size < <(readelf -sW "$object" | awk -v name="$1" '$8 == name { print $2, $3 }')
	od -An -v -tx1 -w8 -j $((0x$section + 0x$start)) -N "$size" "$object"
}

# assert_within PROGRAM INSTRUCTIONS HELPER...: rare cases are in other functions, and do not count.
assert_within() {
	instructions "$1" >code
	echo "$1 has $(wc -l <code) instructions"
	[ "$(wc -l <code)" -le "$2" ]
	assert_equal "$(awk '$1 == "85" && $2 == "00" { print $5 }' code | sort -u | xargs)" "${*:3}"
}

# The numbers of the helpers.
map_lookup=01 clock=05 probe_read=71

@test "the exit program, with every kernel's and vendor's branch, is within its budget" {
	[[ $(uname -m) == x86_64 ]] || skip "the budget is x86's"
	assert_within kvmstat_exit 91 $clock $probe_read
}

@test "the entry program, with the arithmetic for short and long exits, is within its budget" {
	[[ $(uname -m) == x86_64 ]] || skip "the budget is x86's"
	assert_within kvmstat_entry 170 $map_lookup $clock
}

@test "a switch between tasks that are no vCPUs pays one comparison" {
	[[ $(uname -m) == x86_64 ]] || skip "the budget is x86's"
	assert_within kvmstat_switch 16
	# The jump classes end in 5 and 6, or with a register d and e. Less the goto, call and exit.
	assert_equal "$(grep -cE '^ [1-7a-d][56de] ' code)" 1
}
