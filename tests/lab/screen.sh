# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=dash
# For scripts in the lab that sit at a terminal. The terminal is tmux; see screen-items.

export LANG=C.UTF-8

if [ ! -d /dev/pts ]; then
	mkdir /dev/pts
	mount -t devpts devpts /dev/pts
fi

tmux() {
	command tmux -S /tmp/tmux.socket -f /dev/null "$@"
}

# open_window SCRIPT: runs it at 80x24 with job control, and keeps the window afterwards.
open_window() {
	tmux set -g default-terminal tmux-256color \; set -g status off \; \
		new-session -d -x 80 -y 24 -c "$PWD" sh -c "set -m; $1; sleep 600"
}

press() {
	tmux send-keys "$@"
}

shows() {
	tmux capture-pane -p >screen
	grep -qE -- "$1" screen
}

# lacks GREP_ARG...
lacks() {
	tmux capture-pane -p >screen
	! grep -qE "$@" screen
}

# see NAME PATTERN: waits for a line that matches, and keeps the screen in NAME.
see() {
	# Each look takes long here. The screen must be shown before the lab gives the script up.
	max_tries=400 await shows "$2" || {
		cat screen
		return 1
	}
	# That look may have caught the screen half drawn.
	tmux capture-pane -p >"$1"
}

# open_top ARG...: its pid goes to $tool.
open_top() {
	open_window "kvmstat-bpf top $*; echo \"top ended with \$?\""
	see opened '  last [0-9]'
	# shellcheck disable=SC2034 # It is for the caller.
	tool=$(pidof kvmstat-bpf)
}

# All that a program can leave wrong: the line's settings, the screen, the cursor and the keypad.
terminal_modes() {
	stty -g -F "$(tmux display -p '#{pane_tty}')"
	tmux display -p 'alternate #{alternate_on} cursor #{cursor_flag} keypad #{keypad_cursor_flag}'
}

# parked_guest NAME ARG...: runs a guest's loops, and keeps its VM alive but paused. Its pid goes to $guest.
# $rank may be "outrank -a".
parked_guest() {
	${rank:-} guest --linger -name "$@" >/dev/null &
	guest=$!
	await is_stopped $guest
}
