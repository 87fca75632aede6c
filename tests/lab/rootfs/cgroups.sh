# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=dash
# Real cgroups, and guests that run in them as a manager would start them.

cgroups=/sys/fs/cgroup

# mount_cgroups v1|hybrid|v2: as systemd lays them out. An earlier script's cgroups may be left.
mount_cgroups() {
	umount -l $cgroups 2>/dev/null || true
	if [ "$1" = v2 ]; then
		mount -t cgroup2 none $cgroups
		return
	fi
	mount -t tmpfs none $cgroups
	mkdir $cgroups/cpu,cpuacct $cgroups/systemd
	ln -s cpu,cpuacct $cgroups/cpu
	mount -t cgroup -o cpu,cpuacct none $cgroups/cpu,cpuacct
	mount -t cgroup -o none,name=systemd none $cgroups/systemd
	if [ "$1" = hybrid ]; then
		mkdir $cgroups/unified
		mount -t cgroup2 none $cgroups/unified
	fi
}

# start_in CGROUPS COMMAND...: CGROUPS are folders under the mount, with blanks between them. The
# pid goes to $guest.
start_in() {
	local folders=$1

	shift
	(
		for folder in $folders; do
			mkdir -p "$cgroups/$folder"
			echo 0 >"$cgroups/$folder/cgroup.procs"
		done
		exec "$@" >/dev/null
	) &
	guest=$!
}

# run_as PROGRAM CGROUPS LOOPS ARG...: runs a guest under that name and with those arguments. It
# makes LOOPS cpuid exits, and then stays to be found.
run_as() {
	local program=$1 folders=$2 loops=$3

	shift 3
	ln -sf /usr/bin/guest "/tmp/$program"
	start_in "$folders" setsid "/tmp/$program" --linger --loops "$loops" cpuid -- "$@"
	await is_stopped $guest
}

# find_vcpu_thread: sets $thread to the thread of $guest that the kernel has seen in a guest.
find_vcpu_thread() {
	thread=$(awk '$43 { print $1 }' "/proc/$guest"/task/*/stat)
	[ -n "$thread" ]
}

# limit_cgroup NAME FILE VALUE: makes a cgroup of version 2, with the controller of FILE.
limit_cgroup() {
	mount_cgroups v2
	echo "+${2%%.*}" >$cgroups/cgroup.subtree_control
	mkdir -p "$cgroups/$1"
	echo "$3" >"$cgroups/$1/$2"
}
