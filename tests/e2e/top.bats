#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# The full-screen view, in a real terminal: keys go in, and the screen is read.

load support
load screen

@test "Enter leads from VMs to a heat map, and each level has the guests' known counts" {
	at_terminal <<-END
		open_top -i 200ms --reason $CPUID,$PIO,$HLT
		grep CapEff /proc/\$tool/status >capabilities
		parked_guest db --loops 40 --delay 20000 pio
		parked_guest web --vcpus 2 --loops 300 cpuid cpuid hlt
		echo \$guest >web.pid
		press c
		see vms 'all VMs +1840 '
		press Enter
		see host 'all reasons'
		press Escape Down Enter
		see vcpus 'all vCPUs'
		press Enter
		see vm 'all reasons'
		press Left End Enter
		see vcpu '> vCPU 1'
		press i
		see busy 'without halts'
		# Room for every bar, and for the minute that a slow machine may have taken.
		tmux resize-window -x 400 -y 30
		press Down d
		see histogram Histogram
		press Enter
		see heatmap 'Heat map'
		press Left Left Left Left s
		see by-time '▼Total'
		press q
		see end 'top ended with 0'
	END
	assert_contains opened 'No KVM guest to measure has run yet.'
	# BPF, PERFMON, SYS_RESOURCE, SYS_ADMIN, SYS_PTRACE and DAC_READ_SEARCH, to switch more on.
	assert_contains capabilities 000000c001280004
	assert_equal "$(names vms)" "web db"
	grep -E "^ web +$(<web.pid) +1800 +97.8 " vms
	assert_contains host VM-EXIT
	assert_equal "$(exits host "$CPUID") $(exits host "$HLT") $(exits host "$PIO")" "1200 600 40"
	assert_equal "$(exits vcpus 'vCPU 0') $(exits vcpus 'vCPU 1')" "900 900"
	assert_equal "$(names vm) $(exits vm "$CPUID")" "$CPUID $HLT 1200"
	assert_equal "$(exits vcpu "$CPUID") $(exits vcpu "$HLT")" "600 300"
	assert_equal "$(names busy) $(exits busy 'all reasons')" "$CPUID 600"
	assert_contains histogram "web ($(<web.pid)) > vCPU 1 > $CPUID" 'Histogram: 600 samples'
	assert_equal "$(sed -nE 's/.* ([0-9]+) +[0-9.]+% \|.*/\1/p' histogram | jq -s add)" 600
	grep -E '[0-9][mu]s │.*(░|▒|▓|█)' heatmap
	assert_equal "$(names by-time)" "db web"
	grep '^>web' by-time
}

@test "a pause holds the screen and loses nothing; the filter, the reset and the help work" {
	at_terminal <<-END
		open_top -i 200ms --reason $CPUID
		parked_guest web-1 --loops 100 cpuid
		press c
		see first 'all VMs +100 '
		press p
		see paused PAUSED
		parked_guest web-2 --loops 200 cpuid
		parked_guest db --loops 400 cpuid
		sleep 0.5
		see still PAUSED
		press p
		see resumed 'all VMs +700 '
		press / W E x BSpace B Enter
		see filtered "filter 'WEB' hides 1"
		press Escape
		see cleared '^ db '
		press r
		see reset 'all VMs +0 '
		press ?
		see help '^Keys'
		press End
		see help_end 'q  +quit'
	END
	assert_equal "$(<still)" "$(<paused)"
	assert_equal "$(names resumed)" "db web-2 web-1"
	assert_equal "$(names filtered)" "web-2 web-1"
	grep '^>web-2' filtered
	assert_equal "$(names reset)" "db web-1 web-2"
	assert_contains help 'pause the screen'
	assert_contains help_end "their own line's time."
}

@test "it follows the window's size, scrolls, and keeps a VM that ends while it is open" {
	at_terminal <<-END
		open_top -i 200ms --reason $CPUID
		parked_guest many --vms 30 --loops 10 cpuid
		press c
		await shows '[+]26 more'
		see top 'all VMs +300 '
		press End
		see bottom '16-30 of 30'
		tmux resize-window -x 132 -y 41
		see large Commonest
		tmux resize-window -x 10 -y 3
		see tiny '^Too small'
		tmux resize-window -x 40 -y 10
		see narrow '27-30 of 30'
		tmux resize-window -x 80 -y 24
		press Enter
		kill -KILL \$guest
		see ended ', ended\)'
		press Left Home
		see after '^0 VMs'
	END
	assert_contains top '1-15 of 30'
	sed -n 19p bottom | grep '^>many'
	assert_equal "$(grep -c "^.many .* $CPUID$" large)" 30
	grep -E '^>many #[0-9]+ +10 ' narrow
	assert_equal "$(exits ended 'vCPU 0')" 10
	# The one that was open and 16 more have their own lines.
	grep -E '^>all VMs +300 ' after
	grep -E '^ earlier VMs +ended +1[34]0 ' after
}

@test "the terminal is as it was after SIGTERM and after a crash" {
	assert_terminal_restored 'TERM SEGV' '0 139'
}
