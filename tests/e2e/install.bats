#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# The build from the tarball, as a packager sees it, and the manual and completions that it installs.
# shellcheck disable=SC2016,SC2154 # The shells under test expand these. packaging.bash sets those.

load support
load packaging

# The tarball gets an option whose help is hard to quote, and no other edit.
readonly odd_help=".it's [odd]: \$(a) \\fB \`b\`"

setup_file() {
	local text=${odd_help//\\/\\\\\\\\}

	export source=$BATS_FILE_TMPDIR/$release prefix=$BATS_FILE_TMPDIR/prefix
	unpack_release "$BATS_FILE_TMPDIR"
	sed -i -e "/^const struct command command_check /i static const struct option_spec option_zest = { \"zest\", 'Z', SECTION_OTHER, \"$text\", OPTION_TEXT(\"lime|yuzu\", struct options, record.path) };" \
		-e 's/OPTIONS(&option_cost,/& \&option_zest,/' "$source/src/commands/check/check.c"
	grep -q '&option_zest' "$source/src/commands/check/check.c"
	make_in "$source" -j 2 CFLAGS=-O0 install PREFIX="$prefix"
}

# Prints the help of every command.
all_help() {
	local command

	"$prefix/bin/kvmstat-bpf" --help
	for command in $(cd "$source/src/commands" && echo */ | tr -d /); do
		[[ $command == live ]] || "$prefix/bin/kvmstat-bpf" "$command" --help
	done
}

# assert_completions SHELL SETUP: types each case into a shell on a terminal. A case is the keys,
# with ^ for Tab, and the arguments that the tool then gets. Its stand-in knows three VMs.
assert_completions() {
	local cases=(
		'li^' '[list]'
		'--hist^' '[--histogram]'
		'-a --no-^' '[-a][--no-idle]'
		'list --f^j^' '[list][--format][json]'
		'list --hist^' '[list][--hist]'
		'-a li^' '[-a][li]'
		'-k to^' '[-k][total]'
		'--key=p^' '[--key][p99]'
		'--by vc^' '[--by][vcpu]'
		'--event vm^' '[--event][vmexit]'
		'--event irq,us^' '[--event][irq,userspace]'
		'--attach c^' '[--attach][classic]'
		'tr^--slo^1ms --sta^' '[trace][--slower-than][1ms][--stacks]'
		'trace -- sha512s^' '[trace][--][sha512sum]'
		'-i ^' '[-i]'
		'-p 47^' '[-p][4711]'
		'-p 4711,5^' '[-p][4711,52]'
		'--vm w^' '[--vm][web-1]'
		'--vm d^' '[--vm][db "a", $(touch ran)]'
		'--vm "w^' '[--vm][web-1]'
		'--vm ns:^' '[--vm][ns:one]'
		'--cgroup fol^x' '[--cgroup][folder/x]'
		'serve --text^fi^' '[serve][--textfile][file.prom]'
		'check --ze^y^' '[check][--zest][yuzu]'
		'check -Z l^' '[check][-Z][lime]'
		'-a -- sha512s^' '[-a][--][sha512sum]'
	) keys=$2$'\n' expected='' i

	mkdir folder
	touch file.prom
	cat >kvmstat-bpf <<-'END'
		#!/bin/sh
		[ "$*" != 'list --format csv' ] || exec printf '%s\n' pid,vm,vms,vcpus,uuid \
			'4711,"web-1",1,2,"x"' '52,"db ""a"", $(touch ran)",1,1,' '9,"ns:one",1,1,'
		{ printf '[%s]' "$@" && echo; } >>arguments
	END
	chmod +x kvmstat-bpf
	for ((i = 0; i < ${#cases[@]}; i += 2)); do
		keys+="kvmstat-bpf ${cases[i]//^/$'\t'}"$'\n'
		expected+=${cases[i + 1]}$'\n'
	done

	HOME=$PWD PATH=$PWD:$PATH TERM=xterm timeout 60 script -qec "$1" terminal <<<"${keys}exit" >/dev/null
	# zsh joins a long option to its value.
	sed 's/=/][/' arguments | diff - <(printf %s "$expected")
	[ ! -e ran ]
}

@test "make install honours PREFIX and DESTDIR, and uninstall undoes it" {
	make_in "$source" install DESTDIR="$PWD/stage dir" PREFIX='/opt/k vm'
	cd 'stage dir/opt/k vm'
	assert_equal "$(files_in . | grep -v /docs/)" "$(
		cat <<-'END'
			bin/kvmstat-bpf
			lib/systemd/system/kvmstat-bpf.service
			lib/sysusers.d/kvmstat-bpf.conf
			share/bash-completion/completions/kvmstat-bpf
			share/doc/kvmstat-bpf/README.md
			share/kvmstat-bpf/alerts.yml
			share/kvmstat-bpf/dashboard.json
			share/man/man1/kvmstat-bpf.1
			share/zsh/site-functions/_kvmstat-bpf
		END
	)"
	diff -r share/doc/kvmstat-bpf/docs "$source/docs"
	assert_equal "$(bin/kvmstat-bpf --version)" "kvmstat-bpf $version"
	run ! grep -E 'tls|ssl|crypto' <(ldd bin/kvmstat-bpf)
	assert_contains lib/systemd/system/kvmstat-bpf.service 'ExecStart="/opt/k vm/bin/kvmstat-bpf" serve'
	run ! grep -rIE '@[A-Z_]+@' lib share/{bash-completion,man,zsh}

	cd "$BATS_TEST_TMPDIR"
	make_in "$source" uninstall DESTDIR="$PWD/stage dir" PREFIX='/opt/k vm'
	assert_equal "$(find 'stage dir' ! -type d -o -name '*kvmstat*')" ""
}

@test "the man page draws no warning, and has every line of every command's help" {
	local page=$prefix/share/man/man1/kvmstat-bpf.1 line

	mandoc -T lint -W warning "$page"
	LC_ALL=C.UTF-8 MANWIDTH=80 MANPATH=$prefix/share/man man --warnings=w kvmstat-bpf \
		2>warnings | tr -s ' \n' ' ' >text
	assert_equal "$(<warnings)" ""
	assert_contains text "-Z, --zest lime|yuzu $odd_help" "kvmstat-bpf $version"
	all_help | sed -E '/^Other commands:/,/^$/d; /:$/d; s/^Usage://' | tr -s ' ' >lines
	assert_contains lines '--textfile PATH'
	while read -r line; do
		assert_contains text "$line"
	done <lines
}

@test "bash completes commands, options, values, pids and VMs' names" {
	shellcheck "$prefix/share/bash-completion/completions/kvmstat-bpf"
	assert_completions 'bash --norc' \
		"XDG_DATA_DIRS=$prefix/share; source /usr/share/bash-completion/bash_completion"
}

@test "zsh does too" {
	# It would take keys that come this fast for pasted text.
	assert_completions 'zsh -f' "fpath=($prefix/share/zsh/site-functions \$fpath)
		autoload compinit && compinit -u -D && zstyle ':completion:*' insert-tab false"
}

@test "systemd takes the unit as it is, and rates its exposure 3.0 or less" {
	local unit=$prefix/lib/systemd/system/kvmstat-bpf.service

	assert_equal "$(MANPATH=$prefix/share/man systemd-analyze verify "$unit" 2>&1)" ""
	systemd-analyze security --offline=true --threshold=30 "$unit"
}

@test "the packages have the Makefile's version" {
	cd "$source/packaging"
	assert_equal "$(sed -n '1s/.*(\(.*\)).*/\1/p' debian/changelog)" "$version"
	assert_equal "$(sed -n 's/^Version: *//p' rpm/kvmstat-bpf.spec)" "$version"
	assert_equal "$(sed -n 's/.*image: kvmstat-bpf://p' kubernetes/daemonset.yaml)" "$version"
}

@test "make dist gives the same bytes again, from an unpacked tarball" {
	unpack_release "$PWD"
	make_in "$release" dist
	make_in "$release" dist
	cmp "$release.tar.gz" "$release/build/$release.tar.gz"
}

@test "a missing build dependency is named, with WITHOUT where that is a cure" {
	run ! make_in "$source" BUILD="$PWD/build" BPFTOOL=/nonexistent
	[[ $output == 'bpftool is missing; see docs/how-to/install.md'$'\n'* ]]

	mkdir pc
	cp "$(pkg-config --variable pcfiledir libbpf)"/*.pc pc/
	export PKG_CONFIG_LIBDIR=$PWD/pc
	rm pc/libevent_extra.pc
	run ! make_in "$source" BUILD="$PWD/build" WITHOUT=list
	[[ $output == "libevent-dev is missing; see docs/how-to/install.md, or leave 'serve' out with WITHOUT='list serve'"* ]]
	make_in "$source" build-dependencies WITHOUT=serve
	rm pc/jansson.pc
	run ! make_in "$source" BUILD="$PWD/build"
	[[ $output == 'libjansson-dev is missing; see docs/how-to/install.md'$'\n'* ]]

	run ! make_in "$source" WITHOUT=sevre
	[[ $output == *"cannot leave out 'sevre'; set WITHOUT to some of: check counters diff kvm list"* ]]
}

@test "WITHOUT takes a command out of a tree that is already built, with all that is its own" {
	cp -a "$source" tree
	make_in tree -j 2 CFLAGS=-O0 WITHOUT=serve install PREFIX="$PWD/less"
	run -2 less/bin/kvmstat-bpf serve
	assert_equal "$output" "kvmstat-bpf: this build leaves out 'serve'; install a package, or build with plain 'make'"
	ldd less/bin/kvmstat-bpf >libraries
	assert_contains libraries libbpf
	run ! grep libevent_ libraries
	run ! grep -rE 'serve|textfile' less/share/{bash-completion,man,zsh}
	[ ! -e less/lib ]
	# With the same list, there is nothing left to do.
	assert_equal "$(make_in tree WITHOUT=serve)" ""
}
