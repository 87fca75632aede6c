# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# shellcheck shell=bash disable=SC2034
# For the tests that stage incidents with a Linux guest. tests/lab/rootfs/incidents.sh has the rest.

# What a guest may do.
COMPUTES="awk -v ready='is ready' 'BEGIN { print ready; fflush(); for (;;) i++ }'"
SCANS_MEMORY="awk -v ready='is ready' 'BEGIN { s = 1; for (i = 0; i < 25; i++) s = s s; print ready; fflush(); for (;;) index(s, 2) }'"
DIRTIES_PAGES='echo is ready; /dirty-pages'
REWRITES_MEMORY='echo is ready; while :; do yes | dd of=/f bs=1M count=48 conv=notrunc iflag=fullblock 2>/log; done'

# boot_with_qemu ITEM...
boot_with_qemu() {
	local items

	mapfile -t items < <("$BATS_TEST_DIRNAME/../lab/linux-guest-items" "$BATS_FILE_TMPDIR" \
		"$BUILD/dirty-pages")
	LAB_MODULES=loop boot "${items[@]}" "$@"
}

# incident WORK: runs the script on stdin, whose "start_guest" boots a guest that does WORK.
incident() {
	local work=$1 script

	script=$(cat)
	in_lab_with work script <<-'END'
		. /incidents.sh
		eval "$script"
		[ -z "${qemu:-}" ] || end_guest
	END
}

# judge WORK: stages the incident on stdin, and runs "why" three times on the VM "web".
judge() {
	incident "$1" <<-END
		start_small_guest() {
			taskset 2 guest -name web "\$@" >/dev/null &
			guest=\$!
			sleep 1
		}
		undo() { :; }
		$(cat)
		for _ in 1 2 3; do
			kvmstat-bpf why --vm web --for 3 --format json --force -o /tmp/run >>why.out 2>why.err
		done
		kvmstat-bpf why /tmp/run >text.out
		undo
	END
	[[ -z ${SHOW_FINDINGS:-} ]] || sed 's/^/# /' text.out >&3
	assert_query why.out 'map(.vms | map(.vm))' '[["web"],["web"],["web"]]'
}

# assert_causes CAUSE...: each run found these, in this order, and no other.
assert_causes() {
	assert_query why.out 'map(.findings | map(.cause)) | unique' "$(jq -cn '[$ARGS.positional]' --args "$@")"
}

assert_evidence() {
	assert_query why.out "map(.findings[0].evidence | test(\"$1\") // .) | unique" '[true]'
}

# assert_culprit NAME PID
assert_culprit() {
	assert_query why.out 'map(.findings[0].culprits[0] | [.name, .pid]) | unique' "[[\"$1\",$2]]"
}
