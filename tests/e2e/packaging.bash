# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=bash
# What the tests of the build and of the packages share, on top of support.bash.

checkout=$(realpath "$BATS_TEST_DIRNAME/../..")
version=$(sed -n 's/^VERSION := //p' "$checkout/Makefile")
release=kvmstat-bpf-$version

# make_in FOLDER ARG...: as a user would, with nothing of the make that runs the tests.
make_in() {
	env -u MAKEFLAGS -u MAKELEVEL -u BUILD make -s -C "$@"
}

# unpack_release FOLDER: leaves the tarball in FOLDER, and its files in FOLDER/$release.
unpack_release() {
	make_in "$checkout" dist BUILD="$1"
	tar -x -f "$1/$release.tar.gz" -C "$1"
}

# files_in FOLDER
files_in() {
	find "$1" ! -type d -printf '%P\n' | LC_ALL=C sort
}
