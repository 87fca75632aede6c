# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=bash
# For tests of "top". Their scripts may call the functions of tests/lab/screen.sh.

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
	sed -E '1,4d;$d;/^[^ >]/d' "$1" | cut -c 2- | awk 'NF { print $1 }' | xargs
}

# exits SCREEN NAME: the count in that line of a table of vCPUs or reasons.
exits() {
	sed -nE "s/^.$2 +([0-9]+) .*/\1/p" "$1"
}

# assert_terminal_restored WAYS STATUSES: a way to end is a key, or else a signal.
assert_terminal_restored() {
	at_terminal <<-END
		open_window 'trap : INT; while read -r _; do kvmstat-bpf top -i 1h; echo \$? >>statuses; done'
		terminal_modes >before
		count=0
		for way in $1; do
			press Enter
			see running 'Counting the first interval'
			terminal_modes >during
			case \$way in
			q | C-*) press "\$way" ;;
			*) kill -\$way \$(pidof kvmstat-bpf) ;;
			esac
			count=\$((count + 1))
			await has_lines statuses \$count
			terminal_modes >after-\$count
		done
	END
	assert_equal "$(xargs <statuses)" "$2"
	assert_contains before 'alternate 0 cursor 1 keypad 0'
	assert_contains during 'alternate 1 cursor 0 keypad 1'
	[[ $(head -n 1 during) != "$(head -n 1 before)" ]]
	for after in after-*; do
		assert_equal "$after $(<"$after")" "$after $(<before)"
	done
}
