#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# Each event has the counts of a guest that was written to cause it.

load support
load scatter

setup_file() {
	boot
}

# measure OPTIONS GUEST_ARGS: one run for each mode, as the classic one changes what KVM reads.
# shellcheck disable=SC2034 # The script reads them.
measure() {
	local options=$1 plan=${2//$'\n'/ }

	in_lab_with options plan <<-'END'
		for mode in $MODES; do
			outrank kvmstat-bpf --attach $mode --format json $options -- \
				sh -c "outrank -a guest $plan >$mode.json" >$mode.out 2>$mode.err
		done
	END
}

@test "ports, MMIO, MSRs and CPUID leaves, all at once and on changing threads" {
	only_on amd intel
	measure '--event ioport,mmio,msr,cpuid --names' '--vcpus 2 --hop 7 --loops 20 pio pio pio-in
		mmio mmio-read mmio-rmw msr msr-write cpuid cpuid leaves'

	assert_in_modes 'map(.event)' '["ioport","mmio","msr","cpuid"]'
	assert_in_modes 'of("ioport") | by_name' '{"0x10:PIN":40,"0x10:POUT":80}'
	assert_in_modes 'of("mmio") | by_name' \
		'{"0x10000000:R":40,"0xd0000000:W":40,"0xd0000020:R":40,"0xd0000020:W":40}'
	assert_in_modes 'of("msr") | by_name' '{"0x17a:W":40,"0x1b:R":40}'
	assert_in_modes 'of("cpuid") | by_code' "[[0,80],[1,40],[7,40],[$((0x80000000)),40]]"
	assert_in_modes 'of("cpuid") | rows[0].description' '"vendor"'
	assert_in_modes 'rows | all(is_possible)' true
}

# The verifier removes other code for each set of events.
@test "each event counts alone what it does among the others" {
	local plan='--loops 9 pio mmio msr cpuid hypercall exception' all event

	only_on amd intel
	measure '--event mmio,ioport,msr,cpuid,hypercall,exception,fault,userspace' "$plan"
	cp classic.out all.out
	for event in mmio ioport msr cpuid hypercall exception fault userspace; do
		all=$(query all.out "of(\"$event\") | by_name")
		[[ $all != null ]]
		measure "--event $event" "$plan"
		assert_in_modes by_name "$all"
	done
}

@test "vCPUs that preempt each other have each access either counted or shown as lost" {
	only_on amd
	in_lab <<-'END'
		kvmstat-bpf --event ioport --format json -- \
			taskset 1 guest --vcpus 4 --loops 2000 pio >both.out 2>report.err
		grep '"event"' both.out >report.out
	END
	# Each vCPU's last write is counted if it is missed, but otherwise never ends.
	assert_query report.out 'samples("0x10:POUT") + .[0].dropped | [above(7999), below(8005)]' \
		'[true,true]'
}

@test "KVM's hypercalls and Hyper-V's are told apart, and exceptions go by vector" {
	only_on amd intel
	measure '--event hcall,exception' '--loops 30 hypercall exception exception debug'
	assert_in_modes 'of("hypercall") | [by_name, by_code]' '[{"KVM_HC_VAPIC_POLL_IRQ":30},[[1,30]]]'
	assert_in_modes 'of("exception") | [samples("#UD"), by_code]' '[60,[[1,30],[6,60]]]'

	measure '--event hypercall' '--loops 30 hv-hypercall'
	assert_in_modes '[by_name, by_code]' '[{"HVCALL_NOTIFY_LONG_SPIN_WAIT":30},[[8,30]]]'
}

@test "arm64 has PSCI calls, system registers and MMIO" {
	only_on arm64
	measure '--event hcall,sysreg,mmio' '--vcpus 2 --loops 20 cpuid hypercall msr sysreg pio mmio-read'

	assert_in_modes 'of("hypercall") | [samples("PSCI_VERSION"), by_code]' \
		"[80,[[$((0x84000000)),80],[$((0x84000006)),40]]]"
	# OSLAR_EL1 and OSLSR_EL1, as in bits 5 to 20 of their instructions.
	assert_in_modes 'of("sysreg") | rows | map([.code, .name[-2:], .samples])' \
		"[[$((0xd5301182 >> 5 & 0xffff)),\":R\",80],[$((0xd510109f >> 5 & 0xffff)),\":W\",40]]"
	assert_in_modes 'of("mmio") | by_name' '{"0x10000000:R":40,"0x10000000:W":40}'
}

@test "riscv64 has SBI calls, by extension and function" {
	only_on riscv64
	raw_mode_only
	measure '--event hypercall' '--loops 30 cpuid hypercall'
	assert_in_modes by_code "[[$((0x10 << 16)),60],[$((0x735049 << 16)),30]]"
}

@test "POWER has hypercalls, whether KVM or the VMM answers" {
	only_on ppc64le
	measure '--event hypercall' '--loops 30 cpuid cpuid hcall'
	assert_in_modes by_code "[[$((0x58)),30],[$((0xe4)),60]]"
}

@test "faults go by access and by region of 2 MiB" {
	[[ $MACHINE != ppc64le ]] || raw_mode_only
	measure '--event fault' '--loops 40 fault-write fault-read'
	assert_in_modes "by_name | with_entries(select(.key | test(\"^0x[48].{7}[+]\")))" \
		'{"0x40000000+2M:W":32,"0x40200000+2M:W":8,"0x80000000+2M:R":32,"0x80200000+2M:R":8}'

	measure '--event fault --reason 0x40200000:W' '--loops 40 fault-write'
	assert_in_modes by_name '{"0x40200000+2M:W":8}'
}

@test "a fault by which KVM finds MMIO is marked, and has the device's page" {
	only_on amd arm64
	measure '--event fault' '--loops 40 mmio-read'
	assert_in_modes 'by_name | with_entries(select(.key | startswith("0x10000000")))' '{"0x10000000:MMIO":40}'
}

@test "userspace has each return of KVM_RUN that the VMM counted, but for the last" {
	local kinds='pio mmio-read' last=6

	case $MACHINE in
	amd | intel) kinds+=' hlt mmio-rmw' last=2 ;;
	ppc64le) kinds+=' hcall' ;;
	esac
	measure '--event userspace' "--loops 25 cpuid $kinds"
	assert_in_modes by_code "$(query classic.json ".[0].returns | del(.eintr) | .[\"$last\"] -= 1 |
		to_entries | map([(.key | tonumber), .value])")"
	assert_in_modes 'samples("KVM_EXIT_MMIO") >= 25' true
}

# [code, exits] for each interrupt in a trace of one vCPU. Intel's exit has the vector, but devices
# go by their IRQ. Elsewhere it is the first interrupt that the host served after the entry.
traced_interrupts() {
	awk '
		/ kvm_entry:/ { if (is_interrupt) print code ? code : 0; is_interrupt = code = "" }
		/ kvm_exit: .*(reason (interrupt|EXTERNAL_INT)|IRQ:|SCAUSE:0x80000000)/ { is_interrupt = 1 }
		/EXTERNAL_INT/ && match($0, /intr_info 0x800000(e[b-f]|f.)/) { code = "0x" substr($0, RSTART + 18, 2) }
		!code && match($0, /_entry: (vector|irq)=[0-9]+/) { split(substr($0, RSTART), words, /[= ]/); code = words[3] }
	' "$1" | xargs printf '%d\n' | jq -cs 'group_by(.) | map([.[0], length])'
}

@test "irq has each interrupt of the kernel's own trace" {
	only_on amd intel arm64 riscv64
	in_lab_with SPIN <<-'END'
		tracing=/sys/kernel/tracing/instances/irq
		mkdir $tracing
		trap 'rmdir $tracing' EXIT
		echo 8192 >$tracing/buffer_size_kb
		for event in $tracing/events/kvm/kvm_e[xn][it][tr]* $tracing/events/irq*/*_entry; do
			echo 'comm == "guest"' >$event/filter
			echo 1 >$event/enable
		done
		for irq in /proc/irq/*/smp_affinity; do echo 1 >$irq || true; done 2>/dev/null

		hold_guest guest $SPIN
		taskset -p 1 $guest >/dev/null
		start_in_modes -p $guest --event irq
		kill -CONT $guest
		# The clock's alarm, the console, and calls from another CPU.
		echo +1 2>/dev/null >/sys/class/rtc/rtc0/wakealarm || true
		for i in $(seq 6); do
			taskset $((1 << ($(nproc) - 1))) sh -c 'echo >/dev/console; taskset 1 true'
			sleep 0.1
		done
		kill -HUP $guest
		wait $tools
		cp $tracing/trace trace
	END
	traced_interrupts trace >traced
	assert_in_modes by_code "$(<traced)"
	assert_query traced '.[0] | map(.[1]) | add | above(100)' true
	[[ $MACHINE == riscv64 ]] || assert_query traced '.[0] | length | above(1)' true
}

@test "--whole-exit has the VMM's time for a port read, and the doorbells" {
	only_on amd intel
	local plan='--loops 10 --delay 30000 pio-in msr doorbell'

	measure '--event vmexit,ioport,msr,mmio --whole-exit' "$plan"
	assert_in_modes 'named("0x10:PIN")[0] | [.samples, (.min_ns | above(3e7))]' '[10,true]'
	assert_in_modes '[named("0x10:PIN", env.PIO, "0x1b:R", env.MSR)[0] | [.samples, .total_ns]] |
		[.[0] == .[1], .[2] == .[3]]' '[true,true]'
	assert_in_modes 'of("mmio") | by_name' '{"0xd0001000:W":10}'

	measure '--event ioport,mmio' "$plan"
	assert_in_modes 'named("0x10:PIN")[0] | [.samples, (.p50_ns | below(1e7))]' '[10,true]'
	[[ $MACHINE != intel ]] || assert_in_modes 'samples("0xd0001000:W") | below(10)' true
}

@test "what a guest does while the programs are being attached is not lost" {
	only_on amd intel
	in_lab_with <<-'END'
		guest --loops 0 cpuid mmio >/dev/null &
		for mode in $MODES; do
			outrank kvmstat-bpf --attach $mode --format json --event cpuid,mmio,irq --for 300ms \
				>$mode.out 2>$mode.err
		done
	END
	assert_in_modes 'samples("0xd0000000:W") | above(0)' true
}

@test "the VMs of one process keep their own keys, side by side and one after another" {
	raw_mode_only
	measure '--event userspace,fault --by vcpu' \
		'--vms 2 --rounds 3 --vcpus 2 --hop 3 --loops 10 pio fault-write'
	assert_in_modes 'of("userspace") | rows | [(map(.vm_id) | unique | length), map(.samples)]' \
		"[6,$(jq -cn '[range(12) | 10]')]"
	# A vCPU faults again if its sibling was changing the same page table.
	assert_in_modes 'named("0x40000000+2M:W") | [length, all(.samples | . >= 10 and . < 15)]' '[12,true]'
}

@test "filters, groups, sort keys and every format work with several events" {
	only_on amd intel
	in_lab <<-'END'
		start() {
			start_tool "$@" --event ioport,cpuid,userspace
			tools="$tools $tool"
		}

		rank='outrank -a'
		hold_guest web -name web --linger --vcpus 3 --loops 5 --delay 20000 --delay-sleeps \
			pio-in pio-in pio cpuid hlt
		web=$guest
		hold_guest db -name db --loops 7 pio leaves
		start text --vm web --vcpu 0,2 --no-idle -k time --names --histogram
		mount -t cgroup2 none /sys/fs/cgroup
		mkdir /sys/fs/cgroup/db
		echo $guest >/sys/fs/cgroup/db/cgroup.procs
		start csv --cgroup /db --by vm --format csv
		start sorted -p $web --reason 16 -k min --format json
		start json --reason 0x10:pout,vendor,7,kvm_exit_hlt --by vcpu --histogram --format json
		release_guest $guest
		kill -CONT $web
		await has_lines web.json 3
		stop_tools
	END
	assert_contains text.err "$ATTACH tracepoints"
	assert_contains text.out 'Analyze events for VM(s) web, VCPU 0,2:' '0x10:PIN: 20 samples'
	assert_equal "$(sed -nE 's/^ *(.*[^ ]) +Samples .* Name$/\1/p
		s/^ *([^ ]+) +([0-9]+) .*% \) *(vendor)?.*/\1 \2 \3/p' text.out | xargs)" \
		'IO Port Access 0x10:POUT 10 0x10:PIN 20 CPUID Leaf 0 10 vendor KVM_RUN Exit KVM_EXIT_IO 30'

	assert_equal "$(cut -d , -f 3,6,10,13 csv.out | sort | xargs)" "$(xargs <<-END
		cpuid,db,1,7 cpuid,db,$((0x80000000)),7 cpuid,db,7,7 event,vm,code,samples
		ioport,db,16,7 userspace,db,2,7
	END
	)"

	assert_query sorted.out 'rows | map([.name, .samples])' '[["0x10:POUT",15],["0x10:PIN",30]]'
	assert_query json.out 'map(.rows | map("\(.vm) \(.vcpu) \(.code) \(.samples)") | sort)' \
		"$(jq -c . <<-'END'
			[["db 0 16 7", "web 0 16 5", "web 1 16 5", "web 2 16 5"],
			 ["db 0 7 7", "web 0 0 5", "web 1 0 5", "web 2 0 5"],
			 ["web 0 5 5", "web 1 5 5", "web 2 5 5"]]
		END
		)"
	assert_query json.out 'rows | all(.samples == (.histogram | map(.samples) | add))' true
}

@test "an event that the architecture or the kernel lacks is refused, with the cure" {
	local foreign=ioport

	[[ $MACHINE != @(amd|intel) ]] || foreign=sysreg
	in_lab_with foreign <<-'END'
		capture foreign kvmstat-bpf --event vmexit,$foreign -- touch started
		capture reason kvmstat-bpf --event fault --reason nonsense -- touch started
		mkdir empty
		mount --bind empty /sys/kernel/tracing/events/irq
		capture lacking kvmstat-bpf --attach classic --event irq -- touch started
		umount /sys/kernel/tracing/events/irq
	END
	assert_refused foreign 2 "has no event '$foreign'; use vmexit, "
	assert_refused reason 2 "has no fault 'nonsense'"
	assert_refused lacking 1 'lacks the tracepoint irq:irq_handler_entry' 'out of --event'
	[ ! -e started ]
}

@test "a guest that makes up 20,000 addresses crowds nobody out" {
	only_on amd intel
	assert_scatter_is_contained 20000
}
