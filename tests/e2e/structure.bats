#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# The core stays small and alone, and the checks that see to that can fail.

load support

root=$BATS_TEST_DIRNAME/../..

# with_include FILE HEADER: runs the check of includes on a tree that has only this one.
with_include() {
	mkdir -p arch bpf src/commands/{list,top} vmlinux-headers "$(dirname "$1")"
	echo "#include \"$2\"" >>"$1"
	run "$root/tests/lint/check-includes" .
}

# A variable of the Makefile, in the build without any optional command.
smallest() {
	# shellcheck disable=SC2016 # They are make's.
	make -s -C "$root" --no-print-directory --eval 'show: ; @echo $($(NAME))' show NAME="$1" \
		WITHOUT='$(OPTIONAL_COMMANDS)' MAKEFLAGS=
}

@test "the check of includes lets a folder use those below it" {
	with_include src/session/a.c src/collector/b.h
	with_include src/commands/top/a.c src/commands/commands.h
	with_include src/output/a.c bpf/shared/b.h
	assert_equal "$status $output" '0 '
}

@test "the check of includes refuses what the table does not allow" {
	for pair in 'src/model/a.c src/output/b.h' 'bpf/raw.bpf.c bpf/extended/b.h' \
		'src/commands/top/a.c src/commands/list/b.h' 'src/session/a.c src/cli/options.h' \
		'src/files/a.c src/files/perf/b.h' 'src/new/a.c src/base/b.h'; do
		rm -rf src bpf
		with_include "${pair% *}" "${pair#* }"
		[[ $status == 1 && $output == "${pair% *} "* ]]
	done
}

@test "the check of includes finds a circle within a folder" {
	with_include bpf/a.bpf.h bpf/b.bpf.h
	with_include bpf/b.bpf.h bpf/a.bpf.h
	[[ $status == 1 && $output == *circle* ]]
}

@test "the smallest build has no files, symbols or zstd, and stays under 12,500 lines" {
	mapfile -t sources < <(smallest SOURCES | tr ' ' '\n' | grep ^src/)
	nr_lines=$(cd "$root" && cat "${sources[@]}" | wc -l)
	echo "# $nr_lines lines" >&3
	((nr_lines > 5000 && nr_lines < 12500))
	[[ ${sources[*]} != *src/@(files|record|playback|decode|counters)/* ]]
	assert_equal "$(smallest LIBRARIES)" 'libbpf libtraceevent jansson libcap libelf'
}
