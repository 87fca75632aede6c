# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=bash
# Downloads from any Debian suite and architecture, through an apt state of its own. The mirror is
# this machine's, or $LAB_MIRROR.

die() {
	echo "${0##*/}: $*" >&2
	exit 1
}

# row TABLE KEY...: prints the other columns of the first row that starts with the KEYs. In either,
# * fits anything.
row() {
	local table=${BASH_SOURCE[0]%/*}/$1 keys=("${@:2}") columns i

	while read -ra columns; do
		for i in "${!keys[@]}"; do
			[[ ${columns[i]:-} == @(${keys[i]}|\*) ]] || continue 2
		done
		echo "${columns[*]:${#keys[@]}}"
		return
	done <"$table"
	die "no '${keys[*]}' in $table"
}

mirror() {
	local uri=${LAB_MIRROR:-}

	# shellcheck disable=SC2016 # This is apt's variable.
	[[ $uri ]] || uri=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
	[[ $uri ]] || die "apt knows no Debian mirror; run 'apt-get update' or set LAB_MIRROR"
	echo "$uri"
}

private_apt() {
	"$1" -o Dir::Etc::sourcelist="$PWD/sources.list" -o Dir::Etc::sourceparts=- \
		-o Dir::State::lists="$PWD/lists" -o Dir::State::status=/dev/null \
		-o Dir::Cache="$PWD" -o APT::Sandbox::User="$(id -un)" \
		-o APT::Architecture="$apt_arch" -o APT::Architectures::="$apt_arch" "${@:2}"
}

# read_index DEBIAN_ARCH SUITE...
read_index() {
	local keyring=/usr/share/keyrings/debian-archive-keyring.gpg
	local mirror suite

	mirror=$(mirror)
	apt_arch=$1
	mkdir -p lists/partial
	for suite in "${@:2}"; do
		echo "deb [arch=$apt_arch signed-by=$keyring] $mirror $suite main"
	done >sources.list
	private_apt apt-get -qq --error-on=any update
}

unpack_debs() {
	local deb

	for deb in ./*.deb; do
		dpkg-deb -x "$deb" "$1"
	done
}

# For the name of a cached folder, so that one made from other inputs is not taken for it.
checksum() {
	sha256sum <<<"$*" | cut -c 1-8
}

# cached NAME FUNCTION: prints a folder of the cache. The first time, FUNCTION makes it, as "ready".
cached() {
	local cache=${XDG_CACHE_HOME:-$HOME/.cache}/kvmstat-bpf lock

	mkdir -p "$cache"
	exec {lock}>"$cache/$1.lock"
	flock "$lock"
	if [[ ! -d $cache/$1 ]]; then
		echo "lab: downloading $1 (once)" >&2
		work=$(mktemp -d "$cache/partial.XXXXXX")
		trap 'rm -rf "$work"' EXIT
		cd "$work" || return
		"$2" >&2
		mv ready "$cache/$1"
	fi
	echo "$cache/$1"
}
