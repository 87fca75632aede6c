#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# "top" with the other events, the breakdown, and guests that stand still.

load support
load screen

# cell SCREEN NAME HEADING: what that line has under a heading of figures, which ends where they do.
cell() {
	local before

	before=$(sed -nE "3{s/▼/ /;s,( $3)( .*)?$,\1,p}" "$1")
	grep -E "^.$2 " "$1" | cut -c "1-${#before}" | awk '{ print $NF }'
}

# assert_share SCREEN NAME HEADING LOW HIGH
assert_share() {
	assert_equal "$* $(jq "$4 <= . and . <= $5" <<<"$(cell "$1" "$2" "$3")")" "$* true"
}

@test "e goes through the events with the vCPU kept, and each has the guests' known counts" {
	at_terminal <<-'END'
		open_top -i 200ms --event ioport,mmio,msr,cpuid,hypercall,exception,fault,userspace,irq,vmexit
		rank='outrank -a'
		parked_guest db --loops 40 pio
		parked_guest web --vcpus 2 --loops 64 pio pio-in mmio mmio msr leaves hypercall exception \
			fault-write
		press c
		see vms 'all VMs +296 '
		press Down Enter End Enter
		see ioport '> vCPU 1'
		for event in mmio msr cpuid hypercall exception fault userspace irq vmexit; do
			press e
			see $event " $event \("
		done
		# Room for the minute that a slow machine may have taken.
		tmux resize-window -x 400
		press Tab Tab Down Enter
		see histogram Histogram
		press Enter
		see heatmap 'Heat map'
		press E
		see back ' ioport \('
	END
	assert_contains vms 'ioport (1 of 10)' '▼Count'
	assert_equal "$(cell vms web Count) $(cell vms db Count)" "256 40"
	assert_equal "$(exits ioport 0x10:POUT) $(exits ioport 0x10:PIN)" "64 64"
	assert_equal "$(names mmio) $(exits mmio 0xd0000000:W)" "0xd0000000:W 128"
	assert_equal "$(exits msr 0x1b:R) $(exits cpuid 'all keys')" "64 192"
	assert_equal "$(exits hypercall 'all keys') $(exits exception 'all keys')" "64 64"
	assert_equal "$(exits fault '0x40400000[+]2M:W') $(exits fault '0x40600000[+]2M:W')" "32 32"
	assert_equal "$(exits vmexit "$CPUID") $(exits vmexit "$PIO")" "192 128"
	assert_contains userspace 'KVM_RUN Exit'
	assert_contains irq 'Host IRQ'
	for screen in mmio irq vmexit back; do
		sed -n 2p $screen | grep -E '^web \([0-9]+\) > vCPU 1$'
	done
	assert_contains histogram '> vCPU 1 > 0xd0000000:W' 'Histogram: 128 samples'
	assert_contains heatmap 'Heat map: events in 200ms'
	grep -E '[0-9][mu]s │.*(░|▒|▓|█)' heatmap
	run ! grep -i exit vms mmio histogram heatmap
}

@test "a guest that makes up addresses fills its 'other', and its neighbour's keys are whole and named" {
	at_terminal <<-'END'
		open_top -i 500ms --event mmio --whole-exit --names
		parked_guest greedy --loops 5000 scatter
		parked_guest modest --loops 50 mmio doorbell
		press c
		see vms 'all VMs +5100 '
		press Down Enter Enter
		see greedy 'all keys'
		press Down Enter
		see other Histogram
		press Left Left Left End Enter Enter
		see modest '^modest .* > all vCPUs'
		parked_guest naps --loops 5 nap
		press Left Left Home Enter / a p i c
		see named '0xfee00380:W +5 '
	END
	local lines others

	# Every line but that of "other" has one access.
	lines=$(sed -nE '2s/.* of ([0-9]+)$/\1/p' greedy)
	others=$(exits greedy other)
	assert_equal "$((lines - 1 + others))" 5000
	assert_contains other '> other' "Histogram: $others samples"
	assert_equal "$(exits modest 0xd0000000:W) $(exits modest 0xd0001000:W)" "50 50"
	grep -E '0xfee00380:W .* APIC' named
}

@test "a VM paused by its monitor and a blocked device handler show, and clear when over" {
	at_terminal <<-'END'
		open_top -i 200ms --event ioport,cpuid
		guest -name web --vcpus 2 --loops 0 --delay 20000 --delay-sleeps pio >/dev/null &
		web=$!
		see running '^ web +[0-9]+ +[1-9]'
		kill -USR1 $web
		guest -name db --loops 1 --delay 600000000 --delay-sleeps pio spin >/dev/null &
		db=$!
		echo $web $db >pids
		see both '^Stuck: .* for [5-9]\.[0-9]+s'
		press / s t u c k Enter Enter
		see vcpus 'all vCPUs'
		press Left Escape
		kill -USR2 $web
		await lacks -i paused
		see resumed '^ web'
		kill -HUP $db
		await lacks -i stuck
		kill -HUP $web
		wait
	END
	read -r web db <pids
	grep -E "^Stuck: db \($db\) vCPU 0 in $PIO for [5-9]\.[0-9]+s$" both
	grep -E "^Paused: web \($web\) for ([4-9]|[1-5][0-9])\.[0-9]+s$" both
	assert_equal "$(cell both db State) $(cell both web State)" "stuck paused"
	assert_equal "$(cell vcpus 'vCPU 0' State) $(cell vcpus 'vCPU 0' Count/s)" "stuck 0"
	assert_contains resumed 'Stuck: db'
}

@test "--breakdown has a slow VMM, naps and a busy guest each in its own column, at 80 columns" {
	at_terminal <<-END
		open_top -i 200ms --breakdown
		parked_guest slow --loops 10 --delay 100000 --delay-sleeps pio
		parked_guest naps --loops 10 --nap 100000 --halt-poll 0 nap
		guest -name busy spin >/dev/null &
		busy=\$!
		see started '^ busy'
		sleep 1
		press c
		see vms 'total of'
		kill -KILL \$busy
		press / s l o w Enter Enter
		see vcpus 'all vCPUs'
		press Enter
		see reasons 'all reasons'
		press b
		see latency p99
		press b
		tmux resize-window -x 160 -y 24
		see wide 'p99.*Halted'
	END
	# The rest is mostly the wait for one of the lab's CPUs.
	assert_share vms slow VMM 50 100
	assert_share vms slow Guest% 0 10
	assert_share vms naps Halted 50 100
	assert_share vms busy Guest% 50 100
	assert_share vcpus 'vCPU 0' VMM 50 100
	assert_share reasons "$PIO" VMM 50 100
	assert_equal "$(exits reasons "$PIO")" 10
	run ! grep Halted latency
}

@test "it reads a guest's symbols in a folder that is closed to all but another user" {
	at_terminal <<-'END'
		hold_guest guest --linger --loops 40 pio
		mkdir -p mount/$guest/proc
		echo '00001000 t write_port' >mount/$guest/proc/kallsyms
		chown 1000 mount
		chmod 700 mount
		open_top -i 200ms --event code --guestmount mount
		kill -CONT $guest
		press c Enter
		see named 'write_port:[^ ]+ +40 '
	END
	assert_contains named "write_port:$PIO"
}
