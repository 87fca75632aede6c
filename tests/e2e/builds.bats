#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# The other builds from the tarball: static, cross and RPM.
# shellcheck disable=SC2154 # support.bash and packaging.bash set these.

load support
load packaging

setup_file() {
	export source=$BATS_FILE_TMPDIR/$release LAB=$BATS_FILE_TMPDIR/lab
	unpack_release "$BATS_FILE_TMPDIR"
}

@test "the static tool reports in both attach modes, on a screen and by HTTP, in an initramfs with no library" {
	make_in "$source" -j 2 static
	make_in "$source" BUILD=build/static LDFLAGS=-static build/static/guest
	"$lab" start "$MACHINE" "$KERNEL" "$source"/build/static/{kvmstat-bpf,guest} \
		"$(infocmp linux | grep -om 1 '/.*')=usr/share/terminfo/l/linux"
	in_lab <<-'END'
		find / -xdev -name '*.so*' >libraries
		kvmstat-bpf check >check
		for mode in raw classic; do
			kvmstat-bpf --attach $mode --format json -- \
				sh -c "guest --loops 400 cpuid >$mode.json" >$mode.out
		done
		TERM=linux kvmstat-bpf top -i 200ms <>/dev/tty1 >&0 &
		guest -name on-screen --loops 100000000 cpuid &
		await grep -q on-screen /dev/vcs1
		kvmstat-bpf serve &
		await wget -q -O scrape.prom http://127.0.0.1:9868/metrics
	END
	assert_equal "$(<libraries)" ""
	assert_query raw.out 'samples(env.CPUID)' 400
	assert_query classic.out 'samples(env.CPUID)' 400
	assert_contains scrape.prom 'kvmstat_vm_info{vm="on-screen"'
}

@test "a cross build installs a tool for the other machine, and that machine's manual" {
	cd "$source"
	env -u MAKEFLAGS -u BUILD tests/lab/cross-make ppc64le -s -j 2 install PREFIX="$OLDPWD"
	cd "$OLDPWD"
	[[ $(readelf -h bin/kvmstat-bpf) == *PowerPC64* ]]
	assert_contains share/bash-completion/completions/kvmstat-bpf 'items vmexit hcall'
	assert_contains share/man/man1/kvmstat-bpf.1 '\-\-histogram' '\-\-listen' 'kvmstat\-bpf top'
}

# Debian has neither the RPM database that BuildRequires asks, nor systemd's macros.
@test "the RPM spec builds a package of all that is installed" {
	make_in "$source" rpm RPMFLAGS="--nodeps --define '_unitdir /usr/lib/systemd/system' \
		--define '_sysusersdir /usr/lib/sysusers.d' --define '_docdir /usr/share/doc'"
	rpm2cpio "$source"/build/rpm/RPMS/*/"$release"-1.*.rpm | cpio --quiet -id
	assert_equal "$(usr/bin/kvmstat-bpf --version)" "kvmstat-bpf $version"
	assert_contains usr/lib/systemd/system/kvmstat-bpf.service '"/usr/bin/kvmstat-bpf" serve'
	assert_contains usr/lib/sysusers.d/kvmstat-bpf.conf 'u kvmstat '
	zgrep -q histogram usr/share/man/man1/kvmstat-bpf.1*
}
