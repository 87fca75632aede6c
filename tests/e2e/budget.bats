# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# The hot programs stay within their budget. To raise it, first see what "make bench" says.

load support

# instructions OBJECT PROGRAM: prints each instruction, as its 8 bytes in hex.
instructions() {
	local object=$BUILD/bpf/$1.bpf.o section offset start size

	read -r start size section < <(readelf -sW "$object" |
		awk -v name="$2" '$8 == name { print $2, $3, $7 }')
	offset=$(readelf -SW "$object" | sed -nE "s/.*\[ *$section\] \S+ +PROGBITS +\w+ (\w+) .*/\1/p")
	od -An -v -tx1 -w8 -j $((0x$offset + 0x$start)) -N "$size" "$object"
}

# assert_within OBJECT PROGRAM INSTRUCTIONS HELPER...: rare cases are in other functions, and do
# not count.
assert_within() {
	instructions "$1" "$2" >code
	echo "$2 has $(wc -l <code) instructions"
	[ "$(wc -l <code)" -le "$3" ]
	assert_equal "$(awk '$1 == "85" && $2 == "00" { print $5 }' code | sort -u | xargs)" "${*:4}"
}

# The numbers of the helpers.
map_lookup=01 clock=05 probe_read=71

@test "the exit program, with every kernel's and vendor's branch, is within its budget" {
	[[ $(uname -m) == x86_64 ]] || skip "the budget is x86's"
	assert_within raw kvmstat_exit 96 $clock $probe_read
}

@test "the entry program, with the arithmetic for short and long exits, is within its budget" {
	[[ $(uname -m) == x86_64 ]] || skip "the budget is x86's"
	assert_within raw kvmstat_entry 170 $map_lookup $clock
}

@test "a switch between tasks that are no vCPUs pays one comparison" {
	[[ $(uname -m) == x86_64 ]] || skip "the budget is x86's"
	assert_within extended/raw kvmstat_sched_switch 16
	# The jump classes end in 5 and 6, or with a register d and e. Less the goto, call and exit.
	assert_equal "$(grep -cE '^ [1-7a-d][56de] ' code)" 1
}
