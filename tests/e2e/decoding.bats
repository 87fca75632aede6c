# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
# Exits that no emulator makes are staged (see rootfs/staging.sh), with values from the kernel's
# source. They go through the real classic programs, in a real kernel of that architecture.

load support

setup_file() {
	# shellcheck disable=SC2154 # support.bash sets it.
	boot "$programs/replay" "$programs/kernel-names"
}

# Runs the script on stdin with the staging functions at hand.
on_stage() {
	in_lab < <(echo '. /staging.sh' && cat)
}

# assert_rows FILE NAME=SAMPLES...: these are all the rows.
assert_rows() {
	assert_equal "$(query "$1" 'rows[] | "\(.name)=\(.samples)"' | tr -d '"' | sort)" \
		"$(printf '%s\n' "${@:2}" | sort)"
	assert_query "$1" 'map(.dropped) | add' 0
}

# x86_exits CODE...: a script that stages KVM's two tracepoints, and one exit for each code.
x86_exits() {
	cat <<-END
		stage kvm/kvm_exit exit_reason vcpu_id
		stage kvm/kvm_entry vcpu_id
		for code in $*; do
			echo "kvm/kvm_exit vcpu_id=7 exit_reason=\$code"
			echo "kvm/kvm_entry vcpu_id=7"
		done >events
	END
}

@test "our names are the running kernel's" {
	in_lab <<<'kernel-names >names'

	# The fewest that any kernel has, to show that every table was found.
	case $MACHINE in
	amd | intel) tables=(kvm_amd/vmexit:85 kvm_intel/vmexit:50) ;;
	arm64) tables=(kvm/vmexit:30) ;;
	ppc64le) tables=(kvm_hv/vmexit:20 kvm_hv/hcall:100) ;;
	s390x) tables=(kvm/vmexit:190) ;;
	esac
	for table in "${tables[@]}" "${BACKEND:-kvm}/userspace:28"; do
		[ "$(cut -f 1,2 --output-delimiter / names | grep -cx "${table%:*}")" -ge "${table#*:}" ]
	done
	assert_equal "$(awk -F '\t' '$4 != $5 && $5 != "TRAP_SERROR"' names)" ""
}

@test "x86: AMD's halts are named and idle" {
	only_on amd
	on_stage <<-END
		stage_host kvm_amd svm
		$(x86_exits 0x78 0xa6 0x400 0x400)
		replay_into all --by vcpu
		replay_into busy --no-idle
	END
	assert_rows all.out hlt=1 idle-halt=1 npf=2
	assert_query all.out 'rows | map(.vcpu) | unique' '[7]'
	assert_rows busy.out npf=2
}

@test "x86: Intel's flags are masked, and a failed entry is marked" {
	only_on amd
	on_stage <<-END
		stage_host kvm_intel vmx
		$(x86_exits 74 75 200 0x80000021 0x4000030 48)
		replay_into report
	END
	assert_rows report.out BUS_LOCK=1 NOTIFY=1 'UNKNOWN(200)=1' INVALID_STATE=1 EPT_VIOLATION=2
	assert_query report.out 'rows | map(select(.failed_entry) | .code)' '[33]'
}

@test "x86: Intel's exceptions and interrupts are told by the interruption information" {
	only_on amd
	on_stage <<-'END'
		stage_host kvm_intel vmx
		stage kvm/kvm_exit exit_reason vcpu_id intr_info
		stage kvm/kvm_entry vcpu_id
		stage irq/irq_handler_entry irq
		awk '$NF == "ttyS0" { print $1 + 0 }' /proc/interrupts >serial
		while read -r reason info irq; do
			echo "kvm/kvm_exit vcpu_id=7 exit_reason=$reason intr_info=$info"
			[ -z "$irq" ] || echo "irq/irq_handler_entry irq=$irq"
			echo "kvm/kvm_entry vcpu_id=7"
		done >events <<-EXITS
			0 0x80000306
			0 0x80000306
			0 0x80000b0e
			0 0x80000202
			1 0x800000ec
			1 0x800000f2 9999
			1 0x80000023 $(cat serial)
			1 0x80000024 9999
			1 0x80000025
			10 0 9999
		EXITS
		replay_into exception --event exception
		replay_into irq --event irq
		replay_into serial --event irq --names --reason ttyS0
	END
	assert_rows exception.out '#UD=2' '#PF=1' NMI=1
	assert_rows irq.out LOCAL_TIMER=1 POSTED_INTR=1 "IRQ($(<serial))=1" 'IRQ(9999)=1' 0x25=1
	assert_query serial.out 'rows | map([.name, .description])' "[[\"IRQ($(<serial))\",\"ttyS0\"]]"
}

@test "x86: only --whole-exit counts a virtio doorbell, and from its exit on" {
	only_on amd
	on_stage <<-'END'
		stage_host kvm_intel vmx
		stage kvm/kvm_exit exit_reason vcpu_id
		stage kvm/kvm_entry vcpu_id
		stage kvm/kvm_mmio type gpa
		stage kvm/kvm_fast_mmio gpa
		for access in 'fast_mmio gpa=0x380000003000' 'mmio type=2 gpa=0xfee000b0'; do
			printf '%s\n' 'kvm/kvm_exit vcpu_id=7 exit_reason=49' 'sleep 100' \
				"kvm/kvm_$access" 'kvm/kvm_entry vcpu_id=7'
		done >events
		replay_into perfs --event mmio
		replay_into whole --event mmio --whole-exit
	END
	assert_rows perfs.out 0xfee000b0:W=1
	assert_rows whole.out 0x380000003000:W=1 0xfee000b0:W=1
	assert_query whole.out 'rows | all(.min_ns >= 1e8)' true
}

@test "x86: a code that our table lacks gets the kernel's name" {
	only_on amd
	on_stage <<-END
		stage_host kvm_intel vmx
		$(x86_exits 200 201 10)
		sed -i 's/{ 10, "CPUID" }/&, { 200, "NEW_EXIT" }/' \$staged/events/kvm/kvm_exit/format
		replay_into all
		replay_into one --reason new_exit
	END
	assert_rows all.out NEW_EXIT=1 'UNKNOWN(201)=1' CPUID=1
	assert_rows one.out NEW_EXIT=1
}

@test "x86: a back end that is neither VMX nor SVM keeps its codes whole" {
	only_on amd
	on_stage <<-END
		stage_host kvm
		$(x86_exits 0x10000 0x20000 0x20000)
		replay_into report
		capture check on_stage kvmstat-bpf check
	END
	assert_contains check.out 'neither VMX nor SVM' 'by classic tracepoints'
	assert_rows report.out 'UNKNOWN(65536)=1' 'UNKNOWN(131072)=2'
}

@test "x86: an SEV-ES guest's exit is named for what it asks" {
	only_on amd
	[[ $KERNEL != 5.10 ]] || skip "it runs no SEV-ES guests"
	on_stage <<-'END'
		stage_host kvm_amd svm
		stage kvm/kvm_exit exit_reason vcpu_id
		stage kvm/kvm_entry vcpu_id
		stage kvm/kvm_vmgexit_enter vcpu_id exit_reason
		for request in 0x72 0x72 0x80000001 0xbad; do
			echo "kvm/kvm_exit vcpu_id=1 exit_reason=0x403"
			echo "kvm/kvm_vmgexit_enter vcpu_id=1 exit_reason=$request"
			echo "kvm/kvm_entry vcpu_id=1"
		done >events
		replay_into fine
		replay_into coarse --coarse
	END
	assert_rows fine.out vmgexit_cpuid=2 vmgexit_mmio_read=1 vmgexit=1
	assert_rows coarse.out vmgexit=4
}

@test "x86: a format that lacks the reason is refused by that field's name" {
	only_on amd
	on_stage <<-END
		stage_host kvm_amd svm
		$(x86_exits 0x78)
		sed -i '/field:.* exit_reason;/d' \$staged/events/kvm/kvm_exit/format
		replay_into report
	END
	assert_refused report 1 kvm:kvm_exit "field 'exit_reason'"
}

@test "a tracepoint that the kernel lacks is named" {
	only_on amd riscv64
	on_stage <<-END
		stage_host $BACKEND svm
		stage kvm/kvm_exit
		replay_into report
	END
	assert_refused report 1 'lacks the tracepoint kvm:kvm_entry'
}

@test "arm64: only traps are split, and WFE is no halt" {
	only_on arm64
	on_stage <<-'END'
		stage_host kvm
		stage kvm/kvm_exit ret esr_ec
		stage kvm/kvm_entry
		stage kvm/kvm_wfx_arm64 is_wfe
		{
			for fields in 'ret=0 esr_ec=0x24' 'ret=1 esr_ec=1' 'ret=3 esr_ec=0' \
				'ret=0xbadca11 esr_ec=0' 'ret=2 esr_ec=0x24'; do
				printf '%s\n' "kvm/kvm_exit $fields" kvm/kvm_entry
			done
			for is_wfe in 0 1 1; do
				printf '%s\n' 'kvm/kvm_exit ret=2 esr_ec=1' \
					"kvm/kvm_wfx_arm64 is_wfe=$is_wfe" kvm/kvm_entry
			done
		} >events
		replay_into fine
		replay_into coarse --coarse --no-idle
	END
	assert_rows fine.out IRQ=1 SERROR=1 IL=1 HYP_GONE=1 DABT_LOW=1 WFx=1 WFE=2
	assert_rows coarse.out IRQ=1 SERROR=1 IL=1 HYP_GONE=1 TRAP=3
}

@test "riscv64: cause 5 is two rows, with and without bit 63" {
	only_on riscv64
	on_stage <<-'END'
		stage_host kvm
		stage kvm/kvm_exit scause stval
		stage kvm/kvm_entry
		for cause in 5 0x8000000000000005 0x8000000000000005; do
			printf '%s\n' "kvm/kvm_exit scause=$cause stval=0" kvm/kvm_entry
		done >events
		replay_into report
	END
	assert_rows report.out LOAD_ACCESS=1 IRQ_S_TIMER=2
}

@test "ppc64le: PR mode is refused by the tracepoints that it lacks" {
	only_on ppc64le
	on_stage <<<'stage_host kvm_pr; replay_into report'

	assert_refused report 1 'PR mode' kvm_hv:kvm_guest_exit
}

@test "s390x: an entry that a signal cancels loses nothing, and its pause is in no exit" {
	only_on s390x
	on_stage <<-'END'
		stage_host kvm
		stage kvm/kvm_s390_sie_exit id icptcode
		stage kvm/kvm_s390_sie_enter id
		stage kvm/kvm_s390_intercept_instruction id instruction
		stage kvm/kvm_s390_handle_sigp id order_code
		stage kvm/kvm_s390_handle_diag id code
		stage kvm/kvm_s390_intercept_prog id code
		stage kvm/kvm_userspace_exit reason errno
		cat >events <<-EVENTS
			kvm/kvm_s390_sie_enter id=3
			kvm/kvm_s390_sie_exit id=3 icptcode=0
			kvm/kvm_s390_sie_enter id=3
			kvm/kvm_userspace_exit reason=10 errno=0
			sleep 500
			kvm/kvm_s390_sie_enter id=3
			kvm/kvm_s390_sie_exit id=3 icptcode=0
			kvm/kvm_s390_sie_enter id=3
		EVENTS
		replay_into report
	END
	assert_rows report.out 'Host interruption=2'
	assert_query report.out '[(total("total_ns") | below(4e8)), (.[0].paused[0].paused_ns | above(4.9e8))]' '[true,true]'
}

@test "s390x: the last detail names the exit, for each of two vCPUs" {
	only_on s390x
	on_stage <<-'END'
		stage_host kvm
		stage kvm/kvm_s390_sie_exit id icptcode
		stage kvm/kvm_s390_sie_enter id
		stage kvm/kvm_s390_intercept_instruction id instruction
		stage kvm/kvm_s390_handle_sigp id order_code
		stage kvm/kvm_s390_handle_diag id code
		stage kvm/kvm_s390_intercept_prog id code
		sed '/^sleep/!s|^|kvm/kvm_s390_|' >events <<-EVENTS
			sie_enter id=3
			sie_exit id=200 icptcode=0x1c
			sie_exit id=3 icptcode=4
			intercept_instruction id=3 instruction=0xb27d100000000000
			sie_enter id=3
			sie_exit id=3 icptcode=4
			intercept_instruction id=3 instruction=0xeb0f1000002f0000
			sie_enter id=3
			sie_exit id=3 icptcode=4
			intercept_instruction id=3 instruction=0xae24000200000000
			handle_sigp id=3 order_code=2
			sie_enter id=3
			sie_exit id=3 icptcode=4
			intercept_instruction id=3 instruction=0x8324050000000000
			handle_diag id=3 code=0x500
			sie_enter id=3
			sie_exit id=3 icptcode=8
			intercept_prog id=3 code=4
			sie_enter id=3
			sie_exit id=3 icptcode=0
			sie_enter id=3
			sleep 2000
			sie_enter id=200
		EVENTS
		replay_into fine --by vcpu
		replay_into coarse --coarse --no-idle
	END
	assert_rows fine.out '0xB2 STSI=1' '0xEB LCTLG=1' 'SIGP external call=1' \
		'DIAG (0x500) KVM virtio functions=1' 'Prog Protection=1' 'Host interruption=1' \
		'Wait state=1'
	assert_query fine.out 'per_vcpu | map(.[1:])' '[[3,6],[200,1]]'
	assert_query fine.out 'rows | map(select(.min_ns >= 2e9) | .name)' '["Wait state"]'
	assert_rows coarse.out Instruction=4 'Program interruption=1' 'Host interruption=1'
}

@test "s390x: a hypercall is a DIAGNOSE, with a name or without" {
	only_on s390x
	on_stage <<-'END'
		stage_host kvm
		stage kvm/kvm_s390_sie_exit id icptcode
		stage kvm/kvm_s390_sie_enter id
		stage kvm/kvm_s390_intercept_instruction id instruction
		stage kvm/kvm_s390_handle_sigp id order_code
		stage kvm/kvm_s390_handle_diag id code
		stage kvm/kvm_s390_intercept_prog id code
		for detail in 'diag code=0x500' 'diag code=0x500' 'diag code=0x9c' 'diag code=0xbad' \
			'sigp order_code=2'; do
			printf 'kvm/kvm_s390_%s id=3\n' 'sie_exit icptcode=4' "handle_$detail" sie_enter
		done >events
		replay_into report --event hypercall
	END
	assert_rows report.out 'DIAG (0x500) KVM virtio functions=2' \
		'DIAG (0x9c) time slice end directed=1' 'DIAG (0xbad)=1'
}

@test "loongarch64: either entry ends an exit, and sensitive instructions are split" {
	only_on loongarch64
	on_stage <<-'END'
		stage_host kvm
		stage kvm/kvm_exit vcpu_id reason
		stage kvm/kvm_enter vcpu_id
		stage kvm/kvm_reenter vcpu_id
		stage kvm/kvm_exit_gspr vcpu_id inst_word
		sed -E '/^sleep/!s|^(\w+)|kvm/kvm_\1 vcpu_id=5|' >events <<-EVENTS
			enter
			exit reason=0
			reenter
			exit reason=2
			enter
			exit reason=22
			exit_gspr inst_word=0x00006c84
			reenter
			exit reason=22
			exit_gspr inst_word=0x04008004
			reenter
			exit reason=22
			exit_gspr inst_word=0x06481885
			enter
			exit reason=22
			exit_gspr inst_word=0x06488000
			sleep 2000
			reenter
		EVENTS
		replay_into fine --by vcpu
		replay_into coarse --coarse --no-idle
	END
	assert_rows fine.out Interrupt=1 'Mem Store=1' CPUCFG=1 CSR=1 IOCSR=1 Idle=1
	assert_query fine.out 'per_vcpu | map(.[1:])' '[[5,6]]'
	assert_query fine.out 'rows | map(select(.min_ns >= 2e9) | .name)' '["Idle"]'
	assert_rows coarse.out Interrupt=1 'Mem Store=1' 'Privilege Error=3'
}

@test "loongarch64: an MMIO read counts once, whichever way its kernel traces it" {
	only_on loongarch64
	on_stage <<-'END'
		stage_host kvm
		stage kvm/kvm_exit vcpu_id reason
		stage kvm/kvm_enter vcpu_id
		stage kvm/kvm_reenter vcpu_id
		stage kvm/kvm_exit_gspr vcpu_id inst_word
		stage kvm/kvm_mmio type gpa
		# A read's first record says "unsatisfied" in Linux 6.12, but not in 7.3.
		sed '/^sleep/!s|^|kvm/kvm_|' >events <<-EVENTS
			exit vcpu_id=5 reason=2
			mmio type=2 gpa=0x1fe001e0
			enter vcpu_id=5
			exit vcpu_id=5 reason=1
			mmio type=0 gpa=0x1fe001e5
			sleep 100
			mmio type=1 gpa=0x1fe001e5
			enter vcpu_id=5
			exit vcpu_id=5 reason=1
			mmio type=1 gpa=0x10000020
			sleep 100
			mmio type=1 gpa=0x10000020
			reenter vcpu_id=5
		EVENTS
		replay_into perfs --event mmio
		replay_into whole --event mmio --whole-exit
	END
	assert_rows perfs.out 0x1fe001e0:W=1 0x1fe001e5:R=1 0x10000020:R=1
	assert_query perfs.out 'rows | map(select(.name | endswith(":R")) | .min_ns >= 1e8)' '[true,true]'
	assert_rows whole.out 0x1fe001e0:W=1 0x1fe001e5:R=1 0x10000020:R=1
}

@test "where no guest can run, the programs still attach to KVM's own tracepoints" {
	only_on s390x loongarch64
	on_stage <<-'END'
		mount --bind $staged/misc /sys/class/misc
		capture chosen kvmstat-bpf check --verbose
		capture classic kvmstat-bpf check --attach classic
		umount /sys/class/misc
		capture honest kvmstat-bpf check
	END
	assert_contains chosen.out "can be measured, by $ATTACH tracepoints"
	assert_contains classic.out 'can be measured, by classic tracepoints'
	assert_contains honest.out 'FAIL  KVM' 'no virtualization'
	if [[ $ATTACH == raw ]]; then
		assert_contains chosen.err 'struct kvm_vcpu.vcpu_id' 'patched insn'
		run ! grep -E 'no matching targets|invalid insn' chosen.err
	fi
}
