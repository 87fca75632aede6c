#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# A guest's symbols, on the build machine. The "kernel" is linked here, and nm gives its kallsyms.

load support
load files

# link_kernel NAME SIZE: of its first function.
link_kernel() {
	printf '%s\n' '.text' '.globl _start' '_stext:' '_start:' ".skip $2" 'outb:' '__outb:' '.skip 64' \
		'idle:' '.skip 64' '.data' 'jiffies: .skip 8' >kernel.s
	cc -nostdlib -static -Wl,--build-id,-Ttext=0xffffffff81000000 -o "$1" kernel.s
}

# A recording with no names, of a guest that KASLR has moved by 0x2a00000.
setup() {
	cd "$BATS_TEST_TMPDIR" || return
	link_kernel vmlinux 256
	nm vmlinux | sed 's/^ffffffff810/ffffffff83a/' >kallsyms
	printf 'ffffffffc0001000 t notify\t[virtio]\n' >>kallsyms
	printf '%s\n' 'virtio 4096 0 - Live 0xffffffffc0001000' 'blob 8192 0 - Live 0xffffffffc0002000 (O)' >modules
	zstdcat "$DATA/version-1.kvmstat" | jq -c '
		{cpuid: "0xffffffff83a00110", io: "0xffffffff83a00120", hlt: "0xffffffff83a00150", msr: "0xffffffffc0001010",
			npf: "0xffffffffc0002010", interrupt: "0x401000"} as $at |
		if .event == "vmexit" then .event = "code" | if .name then .description = .name |
			.name = $at[.name] + ":" + .name else . end else . end' >bare
}

names() {
	kvmstat-bpf report bare --event code --format json "$@" | query /dev/stdin 'rows | map(.name) | sort | join(", ")'
}

named='"0x401000 [user]:interrupt, 0xffffffffc0002010 [blob]:npf, idle:hlt, notify [virtio]:msr, outb:cpuid, outb:io"'

@test "kallsyms give the same names with CRLF, blank lines, a byte order mark or no order" {
	sed 's/$/\r/' kallsyms >crlf
	sed G kallsyms >blank
	{ printf '\xef\xbb\xbf'; sort -k 3 -r kallsyms; } >marked
	sort kallsyms >rising
	sort -r kallsyms >falling
	for file in kallsyms crlf blank marked rising falling; do
		assert_equal "$file $(names --guestkallsyms $file --guestmodules modules 2>&1)" "$file $named"
	done
}

@test "those that cannot give them name the cause" {
	sed -E 's/^[0-9a-f]+/0000000000000000/' kallsyms >zeros
	try refused report bare --guestkallsyms zeros
	assert_refused refused 1 'every address in zeros is zero' kptr_restrict
	iconv -t UTF-16 kallsyms >wide
	tr '\n' '\r' <kallsyms >old-mac
	for file in /dev/null wide old-mac modules; do
		try refused report bare --guestkallsyms $file
		assert_refused refused 1 "$file has no line such as" 'cat /proc/kallsyms'
	done
	try refused report bare --guestmodules kallsyms
	assert_refused refused 1 'line 1 of kallsyms' 'cat /proc/modules'
	try refused report bare --guestmount nowhere
	assert_refused refused 1 'there is no folder nowhere'

	sed '3s/^..../[ 1.5] /' kallsyms >garbled
	try garbled report bare --guestkallsyms garbled
	assert_contains garbled.err "1 line(s) that are not 'ADDRESS TYPE NAME', from line 3"
}

@test "a vmlinux is moved to where one line of kallsyms has it" {
	grep -e _stext -e notify kallsyms >few
	assert_equal "$(names --guestvmlinux vmlinux --guestkallsyms few --guestmodules modules 2>&1)" "$named"
	try alone report bare --guestvmlinux vmlinux
	assert_contains alone.err nokaslr
	assert_contains alone.out '0xffffffff83a00120 [kernel]:io'
}

@test "a vmlinux of another build is refused, and so is what is none" {
	link_kernel other 272
	try refused report bare --guestvmlinux other --guestkallsyms kallsyms
	assert_refused refused 1 'other is not the kernel that the kallsyms are from' 'is elsewhere in it'
	echo 'ffffffff81000000 T unrelated' >foreign
	try refused profile --build-ids --guestvmlinux vmlinux --guestkallsyms foreign
	assert_refused refused 1 'it has 0 of their 1 functions'
	strip -o stripped vmlinux
	try refused report bare --guestvmlinux stripped
	assert_refused refused 1 'is stripped'
	try refused report bare --guestvmlinux kallsyms
	assert_refused refused 1 'is no ELF file'
}

@test "each mounted guest has its own symbols, and a pipe in their place holds nothing up" {
	mkdir -p guests/{108,113}/proc
	cp kallsyms guests/108/proc
	mkfifo guests/113/proc/kallsyms
	try mounted report bare --event code --guestmount guests --format folded --reason io
	assert_contains mounted.out 'web;outb;io 1200'
	assert_contains mounted.err 'there is no file guests/113/proc/kallsyms'
	grep -E '^db;0xffffffff83a00120.*;io 150$' mounted.out
}

@test "--build-ids lists what readelf finds" {
	id=$(readelf -n vmlinux | sed -n 's/.*Build ID: //p')
	mkdir -p guests/7/sys/{kernel,module/virtio/notes}
	objcopy -O binary --only-section=.note.gnu.build-id vmlinux guests/7/sys/kernel/notes
	cp guests/7/sys/kernel/notes guests/7/sys/module/virtio/notes/.note.gnu.build-id
	try listed profile --build-ids --guestvmlinux vmlinux --guestkallsyms kallsyms --guestmount guests
	assert_equal "$(xargs <listed.out)" "$id vmlinux $id guests/7/sys/kernel $id guests/7/sys/module/virtio"
	try refused profile --build-ids
	assert_refused refused 2 'add --guestvmlinux'
}

@test "a modules file gives the same names however it was saved, or is refused" {
	sed 's/$/\r/' modules >crlf
	sed G modules >blank
	{ printf '\xef\xbb\xbf'; tac modules; } >marked
	for file in crlf blank marked; do
		assert_equal "$file $(names --guestkallsyms kallsyms --guestmodules $file 2>&1)" "$file $named"
	done
	tr '\n' '\r' <modules >old-mac
	iconv -t UTF-16 modules >wide
	sed 's/0xffffffffc000/0xffffffffc010/' modules >other-boot
	mkdir folder
	for refusal in "old-mac is no module's" "wide is no module's" '/dev/null lists no module' \
		'folder (Is a directory)' 'other-boot has its modules elsewhere'; do
		try refused report bare --guestkallsyms kallsyms --guestmodules "${refusal%% *}"
		assert_refused refused 1 "$refusal"
	done
}

@test "symbols at link-time addresses, or from another boot, are warned of" {
	nm vmlinux >System.map
	try map report bare --event code --guestkallsyms System.map
	assert_contains map.err 'the symbols name none of the kernel addresses of web' KASLR

	# The two boots overlap: the first address is before this one's code, and the others are in it.
	printf '%s\n' 'ffffffff83a00118 T _stext' 'ffffffff83a00118 T tcp_v4_rcv' 'ffffffff84000000 T _etext' >overlapping
	try other report bare --event code --guestkallsyms overlapping
	assert_contains other.err 'web runs kernel code at 0xffffffff83a00110' KASLR
}

@test "two long symbols that begin alike stay two rows" {
	long=$(printf 'x%.0s' {1..120})
	printf '%s\n' "ffffffff83a00100 T ${long}_a" "ffffffff83a00118 T ${long}_b" >long
	sed -i 's/0xffffffff83a00110:cpuid/0xffffffff83a00110:io/' bare
	try long report bare --event code --guestkallsyms long --format json
	assert_query long.out 'by_name | keys | map(select(test("^x+~[0-9a-f]{8}:io$"))) | length' 2
}

@test "the recording's architecture decides what is a user's address" {
	jq -c '(.host // empty) += {arch: "s390x", backend: "s390x"} | select(.event != "mmio") |
		(select(.name == "0x401000:interrupt").name) = "0x3ff80001000:interrupt"' bare |
		awk '/"interval"/ { count = 0 } { count++ } /"type":"end"/ { sub(/[0-9]+/, count) } 1' >s390x
	try s390x report s390x --event code --guestkallsyms kallsyms
	assert_contains s390x.out '0x3ff80001000:interrupt'
}
