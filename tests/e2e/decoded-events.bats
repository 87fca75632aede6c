#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# The events emulate, nested and mmu, against the kernel's own trace of the same run.

load support

setup_file() {
	mapfile -t items < <("$BATS_TEST_DIRNAME/../lab/linux-guest-items" "$BATS_FILE_TMPDIR")
	boot "${items[@]}"
}

# observe EVENT TRACEPOINTS <SCRIPT: leaves each mode's report in MODE.out, our trace in trace.out,
# and the kernel's in kernel.out.
observe() {
	in_lab_with <<-END
		$(cat)
		tracing=/sys/kernel/tracing
		echo 16384 >\$tracing/buffer_size_kb
		echo >\$tracing/trace
		start_in_modes --event $1 --by vcpu
		start_tool trace trace --event $1 --rate 1000000 --format json
		outrank \$tool
		tools="\$tools \$tool"
		echo '$2' | tr ' ' '\n' >\$tracing/set_event
		work
		echo >\$tracing/set_event
		stop_tools
		cut -d : -f 2- \$tracing/trace | sed -n 's/^ kvm_//p' >kernel.out
	END
	assert_query trace.out '.[-1] | [.left_out, .dropped]' '[0,0]'
	assert_in_modes 'by_name' "$(query trace.out 'map(select(.type == "event").name) | group_by(.) | map({(.[0]): length}) | add')"
}

# assert_kernel_says FILTER: our events, put into its words, in its order.
assert_kernel_says() {
	jq -r "select(.type == \"event\") | def bare: .[2:]; def wide(\$n): \"0x\" + (\"0\" * \$n + bare)[-\$n:]; $1" trace.out >ours.out
	echo "# $(wc -l <kernel.out) events" >&3
	diff ours.out kernel.out | head
	cmp -s ours.out kernel.out
}

@test "emulate: each instruction, and the one that fails" {
	observe emulate kvm:kvm_emulate_insn <<-'END'
		work() {
			guest --loops 50 mmio mmio-rmw mmio-read >guest.json
			if guest unemulated 2>failure; then exit 1; fi
			(linux_guest linux 0)
		}
	END
	assert_kernel_says '"emulate_insn: \(.cs_base | bare):\(.guest_ip | bare):\(.bytes // "") (\(.mode))\(if .failed then " failed" else "" end)"'
	assert_in_modes 'only("guest") | by_name | [.mov, .inc, (keys | map(select(endswith(":failed"))) | length)]' '[100,50,1]'
	assert_query trace.out '[.[1].disassembly, (map(.mode // empty) | unique | contains(["prot32", "prot64"]))]' '["inc 0xD0000020",true]'
}

@test "nested: each exit of a nested guest, and those that its parent gets" {
	observe nested 'kvm:kvm_nested_vmexit kvm:kvm_nested_vmexit_inject' <<-'END'
		work() { guest --loops 100 nested >guest.json; }
	END
	sed -i -E 's/ requests 0x[0-9a-f]+//' kernel.out
	assert_kernel_says 'if .guest_ip then
		"nested_vmexit: vcpu \(.vcpu) reason \(.name) rip \(.guest_ip) info1 \(.info1 | wide(16)) info2 \(.info2 | wide(16)) intr_info \(.intr_info | wide(8)) error_code \(.error_code | wide(8))"
	else
		"nested_vmexit_inject: reason: \(.name | rtrimstr(":injected")) ext_inf1: \(.info1 | wide(16)) ext_inf2: \(.info2 | wide(16)) ext_int: \(.intr_info | wide(8)) ext_int_err: \(.error_code | wide(8))"
	end'
	assert_in_modes 'by_name | [.cpuid, .hypercall, .["hypercall:injected"]]' '[100,100,100]'
}

@test "mmu: each shadow page of a Linux guest, in vCPUs and outside them" {
	observe mmu "$(echo kvmmmu:kvm_mmu_{get,sync,unsync,prepare_zap}_page)" <<-'END'
		rmmod kvm_amd
		insmod /modules/*kvm-amd.ko npt=0
		work() {
			guest --loops 20 fault-write >guest.json
			timeout 200 sh -c '. /helpers.sh; linux_guest linux 0'
		}
	END
	assert_contains linux.console 'guest is up'
	# shellcheck disable=SC2016 # They are jq's.
	assert_kernel_says '(.name | capture("^(?<role>.* !?ad)( .*)?:(?<action>.*)$")) as {$role, $action} |
		"sp gen \(.generation) gfn \(.gfn | bare) \($role) root \(.root_count) \(if .unsync then "unsync" else "sync" end)" |
		{new: "mmu_get_page: \(.) new", existing: "mmu_get_page: \(.) existing", zap: "mmu_prepare_zap_page: \(.)"}[$action] //
		"mmu_\($action)_page: \(.)"'
	assert_in_modes 'rows | map(.name | split(":")[1]) | unique | contains(["new", "sync", "unsync", "zap"])' true
	assert_in_modes 'rows | map(.vcpu) | unique' '[null,0]'
}
