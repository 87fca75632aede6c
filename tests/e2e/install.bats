#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# The build, as a packager sees it.

load support

project_make() {
	MAKEFLAGS='' make -C "$BATS_TEST_DIRNAME/../.." "$@"
}

@test "make install honours PREFIX and DESTDIR, and uninstall undoes it" {
	project_make install BUILD="$(realpath --relative-to="$BATS_TEST_DIRNAME/../.." "$BUILD")" \
		DESTDIR="$PWD/stage dir" PREFIX=/opt/kvm
	assert_equal "$(find 'stage dir' -type f)" 'stage dir/opt/kvm/bin/kvmstat-bpf'
	'stage dir/opt/kvm/bin/kvmstat-bpf' --version

	project_make uninstall DESTDIR="$PWD/stage dir" PREFIX=/opt/kvm
	assert_equal "$(find 'stage dir' -type f)" ""
}

@test "a missing build dependency is named" {
	run ! project_make BUILD="$PWD/build" BPFTOOL=/nonexistent
	[[ $output == *'bpftool is missing; see docs/install.md'* ]]
}
