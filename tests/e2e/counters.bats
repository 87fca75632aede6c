#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# "counters" gives what KVM's own descriptors and debugfs give.

load support

setup_file() {
	boot
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	[[ $BATS_TEST_DESCRIPTION == *refuses* ]] || raw_mode_only
}

# The guest's statistics as [vcpu, name, value]. The types 1 and 2 are levels and peaks.
# shellcheck disable=SC2016 # The variables are jq's.
descriptors='def of_types(filter): map(.vcpu as $vcpu | .statistics | to_entries[] | [$vcpu, .key, .value]) +
	(.[0].vm_statistics | to_entries | map([null, .key, .value])) |
	map(select(.[2].type | filter) | .[2] |= .value) | sort;'

@test "each vCPU and VM has the statistics of its descriptors, and the sums of debugfs" {
	in_lab <<-'END'
		start_tool vcpus counters --by vcpu --format json
		tools=$tool
		start_tool sums counters --format json
		tools="$tools $tool"
		guest --linger --statistics --vcpus 2 --loops 20 --nap 2000 cpuid pio fault-write nap >guest.json &
		await is_stopped $!
		mount -t debugfs none /sys/kernel/debug
		(cd /sys/kernel/debug/kvm/$!-* && for file in *; do [ -d $file ] || echo "$file $(head -n 1 $file)"; done) |
			grep -E '^[^ ]+ [0-9]+$' | grep -v '_hist ' >debugfs
		umount /sys/kernel/debug
		sleep 3
		stop_tools
	END
	assert_query vcpus.out '.[0].rows | map([.vcpu, .name, .count]) | sort' \
		"$(query guest.json "$descriptors of_types(. != 1 and . != 2)")"
	assert_query vcpus.out '.[0].levels | map(select(.name | test("^(apicv|master|dirty)") | not) |
		[.vcpu, .name, .value]) | sort' "$(query guest.json "$descriptors of_types(. == 1 or . == 2)")"
	assert_query sums.out '.[0].rows | map(select(.name == "exits").count > 100)' '[true]'
	jq -r '.rows[], .levels[] | "\(.name) \(.count // .value)"' sums.out >ours
	(($(wc -l <debugfs) > 10))
	assert_equal "$(grep -vxFf ours debugfs)" ""
}

@test "intervals have only their own rise, of the chosen VMs and names, with no program on an exit" {
	in_lab <<-'END'
		guest -name other --loops 0 --nap 5000 nap &
		guest -name web --linger --statistics --loops 0 --delay 100000 --delay-sleeps pio >guest.json &
		web=$!
		sleep 1.5
		start_tool report counters --vm web --match 'exits,mmio_ex*,io_exits' -i 500ms --format json
		cat /proc/$tool/fdinfo/* >descriptors
		await has_lines report.out 2
		kill -HUP $web
		await is_stopped $web
		await has_lines report.out $(($(wc -l <report.out) + 2))
		stop_tool
	END
	run ! grep -E 'link_type|attach_type' descriptors
	assert_query report.out "rows | [all(.name | test(\"^(exits|mmio_ex.*|io_exits)\$\")),
		(map(select(.name == \"exits\").count) | (add | above(0), below($(jq .exits guest.json))), .[-1])]" \
		'[true,true,true,0]'
}

@test "a VM's state has dirty logging, page sizes, the master clock and why APICv is off" {
	only_on amd intel
	in_lab <<-'END'
		guest -name plain --linger --irqchip --loops 10 fault-write >plain.json &
		await is_stopped $!
		guest -name logged --linger --log-dirty --loops 10 cpuid >logged.json &
		await is_stopped $!
		kvmstat-bpf counters --for 100ms --by vm --format json >report.out
		kvmstat-bpf counters --for 100ms --vm logged >text.out
		kvmstat-bpf counters --for 100ms --vm logged --format csv >csv.out
	END
	assert_query report.out '.[0].levels | [map(select(.name == "dirty_logging_memslots") | [.vm, .value]),
		map(select(.name == "pages_4k" and .vm == "plain").value >= 10),
		(map(select(.name == "master_clock")) | length),
		(map(select(.name | test("^apicv_inhibit_disable")).vm))]' \
		'[[["plain",0],["logged",1]],[true],2,["plain","logged"]]'
	grep -E '^ +dirty_logging_memslots +1$' text.out
	assert_equal "$(head -n 1 csv.out)" time,duration_ns,dropped,pid,vm,vm_id,vcpu,name,count,value
	grep -E ',"dirty_logging_memslots",,1$' csv.out
}

@test "--tracepoints counts each firing, for its VM and vCPU" {
	in_lab <<-'END'
		guest -name other --loops 0 --nap 5000 nap &
		hold_guest guest -name web --vcpus 2 --loops 30 --delay 100000 --delay-sleeps cpuid pio
		start_tool some counters -p $guest --tracepoints 'kvm:kvm_userspace_exit,kvm_mmi[o]' --by vcpu \
			-i 500ms --format json
		some=$tool
		start_tool all counters --vm web --tracepoints '*' --format json
		release_guest $guest
		wait $some
		stop_tool
		capture none kvmstat-bpf counters --tracepoints 'sched_*'
	END
	assert_query some.out 'named("kvm_userspace_exit") | group_by(.vcpu) |
		map([.[0].vm, .[0].vcpu, (map(.count) | add)])' '[["web",0,31],["web",1,31]]'
	assert_query all.out '[(named("kvm_userspace_exit")[0].count), (rows | length > 10), .[0].dropped]' \
		'[62,true,0]'
	[[ $MACHINE == ppc64le ]] ||
		assert_query all.out 'named("kvm_exit")[0].count' "$(query guest.json kvm_exits)"
	assert_refused none 2 'KVM has none that matches'
}

@test "a recording keeps the counters beside the exits" {
	in_lab <<-'END'
		start_tool record record -q -o with --counters -i 300ms
		guest -name web --linger --statistics --vcpus 2 --loops 10 --delay 100000 --delay-sleeps pio >guest.json &
		await is_stopped $!
		stop_tool
		kvmstat-bpf report with --counters --by vcpu --format json >counters.out
		kvmstat-bpf report with --by vcpu --format json >exits.out
		kvmstat-bpf record -q -o without --for 10ms
		capture without kvmstat-bpf report without --counters
	END
	assert_query counters.out '.[0].rows | map([.vcpu, .name, .count]) | sort' \
		"$(query guest.json "$descriptors of_types(. != 1 and . != 2) | map(select(.[2] > 0))")"
	assert_every_exit exits.out guest.json
	assert_refused without 1 'has no counters' 'record --counters'
}

@test "the classic mode refuses them, and says why" {
	in_lab <<-'END'
		capture classic kvmstat-bpf record -o file --counters --attach classic
	END
	assert_refused classic 1 "KVM's counters" 'raw attach mode'
}
