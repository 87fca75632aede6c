#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# The commands of the README and the docs run as they are written, among VMs with the names in them.

load support

root=$BATS_TEST_DIRNAME/../..

setup_file() {
	boot curl jq zstdcat "$root/tests/data/x86-amd-6.1.data=perf.data.guest" \
		"$root/tests/data/version-1.kvmstat=host.kvmstat"
}

# Those that build and install are the business of "install" and "packages".
commands_of() {
	awk '/^```/ { in_block = !in_block; is_script = $0 == "```sh"; next }
		in_block && (sub(/^\$ /, "") || is_script) && /^(sudo )?(kvmstat-bpf|curl|zstdcat) /' "$1"
}

@test "every command works" {
	# shellcheck disable=SC2034 # It is for the lab.
	commands=$(for page in "$root/README.md" "$root"/docs/{,*/}*.md; do
		echo 'rm -f before.kvmstat after.kvmstat; cp /perf.data.guest .'
		[[ $page != */install.md ]] || echo 'sudo kvmstat-bpf serve &'
		commands_of "$page"
	done)
	in_lab_with commands <<-'END'
		. /cgroups.sh
		mount_cgroups v2
		mkdir -p /var/log /var/lib/prometheus/node-exporter
		cp /host.kvmstat .
		echo '00001000 T start' >web.kallsyms
		printf '#!/bin/sh\nexec guest --loops 5 --delay 9000 pio mmio\n' >start-vm
		chmod +x start-vm
		echo 110 >/proc/sys/kernel/ns_last_pid
		guest -name first --loops 0 --delay 50000 --delay-sleeps pio >/dev/null &
		for name in web-1 db-1 app-1; do
			start_in 'machine.slice/machine-qemu\x2d1\x2dweb.scope' \
				guest -name $name --loops 0 --delay 50000 --delay-sleeps pio mmio cpuid
		done

		# As a user would, press Ctrl-C after a while, and wait for a server to come up.
		sudo() {
			case $line in
			*'&') exec "$@" ;;
			*) timeout -s INT 7 "$@" ;;
			esac
		}
		stop_server() {
			[ -z "${server:-}" ] || { kill $server && wait $server; }
			server=
		}
		# Its first page comes the moment it has attached, before it has counted anything.
		curl() {
			command curl --retry 5 --retry-connrefused "$@" >/dev/null
			sleep 1
			command curl --fail "$@"
		}
		echo "$commands" >commands
		while read -r line; do
			status=0
			case $line in
			*'&' | *' serve '* | 'rm '*) stop_server ;;
			esac
			eval "$line" >out 2>err </dev/null || status=$?
			[ "${line%&}" = "$line" ] || server=$!
			# A gate may close on the emulator's noise.
			! grep -q 'over the limit' err || status=0
			[ $status = 0 ] || echo "$status: $line: $(cat err)" >>failures
			echo "$line" >>ran
		done <commands
		rm -f ./*.kvmstat perf.data.guest*
	END
	assert_equal "$(cat failures 2>/dev/null)" ''
	(($(grep -c kvmstat-bpf ran) >= 35))
}
