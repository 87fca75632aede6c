#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# "why" puts the right cause first for each incident that the lab can stage, in each of three runs,
# and finds nothing in healthy guests.
# shellcheck disable=SC2016 # The guest's shell expands those.

load support
load incident

setup_file() {
	boot_with_qemu
}

@test "cpu_quota" {
	judge "$COMPUTES" <<-'END'
		start_guest
		limit_cgroup web cpu.max '30000 100000'
		undo() { limit_cgroup web cpu.max max; }
	END
	assert_causes cpu_quota
	assert_evidence '^/web has cpu.max 30000 100000, and was throttled in [23][0-9] of [23][0-9] periods'
	assert_query why.out 'map(.findings[0].lost_ns_per_second | near(7e8)) | unique' '[true]'
}

@test "cpu_contention, from a host task" {
	judge "$COMPUTES" <<-'END'
		start_guest
		taskset -ap 2 $qemu >/dev/null
		ln -sf /bin/busybox /tmp/yes
		taskset 2 /tmp/yes >/dev/null &
		echo $! >hog.pid
	END
	assert_causes cpu_contention
	assert_culprit yes "$(<hog.pid)"
	assert_evidence 'The VM may run on CPU.s. 1[.]'
}

@test "cpu_contention, for an idle guest that is woken beside another VM" {
	judge '' <<-'END'
		. /cgroups.sh
		limit_cgroup light cpu.weight 1
		start_in light taskset 2 guest -name web --loops 0 --nap 10000 --halt-poll 0 nap
		sleep 1
		taskset 2 guest -name db spin >/dev/null &
		echo $! >hog.pid
	END
	assert_causes cpu_contention
	assert_culprit db "$(<hog.pid)"
}

@test "lock_spinning" {
	judge '' <<<'start_small_guest --vcpus 2 --loops 0 hv-hypercall'
	assert_causes lock_spinning
}

@test "host_swap" {
	judge "$SCANS_MEMORY" <<-'END'
		start_guest -cpu qemu64,kvm-asyncpf=on,kvm-asyncpf-int=on
		swap_guest_out
	END
	assert_causes host_swap
	assert_evidence 'MiB of its memory are in swap'
}

@test "host_swap, without asynchronous page faults" {
	judge "$SCANS_MEMORY" <<-'END'
		start_guest -cpu qemu64,kvm-asyncpf=off,kvm-asyncpf-int=off
		swap_guest_out
	END
	assert_causes host_swap
}

@test "late_pages" {
	judge '' <<-'END'
		start_small_guest --loops 16000 --late 10000 fault-write
		echo $guest >web.pid
	END
	assert_causes late_pages
	assert_culprit web "$(<web.pid)"
}

@test "dirty_logging" {
	judge "$DIRTIES_PAGES" <<-'END'
		# With a bitmap, a page faults again only once it has been sent, and a migration that
		# sends fast enough for that to matter soon ends. A ring protects pages when it is full.
		guest_accel=kvm,dirty-ring-size=4096
		start_guest
		migrate_guest 1M
		sleep 2
	END
	assert_causes dirty_logging
	assert_evidence 'memslots log dirty pages'
}

@test "vmm_throttling" {
	judge "$DIRTIES_PAGES" <<-'END'
		start_guest
		migrate_guest_with_throttling
	END
	assert_causes vmm_throttling
	assert_evidence 'a migration that does not converge'
}

@test "memory_unmapping" {
	judge "$REWRITES_MEMORY" <<-'END'
		start_guest
		taskset -ap 2 $qemu >/dev/null
		pidof ksmd >ksmd.pid
		taskset -p 1 "$(cat ksmd.pid)" >/dev/null
		ksm=/sys/kernel/mm/ksm
		echo 1000 >$ksm/pages_to_scan
		echo 1 >$ksm/sleep_millisecs
		echo 1 >$ksm/run
		until [ "$(cat $ksm/full_scans)" -ge 3 ]; do sleep 1; done
		undo() { echo 0 >$ksm/run; }
	END
	assert_causes memory_unmapping
	assert_culprit ksmd "$(<ksmd.pid)"
}

@test "nx_huge_pages" {
	judge '' <<-'END'
		kvm=/sys/module/kvm/parameters
		echo force >$kvm/nx_huge_pages
		echo 1 >$kvm/nx_huge_pages_recovery_ratio
		echo 300 >$kvm/nx_huge_pages_recovery_period_ms
		start_small_guest --loops 0 fetch
		undo() { echo off >$kvm/nx_huge_pages; }
	END
	assert_causes nx_huge_pages
}

@test "slow_clock" {
	judge 'echo acpi_pm >/sys/devices/system/clocksource/clocksource0/current_clocksource; echo is ready; while :; do read t </proc/uptime; done' \
		<<<'start_guest -cpu qemu64,hv_relaxed'
	assert_causes slow_clock
	assert_evidence '0x608:PIN .ACPI PM timer.*-cpu qemu64,hv-relaxed, without hv-time'
}

@test "emulated_device" {
	judge 'while :; do echo is ready, and has much to log; done' <<-'END'
		start_guest
		undo() { : >web.console; }
	END
	assert_causes emulated_device
	assert_evidence '0x3f8:POUT .serial'
}

@test "slow_vmm, which computes" {
	judge '' <<<'start_small_guest --loops 0 --delay 3000 pio'
	assert_causes slow_vmm
	assert_evidence '0x10:POUT'
}

@test "slow_vmm, which waits" {
	judge '' <<<'start_small_guest --loops 0 --delay 3000 --delay-sleeps pio'
	assert_causes slow_vmm
	assert_evidence 'It sleeps in futex'
}

@test "guest_loop" {
	judge '' <<<'start_small_guest --loops 0 cpuid msr'
	assert_causes guest_loop
	assert_evidence 'MSR 0x1b:R .APICBASE'
}

@test "nested_virtualization" {
	judge '' <<<'start_small_guest --loops 0 nested'
	assert_causes nested_virtualization
}

@test "apicv_off" {
	judge '' <<<'start_small_guest --loops 0 --irqchip ipi'
	assert_causes apicv_off
	assert_evidence "reason to have it off is 'disable"
}

@test "halt_polling" {
	judge '' <<-'END'
		kvm=/sys/module/kvm/parameters
		echo 1 >$kvm/halt_poll_ns_grow
		echo 2000000 >$kvm/halt_poll_ns_grow_start
		start_small_guest --loops 0 --nap 5000 --halt-poll 50000000 nap
		undo() {
			echo 2 >$kvm/halt_poll_ns_grow
			echo 10000 >$kvm/halt_poll_ns_grow_start
		}
	END
	assert_causes halt_polling
}

@test "stuck" {
	judge '' <<<'start_small_guest --loops 0 --delay 900000000 --delay-sleeps pio'
	assert_causes stuck
	assert_evidence 'for at least .*, in the VMM'
}

@test "paused" {
	judge "$COMPUTES" <<-'END'
		start_guest
		echo stop >monitor.in
	END
	assert_causes paused
}

@test "two causes are both found, the costlier first" {
	judge 'while :; do echo is ready, and has much to log; done' <<-'END'
		start_guest
		limit_cgroup web cpu.max '40000 100000'
		undo() {
			limit_cgroup web cpu.max max
			: >web.console
		}
	END
	assert_causes cpu_quota emulated_device
}

@test "healthy: idle" {
	judge 'echo is ready' <<<'start_guest'
	assert_causes
}

@test "healthy: computing" {
	judge "$COMPUTES" <<<'start_guest'
	assert_causes
}

@test "healthy: virtio I/O, whose doorbell is named" {
	judge 'mount -t devtmpfs d /dev; for m in /modules/*; do insmod $m; done; test -b /dev/vda && echo is ready; while :; do dd if=/dev/vda of=/dev/null bs=64k iflag=direct; done' <<-'END'
		start_guest -drive if=virtio,driver=null-co,size=64G
		kvmstat-bpf --event mmio,ioport --whole-exit --names --for 2 --format json >names.out
	END
	assert_causes
	assert_query names.out 'rows | map(select(.description == "doorbell") | .samples | above(100))' '[true]'
}

@test "healthy: two vCPUs" {
	judge "$COMPUTES" <<<'start_guest -smp 2'
	assert_causes
}

@test "healthy: beside a busy VM on another CPU" {
	judge "$COMPUTES" <<-'END'
		start_guest
		taskset -ap 2 $qemu >/dev/null
		taskset -p 1 $$ >/dev/null
		guest -name db spin >/dev/null &
	END
	assert_causes
}

@test "healthy: under a quota that is never reached" {
	judge "$COMPUTES" <<-'END'
		start_guest
		limit_cgroup web cpu.max '150000 100000'
		undo() { limit_cgroup web cpu.max max; }
	END
	assert_causes
}
