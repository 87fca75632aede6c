#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# More of "top", which takes too long for the quick suite: locales, job control, and faults.

load support
load screen

@test "the heat map has slow exits in the row of their latency, and moves on" {
	at_terminal <<-END
		open_top -i 200ms --reason $PIO
		press Enter Enter Enter
		see empty 'No exits on record'
		parked_guest db --loops 3 --delay 135000 pio
		see heatmap '│ {1,60}(░|▒)+\$'
	END
	# The emulator can only add time.
	assert_equal "$(grep -E '│.*(░|▒)' heatmap | awk '$1 !~ /ms$/ || $1 + 0 < 134')" ""
	grep -E '^ 134ms │.*(░|▒)' heatmap
}

@test "names stay text and columns stay straight, in UTF-8 with colour and in C without" {
	at_terminal <<-'END'
		names() {
			parked_guest "$(printf 'a\033[2J\033]0;x\007\n%%n\377')" --loops 40 cpuid
			parked_guest "$(printf '\346\227\245\346\234\254e\314\201')" --loops 30 cpuid
			parked_guest "$(printf '\346\227\245%.0s' $(seq 60))" --loops 20 cpuid
			press c
			await shows ' 20 .* paused$'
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
		open_window 'LC_ALL=C NO_COLOR=1 kvmstat-bpf top -i 200ms --reason cpuid; echo top ended'
		see opened halts
		names ascii
	END
	assert_contains utf8 ' a\x1b[2J\x1b]0;x\x07\x0a' $' 日本e\xcc\x81 ' '日日…'
	assert_contains ascii ' a\x1b[2J\x1b]0;x\x07\x0a' ' \xe6\x97\xa5\xe6\x9c\xac' '~'
	for screen in utf8 ascii; do
		assert_equal "$(sed -n '3p;5,7p' $screen | while IFS= read -r line; do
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

@test "the terminal is as it was after each other way to end" {
	assert_terminal_restored "q C-c HUP 'C-\\' ABRT" '0 0 0 131 134'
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
		see vt100 '^Paused: guest '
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

@test "between intervals it mends the screen, resizes, and can be killed while suspended" {
	at_terminal <<-'END'
		open_window 'kvmstat-bpf top -i 1h --vm absent 2>top.err
			echo suspended; read -r _; kill %1; bg; wait %1; echo "top ended with $?"'
		see warned "no VM named 'absent'"
		cp top.err early.err
		printf '\033[2Jscribble' >"$(tmux display -p '#{pane_tty}')"
		await shows scribble
		press C-l
		see mended '^>all VMs'
		tmux resize-window -x 132 -y 30
		see large Commonest
		press C-z
		see shell suspended
		press Enter
		see end 'top ended with 0'
	END
	assert_equal "$(<mended)" "$(<warned)"
	assert_contains early.err "no VM named 'absent'"
	assert_equal "$(<top.err)" "$(<early.err)"
}
