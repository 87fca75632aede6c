# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=dash disable=SC2154
# A Linux guest under QEMU, and what a host can do to it. It is in the cgroup "web".

# shellcheck source=tests/lab/rootfs/cgroups.sh
. /cgroups.sh

# start_guest QEMU_ARG...: boots a guest that runs $work, and waits for that to print "is ready".
# Its pid goes to $qemu, and its monitor reads monitor.in.
start_guest() {
	limit_cgroup web memory.max max
	mkfifo monitor.in monitor.out
	cat monitor.out >monitor.log &
	(
		guest_work="/busybox mkdir -p /bin /proc /sys; /busybox --install -s /bin"
		# shellcheck disable=SC2034 # linux_guest reads it.
		guest_work="$guest_work; mount -t proc p /proc; mount -t sysfs s /sys; $work"
		echo 0 >"$cgroups/web/cgroup.procs"
		linux_guest web 600 -monitor pipe:monitor "$@" 2>qemu.err
	) &
	qemu=$!
	until grep -qs 'is ready' web.console; do kill -0 $qemu && sleep 1; done
}

end_guest() {
	kill -KILL "$qemu"
	wait "$qemu" 2>/dev/null || true
	rm monitor.in monitor.out
	if grep -q loop0 /proc/swaps; then
		limit_swap_reads max max
		swapoff /dev/loop0
		losetup -d /dev/loop0
	fi
}

limit_swap_reads() {
	limit_cgroup web io.max "$(cat /sys/block/loop0/dev) riops=$1 rbps=$2"
}

# Swaps the guest out, to a device that reads 100 pages a second.
swap_guest_out() {
	dd if=/dev/zero of=/tmp/swap bs=1M count=300 2>/dev/null
	losetup /dev/loop0 /tmp/swap
	mkswap /dev/loop0 >/dev/null
	swapon /dev/loop0
	echo 'stop' >monitor.in
	echo 200M >"$cgroups/web/memory.reclaim" 2>/dev/null || true
	limit_swap_reads 100 400000
	echo 'cont' >monitor.in
}

# migrate_guest BANDWIDTH: starts a migration that is too slow for a guest which rewrites its memory.
migrate_guest() {
	cat >monitor.in <<-END
		migrate_set_parameter downtime-limit 1
		migrate_set_parameter max-bandwidth $1
		migrate -d "exec:cat >/dev/null"
	END
}

# The same, and waits until QEMU throttles the guest by 95%.
migrate_guest_with_throttling() {
	cat >monitor.in <<-'END'
		migrate_set_capability auto-converge on
		migrate_set_parameter cpu-throttle-initial 95
		migrate_set_parameter max-cpu-throttle 95
		migrate_set_parameter throttle-trigger-threshold 1
	END
	migrate_guest 8M
	until grep -q 'throttle percentage' monitor.log; do
		echo 'info migrate' >monitor.in
		sleep 0.2
		if grep -qE 'status: (completed|failed)' monitor.log; then exit 1; fi
	done
	# The throttled guest dirties so little that the migration would soon end.
	echo 'migrate_set_parameter max-bandwidth 64K' >monitor.in
}
