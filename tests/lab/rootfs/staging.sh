# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=dash
# A stand-in for KVM, for exits that no emulator makes. The tool finds a tracefs in which KVM's
# format files lead to tracepoints that "replay" can fire, so its real programs do the counting.

real=/sys/kernel/tracing/events
staged=/tmp/staged
carriers='tee vmsplice fgetxattr fsetxattr mq_timedsend mq_timedreceive'

rm -rf $staged
mkdir -p $staged/events/task/task_newtask $staged/misc/kvm $staged/module
cat $real/task/task_newtask/format >$staged/events/task/task_newtask/format

# stage SYSTEM/NAME FIELD...: the kernel's own format, with these fields moved to where the next
# free carrier has its arguments. They start 4 bytes off the usual alignment, as in RHEL 9.
stage() {
	local path=$1 carrier=${carriers%% *}

	shift
	carriers=${carriers#* }
	mkdir -p "$staged/events/$path"
	printf %s "$carrier" >"$staged/events/$path/carrier"
	awk -F '\t' -v OFS='\t' -v id="$(cat "$real/syscalls/sys_enter_$carrier/id")" -v moved=" $* " '
		BEGIN { offset = 28 }
		/^ID:/ { $0 = "ID: " id }
		$2 ~ /^field:/ {
			name = $2
			gsub(/^.* |;/, "", name)
			if (index(moved, " " name " ")) {
				$3 = "offset:" offset ";"
				offset += substr($4, length("size:") + 1)
			}
		}
		{ print }' "$real/$path/format" >"$staged/events/$path/format"
}

# stage_host MODULE [CPU_FLAG]: the back end that seems to run.
stage_host() {
	mkdir "$staged/module/$1"
	printf '\nflags\t: %s\n' "${2:-}" >$staged/cpuinfo
}

# on_stage COMMAND...
on_stage() {
	unshare -m sh -ec "
		mount --bind $staged/events $real
		mount --bind $staged/misc /sys/class/misc
		mount --bind $staged/module /sys/module
		mount --bind $staged/cpuinfo /proc/cpuinfo
		exec \"\$@\"" - "$@"
}

# replay_into NAME ARG...: captures the JSON report on the events in the file "events".
replay_into() {
	local name=$1

	shift
	capture "$name" on_stage outrank kvmstat-bpf --attach classic --format json "$@" -- \
		sh -c 'replay <events'
}
