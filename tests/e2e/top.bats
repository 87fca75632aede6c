#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# The full-screen view, in a real terminal: keys go in, and the screen is read.

load support

setup_file() {
	mapfile -t items < <("$BATS_TEST_DIRNAME/../lab/screen-items")
	boot "${items[@]}"
}

at_terminal() {
	in_lab < <(
		echo '. /screen.sh'
		cat
	)
}

# names SCREEN: the first word of each line below the sum.
names() {
	sed '1,4d;$d' "$1" | cut -c 2- | awk 'NF { print $1 }' | xargs
}

# exits SCREEN NAME: the count in that line of a table of vCPUs or reasons.
exits() {
	sed -nE "s/^.$2 +([0-9]+) .*/\1/p" "$1"
}

@test "Enter leads from VMs to a heat map, and each level has the guests' known counts" {
	at_terminal <<-END
		open_top --attach raw -i 200ms --reason $CPUID,$PIO,$HLT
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
		press Down Enter
		see histogram Histogram
		press Enter
		see heatmap 'Heat map'
		press Left Left Left Left s
		see by-time '▼Total'
		press q
		see end 'top ended with 0'
	END
	assert_contains opened 'No KVM guest to measure has run yet.'
	assert_contains capabilities 0000008000000000 # CAP_BPF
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

@test "the heat map has slow exits in the row of their latency, and moves on" {
	at_terminal <<-END
		open_top -i 200ms --reason $PIO
		press Enter Enter Enter
		see empty 'No exits on record'
		parked_guest db --loops 3 --delay 135000 pio
		see heatmap '│ *(░|▒)+ {5}|│ {1,60}(░|▒)+\$'
	END
	# The emulator can only add time.
	assert_equal "$(grep -E '│.*(░|▒)' heatmap | awk '$1 !~ /ms$/ || $1 + 0 < 134')" ""
	grep -E '^ 134ms │.*(░|▒)' heatmap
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
	END
	assert_equal "$(<still)" "$(<paused)"
	assert_equal "$(names resumed)" "db web-2 web-1"
	assert_equal "$(names filtered)" "web-2 web-1"
	grep '^>web-2' filtered
	assert_equal "$(names reset)" "db web-1 web-2"
	assert_contains help 'pause the screen' 'q              quit' 'which sums the others.'
}

@test "it follows the window's size, scrolls, and keeps a VM that ends while it is open" {
	at_terminal <<-END
		open_top --attach raw -i 200ms --reason $CPUID
		parked_guest many --vms 30 --loops 10 cpuid
		press c
		see top 'all VMs +300 '
		press End
		see bottom '12-30 of 30'
		tmux resize-window -x 132 -y 40
		see large Commonest
		tmux resize-window -x 10 -y 3
		see tiny '^Too small'
		tmux resize-window -x 40 -y 10
		see narrow '26-30 of 30'
		tmux resize-window -x 80 -y 24
		press Enter
		kill -KILL \$guest
		see ended ', ended\)'
		press Left Home
		see after 'earlier VMs'
	END
	assert_contains top '1-19 of 30'
	sed -n 23p bottom | grep '^>many'
	assert_equal "$(grep -c "^.many .* $CPUID$" large)" 30
	grep -E '^>many #[0-9]+ +10 ' narrow
	assert_equal "$(exits ended 'vCPU 0')" 10
	# The one that was open and 16 more have their own lines.
	grep -E '^>all VMs +300 ' after
	grep -E '^ earlier VMs +ended +1[34]0 ' after
}

@test "names stay text and columns stay straight, in UTF-8 with colour and in C without" {
	at_terminal <<-'END'
		names() {
			parked_guest "$(printf 'a\033[2J\033]0;x\007\n%%n\377')" --loops 40 cpuid
			parked_guest "$(printf '\346\227\245\346\234\254e\314\201')" --loops 30 cpuid
			parked_guest "$(printf '\346\227\245%.0s' $(seq 60))" --loops 20 cpuid
			press c
			see $1 'all VMs +90 '
			tmux capture-pane -ep >$1.codes
			press Enter Enter Enter
			see $1.heatmap 'Heat map'
			tmux capture-pane -ep >>$1.codes
			press q
			see end 'top ended'
			tmux kill-session
		}
		open_top -i 200ms --reason cpuid
		names utf8
		open_window 'LC_ALL=C NO_COLOR=1 kvmstat-bpf top --attach classic -i 200ms --reason cpuid; echo top ended'
		see opened halts
		names ascii
	END
	assert_contains utf8 ' a\x1b[2J\x1b]0;x\x07\x0a' $' 日本e\xcc\x81 ' '日日…'
	assert_contains ascii ' a\x1b[2J\x1b]0;x\x07\x0a' ' \xe6\x97\xa5\xe6\x9c\xac' '~'
	for screen in utf8 ascii; do
		assert_equal "$(sed -n 3,7p $screen | while IFS= read -r line; do
			LC_ALL=C.UTF-8 wc -L <<<"$line"
		done | uniq | wc -l)" 1
	done
	grep -E '[0-9][mu]s \|.*[.oO#]' ascii.heatmap
	assert_equal "$(LC_ALL=C tr -d ' -~\n' <ascii)$(LC_ALL=C tr -d ' -~\n' <ascii.heatmap)" ""
	grep -qE $'\e\\[3[1-6]m' utf8.codes
	run ! grep -E $'\e\\[([0-9]+;)*[349][0-8][m;]' ascii.codes
}

@test "lost exits and their warning are on the screen, and the warning outlasts it" {
	at_terminal <<-'END'
		open_top -i 200ms --max-rows 1
		parked_guest web --loops 100 cpuid pio msr
		see lost '[0-9]{3} LOST'
		press w
		see warnings '^Warnings'
		press Escape
		see read '^ web'
		press q
		see end 'top ended with 0'
	END
	local text='warning: exits are lost: all 1 rows are in use; raise --max-rows'

	sed -n 23p lost | grep -F "$text"
	assert_contains warnings "$text"
	run ! grep warning read
	assert_contains end "kvmstat-bpf: $text"
}

@test "the terminal is as it was after each way to end" {
	at_terminal <<-'END'
		open_window 'trap : INT; while read -r _; do kvmstat-bpf top --attach classic -i 1h; echo $? >>statuses; done'
		terminal_modes >before
		count=0
		for way in q C-c TERM HUP 'C-\' SEGV ABRT; do
			press Enter
			see running 'Counting the first interval'
			terminal_modes >during
			case $way in
			q | C-*) press "$way" ;;
			*) kill -$way $(pidof kvmstat-bpf) ;;
			esac
			count=$((count + 1))
			await has_lines statuses $count
			terminal_modes >after-$count
		done
	END
	assert_equal "$(xargs <statuses)" "0 0 0 0 131 139 134"
	assert_contains before 'alternate 0 cursor 1 keypad 0'
	assert_contains during 'alternate 1 cursor 0 keypad 1'
	[[ $(head -n 1 during) != "$(head -n 1 before)" ]]
	for after in after-*; do
		assert_equal "$after $(<"$after")" "$after $(<before)"
	done
}

@test "Ctrl-Z gives the terminal back, bg and fg lose nothing, and a closed window ends it" {
	at_terminal <<-END
		open_window 'read -r _; kvmstat-bpf top -i 200ms --reason $CPUID
			echo suspended; read -r _; bg; read -r _; fg'
		terminal_modes >before
		press Enter
		see running halts
		tool=\$(pidof kvmstat-bpf)
		terminal_modes >during
		press c
		see total 'total of'
		press C-z
		see shell suspended
		terminal_modes >suspended
		parked_guest web --loops 100 cpuid
		tmux resize-window -x 132 -y 30
		press Enter
		parked_guest db --loops 20 cpuid
		await grep -q '^State:.*sleeping' /proc/\$tool/status
		terminal_modes >background
		press Enter
		see resumed 'all VMs +120 '
		terminal_modes >foreground
		press Down
		see moved '^>web'
		tmux kill-server
		await test ! -e /proc/\$tool/fd/0
	END
	assert_equal "$(<suspended)" "$(<before)"
	assert_equal "$(<background)" "$(<before)"
	assert_equal "$(<foreground)" "$(<during)"
	assert_contains resumed Commonest
}

@test "without a terminal that will do it says so and attaches nothing, and -p ends it" {
	at_terminal <<-'END'
		capture piped kvmstat-bpf top
		hold_guest held --loops 10 cpuid
		open_window "for type in nonesuch dumb; do
				TERM=\$type kvmstat-bpf top 2>\$type.err; echo \$? >\$type.status; : >\$type.out
			done
			kvmstat-bpf top --reason nonesuch; echo refused with \$?
			TERM=vt100 kvmstat-bpf top -i 200ms -p $guest; echo top ended with \$?"
		see vt100 'No KVM guest'
		tmux capture-pane -p -S - >history
		release_guest $guest
		see end 'top ended with 0'
	END
	assert_refused piped 1 "'top' needs a terminal on stdin and stdout; use 'ssh -t'"
	assert_refused nonesuch 1 "the terminal type 'nonesuch' is unknown here; set TERM"
	assert_refused dumb 1 "the terminal type 'dumb' cannot move its cursor; set TERM"
	assert_contains history "has no exit 'nonesuch'" 'refused with 2'
	grep -x 'kvmstat-bpf: the last of the given processes has ended' end
}
