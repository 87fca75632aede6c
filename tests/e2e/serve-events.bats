#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# The exporter's events, breakdown, stuck vCPUs and paused VMs, on real guests.

load support
load serving
load released

setup_file() {
	boot curl
}

@test "several events at once have the guest's counts, and the exits have none of them twice" {
	serve_in_lab <<-'END'
		start_serving serve outrank kvmstat-bpf serve --names \
			--event mmio,vmexit,ioport,msr,cpuid,hypercall,exception,userspace
		rank='outrank -a'
		linger_guest guest -name web --vcpus 2 --loops 50 cpuid pio msr mmio mmio-read hypercall hlt
		scrape all
		stop_tool
	END
	assert_well_formed all.prom
	assert_host_has_every_exit all.prom guest.json
	for whose in vm host; do
		assert_metrics all.prom "of(\"${whose}_events_total\")"' |
			map(select(.key != "KVM_EXIT_INTR") | "\(.event) \(.key) \(.value)") | sort' \
			"$(jq -nc '$ARGS.positional' --args 'cpuid 0 100' \
				'hypercall KVM_HC_VAPIC_POLL_IRQ 100' 'ioport 0x10:POUT 100' \
				'mmio 0x10000000:R 100' 'mmio 0xd0000000:W 100' 'msr 0x1b:R 100' \
				'userspace KVM_EXIT_HLT 100' 'userspace KVM_EXIT_IO 100' \
				'userspace KVM_EXIT_MMIO 200')"
	done
	assert_metrics all.prom 'of("vm_events_total") | map(select(.event == "cpuid") | has("description"))' \
		'[true]'
	assert_metrics all.prom '[of("info")[].event, (of("dropped_events_total") | length, total),
		(of("map_entries") | map(select(.map == "keyed_rows").value >= 18))]' \
		'["mmio,vmexit,ioport,msr,cpuid,hypercall,exception,userspace",42,0,[true]]'
}

@test "events take the filters and --by vcpu" {
	serve_in_lab <<-'END'
		start_serving serve outrank kvmstat-bpf serve --event ioport,mmio --vm web --vcpu 1-2 \
			--reason 0x10:PIN,0xd0000000 --by vcpu
		rank='outrank -a'
		linger_guest db -name db --vcpus 2 --loops 10 pio-in
		linger_guest web -name web --vcpus 3 --loops 20 pio pio-in mmio mmio-read
		scrape some
		stop_tool
	END
	assert_well_formed some.prom
	assert_metrics some.prom 'of("vm_events_total") | map("\(.vcpu) \(.key) \(.value)") | sort' \
		'["1 0x10:PIN 20","1 0xd0000000:W 20","2 0x10:PIN 20","2 0xd0000000:W 20"]'
	assert_metrics some.prom '[(map(.vm // empty) | unique), of("host_exits_total")]' '[["web"],[]]'
}

@test "--breakdown finds the VMM's delay, and the parts add up" {
	[[ $ATTACH == raw ]] || skip "the breakdown takes raw tracepoints"
	serve_in_lab <<-'END'
		start_serving serve outrank kvmstat-bpf serve --event vmexit,ioport --breakdown
		linger_guest slow -name slow --loops 20 --delay 50000 --delay-sleeps pio hlt
		guest -name busy --loops 0 spin >busy.json &
		scrape first
		scrape second
		kill -HUP $!
		stop_tool
	END
	assert_well_formed first.prom second.prom
	for family in {host,vm}_{exit,event}; do
		assert_metrics second.prom "(of(\"${family}_part_seconds_total\") | total) -
			(of(\"${family}_seconds_total\") | total) | fabs < 1e-9" true
		assert_metrics second.prom "of(\"${family}_part_seconds_total\") |
			map(select(.part == \"vmm\" and .idle == null)) |
			total / $(query slow.json '.[0].vmm_ns / 1e9') | . > 0.9 and . < 1.1" true
	done
	assert_metrics second.prom '[of("vm_guest_seconds_total"), of("vm_watched_seconds_total")] |
		transpose | map([.[0].vm, .[0].value / .[1].value > 0.5])' '[["slow",false],["busy",true]]'
}

@test "a VM paused by its monitor is paused, one whose device blocks is stuck, an idle one neither" {
	serve_in_lab <<-'END'
		start_serving serve outrank kvmstat-bpf serve
		guest -name idle --irqchip hlt >idle.json &
		idle=$!
		guest -name blocked --loops 1 --delay 60000000 --delay-sleeps pio >blocked.json &
		blocked=$!
		guest -name paused --loops 0 spin >paused.json &
		paused=$!
		await has_series 'vm_info{vm="paused"'
		kill -USR1 $paused
		await has_series 'vcpu_stuck_seconds{vm="blocked"'
		scrape during
		scrape later
		kill -USR2 $paused
		scrape after
		kill -HUP $idle $blocked $paused
		wait $idle $blocked $paused
		stop_tool
	END
	assert_well_formed during.prom later.prom after.prom
	assert_metrics later.prom 'of("vcpu_stuck_seconds") | map([.vm, .vcpu, .reason,
		.value >= 1 + '"$(metrics during.prom 'of("vcpu_stuck_seconds") | total')"'])' \
		"[[\"blocked\",\"0\",\"$PIO\",true]]"
	assert_metrics later.prom 'of("vm_paused") | map([.vm, .value]) | sort' \
		'[["blocked",0],["idle",0],["paused",1]]'
	assert_metrics after.prom 'of("vm_paused") | total' 0
	assert_metrics after.prom 'of("vm_paused_seconds_total") |
		total / '"$(query paused.json '.[0].paused_ns / 1e9')"' | . > 0.9 and . < 1.1' true
	# The pause is in the time of no exit.
	assert_metrics after.prom 'of("vm_exit_duration_seconds_bucket") |
		map(select(.vm == "paused").value) | .[-3] == .[-1]' true
}

@test "a guest that makes up addresses has few series, and takes none from its neighbour" {
	serve_in_lab <<-'END'
		start_serving serve outrank kvmstat-bpf serve --event mmio
		linger_guest greedy -name greedy --loops 20000 scatter
		scrape alone
		linger_guest quiet -name quiet --loops 30 mmio mmio-read
		scrape both
		stop_tool
	END
	assert_well_formed both.prom
	assert_metrics both.prom 'of("vm_events_total") | map(select(.vm == "greedy")) |
		[length, total, map(select(.key == "other").value)]' '[33,20000,[19968]]'
	for whose in vm host; do
		assert_metrics both.prom "of(\"${whose}_events_total\")"' |
			[total, (map(select(.value == 30).key) | sort)]' \
			'[20060,["0x10000000:R","0xd0000000:W"]]'
	done
	assert_metrics both.prom '[of("info")[].event, (of("dropped_events_total") | total)]' '["mmio",0]'
}

@test "the metrics have the names, the types and the labels of the last release" {
	[[ $ATTACH == raw ]] || skip "the breakdown takes raw tracepoints"
	serve_in_lab <<-'END'
		for by in vm vcpu; do
			start_serving serve outrank kvmstat-bpf serve --event vmexit,ioport,cpuid --names \
				--breakdown --by $by
			linger_guest web -name web --loops 20 cpuid pio hlt nested
			guest -name blocked --loops 1 --delay 60000000 --delay-sleeps pio >blocked.json &
			await has_series 'vcpu_stuck_seconds{vm="blocked"'
			scrape $by
			kill -KILL $! $guest
			stop_tool
		done
	END
	# The values stay for the labels that have a fixed set of them.
	for by in vm vcpu; do
		grep '^# TYPE' $by.prom
		metrics $by.prom '.[] | del(.value) | to_entries | map(
			if .key | IN("metric", "le", "cause", "part", "map", "state") then .value else .key end) |
			join(" ")' | tr -d '"'
	done | sort -u >metrics.list
	assert_as_released metrics.list
}

@test "a restart keeps each VM's series, and a vCPU that is stuck stays so" {
	raw_mode_only
	serve_in_lab <<-'END'
		start_serving first outrank kvmstat-bpf serve
		guest -name brief --loops 1 cpuid >brief.json
		guest -name hung --loops 1 --delay 600000000 --delay-sleeps pio >hung.json &
		guest -name halted --irqchip cpuid hlt >halted.json &
		await has_series vcpu_stuck_seconds
		scrape first
		stop_tool
		start_serving second outrank kvmstat-bpf serve --counters --breakdown
		curl -fsS -o second.prom http://127.0.0.1:9868/metrics
		scrape third
		stop_tool
	END
	assert_well_formed second.prom third.prom
	labels='[of("vm_info"), of("vcpu_stuck_seconds")] | map(map(del(.value)) | sort)'
	assert_metrics first.prom "$labels | map(map(.vm) | sort)" '[["halted","hung"],["hung"]]'
	assert_metrics second.prom "$labels" "$(metrics first.prom "$labels")"
	assert_metrics second.prom "of(\"vcpu_stuck_seconds\") | total > $(metrics first.prom 'of("vcpu_stuck_seconds") | total')" true
	assert_metrics third.prom 'of("vm_budget_seconds_total") | map(select(.value > 0) | [.vm, .part]) | sort' \
		'[["halted","idle"],["hung","vmm"]]'
	assert_metrics third.prom 'of("vm_kvm_level") | map(select(.name == "blocking") | [.vm, .value]) | sort' \
		'[["halted",1],["hung",0]]'
}
