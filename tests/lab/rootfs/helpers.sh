# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=dash
# What every script in the lab may call.

load_kvm() {
	for module in /modules/*.ko; do
		[ ! -f "$module" ] || insmod "$module" 2>/dev/null || true
	done
	[ -c /dev/kvm ]
}

# await COMMAND...: waits until COMMAND succeeds.
await() {
	local tries=${max_tries:-1200}

	until "$@" 2>/dev/null; do
		tries=$((tries - 1))
		if [ $tries = 0 ]; then
			echo "gave up waiting for: $*"
			return 1
		fi
		sleep 0.05
	done
}

# Levels 0 to 4 are warnings and worse. Two of KVM's are about the guests: Linux probes for MSRs,
# and on an emulated machine the TSC rate that a new vCPU asks for can be a little off. A timer
# interrupt takes long, or one of the RTC's is lost, if the emulator has to wait for a CPU.
assert_quiet_kernel() {
	! dmesg -r | grep -E '^<[0-4]>|WARNING:|BUG:|Call Trace' |
		grep -vE 'Unhandled WRMSR|TSC rate below hardware speed|set_tsc_khz: ' |
		grep -vE 'hrtimer: interrupt took|hpet: Lost [0-9]+ RTC interrupts'
}

is_stopped() {
	grep -q '^State:.*stopped' "/proc/$1/status"
}

has_lines() {
	[ "$(wc -l <"$1")" -ge "$2" ]
}

# hold_guest NAME ARG...: makes a guest that waits for release_guest before its first entry.
# Its pid goes to $guest and NAME.pid, and its own counts to NAME.json. $rank may be "outrank -a".
hold_guest() {
	local name=$1

	shift
	${rank:-} guest --hold "$@" >"$name.json" &
	guest=$!
	echo $guest >"$name.pid"
	await is_stopped $guest
}

# release_guest PID...: runs held guests to their end.
release_guest() {
	kill -CONT "$@"
	for pid; do
		wait "$pid"
	done
}

# start_tool NAME ARG...: starts kvmstat-bpf and waits until it has attached.
# Its pid goes to $tool, and its output to NAME.out and NAME.err.
start_tool() {
	local name=$1

	shift
	# An earlier tool of this name must not answer for it. A pipe is the caller's, and stays.
	rm -f "$name.err"
	[ -p "$name.out" ] || rm -f "$name.out"
	kvmstat-bpf "$@" >"$name.out" 2>"$name.err" &
	tool=$!
	await grep -q '^Tracing' "$name.err"
}

# Starts a process that is often preempted while it reads a BPF map. In the raw mode, the tool
# takes no priority for that.
start_map_reader() {
	start_tool reader -p 1 -i 1ms
	# shellcheck disable=SC2034 # It is for the caller.
	reader=$tool
}

# stop_tool [PID]: interrupts it, and fails unless it exits 0.
stop_tool() {
	kill -INT "${1:-$tool}"
	wait "${1:-$tool}"
}

# capture NAME COMMAND...: keeps a command's results in NAME.out, NAME.err and NAME.status.
capture() {
	local name=$1 status=0

	shift
	"$@" >"$name.out" 2>"$name.err" || status=$?
	echo $status >"$name.status"
}

# linux_guest NAME SECONDS QEMU_ARG...: becomes a QEMU in which Linux boots, idles for SECONDS and
# ends. Its console goes to NAME.console. It first runs $guest_work, which may have no double quotes.
# $guest_accel replaces the value of -accel, and $guest_options go to its kernel.
linux_guest() {
	local name=$1 script="echo guest is up; ${guest_work:-:}; /busybox sleep $2; /busybox reboot -f"

	shift 2
	exec qemu-system-x86_64 -name "guest=$name,debug-threads=on" -accel "${guest_accel:-kvm}" \
		-m 256 -nodefaults -display none -no-reboot -L /linux-guest -serial "file:$name.console" \
		-kernel /linux-guest/kernel -initrd /linux-guest/initrd "$@" \
		-append "${guest_options:-} console=ttyS0 quiet earlyprintk=ttyS0 panic=-1 cryptomgr.notests rdinit=/busybox -- sh -c \"$script\""
}

# throttle_guest PID COUNT SECONDS: its monitor stops it so often and so long, with brief runs between.
throttle_guest() {
	for _ in $(seq "$2"); do
		kill -USR1 "$1"
		sleep "$3"
		kill -USR2 "$1"
		sleep 0.05
	done
}

# start_in_modes ARG...: start_tool with JSON for each of $MODES, named after it. Their pids go to
# $tools.
start_in_modes() {
	local mode

	tools=
	for mode in $MODES; do
		start_tool "$mode" --attach "$mode" --format json "$@"
		outrank $tool
		tools="$tools $tool"
	done
}

stop_tools() {
	for tool in $tools; do
		stop_tool "$tool"
	done
}

# await_in_modes PATTERN: until each mode's reports have it.
await_in_modes() {
	local mode

	for mode in $MODES; do
		await grep -q "$1" "$mode.out"
	done
}

# await_lines COUNT: until each mode has printed so many more.
await_lines() {
	local mode

	for mode in $MODES; do
		await has_lines "$mode.out" $(($(wc -l <"$mode.out") + $1))
	done
}
